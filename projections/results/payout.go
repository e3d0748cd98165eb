package results

import (
	"cmp"

	"outcry/domain"
)

// A Payout is what a sale owes one consignor. It is meant to be passed on to them, so it names no buyer.
type Payout struct {
	Heading
	ConsignorID string       `json:"consignor_id"`
	Items       []PayoutItem `json:"items" doc:"All their lots, sold or not."`
	Hammer      domain.Money `json:"hammer" doc:"Of the lots that are paid for, since only those are payable."`
	Commission  domain.Money `json:"commission" doc:"Of the same lots."`
	Payout      domain.Money `json:"payout" doc:"The hammer less the commission."`
	Pending     domain.Money `json:"pending_payout" doc:"What the payout grows by if all lots that are due get paid."`
}

// A PayoutItem is one lot. Without a buyer, its amounts are 0.
type PayoutItem struct {
	Item
	Status     Status       `json:"status" doc:"As in the results."`
	Payable    bool         `json:"payable" doc:"The buyer has paid."`
	Price      domain.Money `json:"price" doc:"For one unit."`
	Hammer     domain.Money `json:"hammer"`
	Commission domain.Money `json:"commission"`
	Payout     domain.Money `json:"payout" doc:"0 until the lot is payable."`
}

// PayoutOf returns a consignor's payout, which is empty if none of the lots is theirs.
func PayoutOf(sale Heading, consignorID string, lots []Lot) (Payout, error) {
	payout := Payout{Heading: sale, ConsignorID: consignorID}
	var err error
	for i := range lots {
		if lots[i].ConsignorID == consignorID {
			err = cmp.Or(err, payout.add(&lots[i]))
		}
	}
	return payout, err
}

// Payouts returns every consignor's payout, by consignor.
func Payouts(sale Heading, lots []Lot) ([]Payout, error) {
	payouts := accounts[Payout]{}
	var err error
	for i := range lots {
		err = cmp.Or(err, payouts.of(lots[i].ConsignorID).add(&lots[i]))
	}
	return payouts.sorted(func(p *Payout, id string) { p.Heading, p.ConsignorID = sale, id }), err
}

func (p *Payout) add(l *Lot) error {
	payable := l.Status == Paid
	p.Items = append(p.Items, PayoutItem{l.item(), l.Status, payable, l.Price, l.Hammer, l.Commission, l.Payout})
	if !payable {
		return AddTo(&p.Pending, l.Hammer-l.Commission)
	}
	p.Commission += l.Commission
	p.Payout += l.Payout
	return AddTo(&p.Hammer, l.Hammer) // no sum above is larger
}
