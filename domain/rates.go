package domain

import (
	"cmp"
	"reflect"
	"slices"
)

// A lot's stream records its sale's rates and its bidders' exemptions, so that its own events say what is owed for it.

// Rates returns the rates that apply: the auction's own, or else its sale's.
func (a *Auction) Rates() Rates { return a.Terms.over(a.SaleRates) }

func (r Rates) over(sale *Rates) Rates {
	if sale == nil {
		return r
	}
	if r.Tax = cmp.Or(r.Tax, sale.Tax); len(r.Premium) == 0 {
		r.Premium = sale.Premium
	}
	if len(r.Commission) == 0 {
		r.Commission = sale.Commission
	}
	return r
}

// Named lists the rates that are set, as Patch.Inherit names them.
func (r Rates) Named() (names []string) {
	if len(r.Premium) > 0 {
		names = append(names, "premium")
	}
	if r.Tax != nil {
		names = append(names, "tax")
	}
	if len(r.Commission) > 0 {
		names = append(names, "commission")
	}
	return names
}

func (r Rates) equal(other Rates) bool {
	return slices.Equal(r.Premium, other.Premium) && reflect.DeepEqual(r.Tax, other.Tax) &&
		slices.Equal(r.Commission, other.Commission)
}

// mayCharge refuses rates under which a buyer would pay more at any price, once anyone has bid.
func (a *Auction) mayCharge(to Rates) error {
	if party, _ := a.Party(); a.BidCount == 0 && party == "" {
		return nil
	}
	from := a.Rates()
	// Both premiums are straight between the tiers' starts, so one passes the other there if anywhere.
	for _, tier := range slices.Concat(from.Premium, to.Premium, []Tier{{From: MaxMoney}}) {
		if tiered(to.Premium, tier.From).above(tiered(from.Premium, tier.From)) {
			return unfair("premium", "can only be lowered")
		}
	}
	was, is := cmp.Or(from.Tax, &Tax{}), cmp.Or(to.Tax, &Tax{})
	if is.HammerBasisPoints > was.HammerBasisPoints || is.PremiumBasisPoints > was.PremiumBasisPoints {
		return unfair("tax", "can only be lowered")
	}
	return nil
}

// InheritRates tells a lot of its sale's new rates.
type InheritRates struct {
	Rates Rates `json:"rates"`
	Cause `json:"cause,omitzero"`
}

// RatesInherited changes what is owed for the lot, unless it has been paid for or has rates of its own.
type RatesInherited InheritRates

func (*RatesInherited) Type() EventType { return "RatesInherited" }

func (e *RatesInherited) evolve(a *Auction, _ Instant) { a.SaleRates = &e.Rates }

func (c InheritRates) decide(s *State, f Facts) ([]Event, error) {
	if s.Status == StatusWithdrawn {
		return nil, nil
	}
	if err := s.mayCharge(s.Terms.over(&c.Rates)); err != nil {
		return nil, err
	}
	return []Event{&RatesInherited{c.Rates, c.stamped(f)}}, nil
}

// ExemptFromTax tells a lot that one of its bidders pays no tax. A later bid records that by itself.
type ExemptFromTax struct {
	BidderID string `json:"bidder_id"`
	Cause    `json:"cause,omitzero"`
}

// TaxExempted is never taken back, since what a buyer pays can only go down.
type TaxExempted ExemptFromTax

func (*TaxExempted) Type() EventType { return "TaxExempted" }

func (e *TaxExempted) evolve(a *Auction, _ Instant) { a.exempt(e.BidderID, true) }

func (c ExemptFromTax) decide(s *State, f Facts) ([]Event, error) {
	party, _ := s.Party()
	if _, bid := s.Ledger[c.BidderID]; !bid && party != c.BidderID || s.isExempt(c.BidderID) {
		return nil, nil
	}
	return []Event{&TaxExempted{c.BidderID, c.stamped(f)}}, nil
}

func (a *Auction) exempt(bidderID string, exempt bool) {
	if exempt && !slices.Contains(a.TaxExempt, bidderID) {
		a.TaxExempt = append(slices.Clip(a.TaxExempt), bidderID)
	}
}

func (s *State) isExempt(bidderID string) bool {
	return s.Ledger[bidderID].TaxExempt || slices.Contains(s.TaxExempt, bidderID)
}
