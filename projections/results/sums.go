package results

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"outcry/domain"
	"outcry/internal/view"
)

// Sums add up some lots' results.
type Sums = view.Sums

// addLot takes in a lot, but for its refunds, which may be owed to others than its buyer.
func addLot(s *Sums, l *Lot) error {
	if s.Lots++; l.BuyerID == "" {
		return nil
	}
	if l.Status == Unpaid {
		s.Overdue++
		s.OverdueTotal += l.Total
	} else {
		s.Sold++
	}
	s.Hammer += l.Hammer
	s.Price = s.Hammer
	s.Premium += l.Premium
	s.Tax += l.Tax
	s.Paid += l.Total - l.Due
	s.Due += l.Due
	s.Commission += l.Commission
	s.Payout += l.Payout
	s.PendingPayout += l.Hammer - l.Commission - l.Payout
	return AddTo(&s.Total, l.Total) // no sum above is larger
}

// AddTo adds an amount to a sum, unless that would overflow.
func AddTo(sum *domain.Money, amount domain.Money) error {
	if *sum > math.MaxInt64-amount {
		return &domain.Refusal{Code: domain.CodeTotalTooLarge, Message: fmt.Sprintf(
			"a sum is over %d minor units; ask for the results by lot, as JSON or CSV", int64(math.MaxInt64))}
	}
	*sum += amount
	return nil
}

// Total adds up all the lots.
func Total(lots []Lot) (sums Sums, _ error) {
	for i := range lots {
		if err := cmp.Or(addLot(&sums, &lots[i]), AddTo(&sums.OwedBack, lots[i].OwedBack)); err != nil {
			return Sums{}, err
		}
	}
	return sums, nil
}

// A Party is the sum of one buyer's or one consignor's lots.
type Party struct {
	ID string `json:"id"`
	Sums
	LotNumbers []string `json:"lot_numbers"`
}

func (p *Party) add(l *Lot) error {
	p.LotNumbers = append(p.LotNumbers, l.LotNumber)
	return addLot(&p.Sums, l)
}

// ByBuyer adds up what each buyer bought. One who is only owed money back has no lots.
func ByBuyer(lots []Lot) ([]Party, error) {
	parties := accounts[Party]{}
	var err error
	for i := range lots {
		if l := &lots[i]; l.BuyerID != "" {
			err = cmp.Or(err, parties.of(l.BuyerID).add(l))
		}
		for _, refund := range lots[i].Refunds {
			err = cmp.Or(err, AddTo(&parties.of(refund.BidderID).OwedBack, refund.Amount))
		}
	}
	return parties.sorted(nameParty), err
}

// ByConsignor adds up what each consignor put in.
func ByConsignor(lots []Lot) ([]Party, error) {
	parties := accounts[Party]{}
	var err error
	for i := range lots {
		party := parties.of(lots[i].ConsignorID)
		err = cmp.Or(err, party.add(&lots[i]), AddTo(&party.OwedBack, lots[i].OwedBack))
	}
	return parties.sorted(nameParty), err
}

func nameParty(p *Party, id string) { p.ID = id }

// accounts gather something for each buyer or consignor, by id.
type accounts[T any] map[string]*T

func (a accounts[T]) of(id string) *T {
	if a[id] == nil {
		a[id] = new(T)
	}
	return a[id]
}

// sorted lists the accounts by id, after telling each its own.
func (a accounts[T]) sorted(name func(account *T, id string)) []T {
	list := make([]T, len(a))
	for i, id := range slices.Sorted(maps.Keys(a)) {
		name(a[id], id)
		list[i] = *a[id]
	}
	return list
}
