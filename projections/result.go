package projections

import (
	"cmp"

	"outcry/domain"
	"outcry/projections/results"
)

// ending is how an auction counts in analytics, which take a lot for sold until its buyer's time to pay has run out.
func (a *auction) ending() results.Status {
	status, buyerID, _ := results.Fate(&a.Auction)
	if buyerID != "" && status != results.Unpaid {
		return results.Sold
	}
	return status
}

// proceeds are what a sold lot brings in, and from whom. They are zero for any other.
type proceeds struct {
	domain.Charges
	buyerID           string
	price, commission domain.Money
}

func (a *auction) proceeds() proceeds {
	if a.ending() != results.Sold {
		return proceeds{}
	}
	buyerID, price := a.Buyer()
	return proceeds{a.Charges(), buyerID, price, a.CommissionAt(price)}
}

func (a *auction) endedAt() domain.Instant {
	if a.Outcome != nil {
		return a.Outcome.ClosedAt
	}
	return cmp.Or(a.Tally.WithdrawnAt, a.EndsAt)
}

// Counts are figures that add up over auctions. Bids and what follows them are of offered
// lots alone: those that closed, whether or not they sold, and were not cancelled.
type Counts struct {
	Lots            int64 `json:"lots" doc:"Published auctions: the sum of the next seven."`
	Open            int64 `json:"open"`
	Sold            int64 `json:"sold" doc:"Paid for, won with no payment window, or won and still within it."`
	NoBids          int64 `json:"no_bids"`
	UnderReserve    int64 `json:"under_reserve"`
	Unpaid          int64 `json:"unpaid" doc:"The winner did not pay, and nobody else has."`
	Withdrawn       int64 `json:"withdrawn"`
	Cancelled       int64 `json:"cancelled" doc:"By an operator, or by a correction."`
	AwaitingPayment int64 `json:"awaiting_payment" doc:"Of those sold."`

	Bids           int64 `json:"bids" doc:"Accepted and not void, on offered lots."`
	Bidders        int64 `json:"bidders" doc:"Counted once for each offered lot on which they have such a bid."`
	LastMinuteBids int64 `json:"last_minute_bids" doc:"From a minute before the scheduled close, extensions included."`
	Extended       int64 `json:"extended" doc:"Offered lots that bidding extended."`

	BelowEstimate  int64 `json:"below_estimate"`
	WithinEstimate int64 `json:"within_estimate"`
	AboveEstimate  int64 `json:"above_estimate"`

	WinnersAsked      int64 `json:"winners_asked" doc:"Winners whose offer has ended, paid or not."`
	WinnersPaid       int64 `json:"winners_paid"`
	SecondChances     int64 `json:"second_chances" doc:"Lots whose offer to the runner-up has ended, paid or not."`
	SecondChancesPaid int64 `json:"second_chances_paid"`
}

// Amounts are sums of money over sold lots: an auction's own, or many auctions' Totals.
type Amounts[T any] struct {
	Hammer          T `json:"hammer" doc:"The real buyers' prices times the quantities."`
	Premium         T `json:"premium"`
	Tax             T `json:"tax"`
	Total           T `json:"total" doc:"What the buyers pay: hammer + premium + tax."`
	Commission      T `json:"commission" doc:"What the house keeps of the hammer."`
	ExtensionGain   T `json:"extension_gain" doc:"The part of the hammer above the price at the scheduled close."`
	EstimatedHammer T `json:"estimated_hammer" doc:"The hammer of the sold lots that have an estimate."`
	LowEstimate     T `json:"low_estimate" doc:"Of the same lots."`
	HighEstimate    T `json:"high_estimate" doc:"Of the same lots."`
}

// A result is one auction's part in the totals. It is zero for one that was never published.
// It does not change with a bid, so neither do the totals.
type result struct {
	scope
	parties
	ended    domain.Instant // to the quarter of an hour
	currency string
	Counts
	Amounts[product]
}

type parties struct{ consignorID, buyerID string }

// A product is an amount times a quantity. That of an estimate can exceed an int64.
type product struct {
	amount domain.Money
	times  int64
}

func (a *auction) result() result {
	if !a.Public() {
		return result{}
	}
	r := result{scope: scopeOf(a.Terms), ended: truncate(a.endedAt(), quarterHour), currency: a.Terms.Currency}
	r.consignorID = cmp.Or(a.Terms.Lot.ConsignorID, a.Terms.SellerID)
	ending := a.ending()
	r.Counts = Counts{
		Lots: 1, Open: one(ending == results.Open), Sold: one(ending == results.Sold),
		NoBids: one(ending == results.NoBids), UnderReserve: one(ending == results.UnderReserve),
		Unpaid: one(ending == results.Unpaid), Withdrawn: one(ending == results.Withdrawn),
		Cancelled: one(ending == results.Cancelled),
	}
	if a.Outcome == nil || ending == results.Cancelled {
		return r
	}
	r.Bids, r.Bidders, r.LastMinuteBids = a.BidCount, int64(a.Bidders-len(a.VoidBidders)), a.lateBids()
	r.Extended = one(a.Tally.Extended > 0)
	r.addPayments(a)
	if ending == results.Sold {
		r.addProceeds(a)
	}
	return r
}

func (r *result) addPayments(a *auction) {
	paid := func(kind domain.OfferKind) bool { return a.Settlement != nil && a.Settlement.Kind == kind }
	r.AwaitingPayment = one(a.Offer != nil && a.Offer.Kind == domain.OfferWinner)
	// Without a window no winner can miss one, so counting those who pay would flatter the rate.
	r.WinnersPaid = one(paid(domain.OfferWinner) && a.Terms.Rules.PaymentWindow > 0)
	r.WinnersAsked = r.WinnersPaid + one(a.Tally.WinnerMissed)
	r.SecondChancesPaid = one(paid(domain.OfferRunnerUp))
	r.SecondChances = r.SecondChancesPaid + one(a.Tally.RunnerUpMissed)
}

func (r *result) addProceeds(a *auction) {
	p, lot, units := a.proceeds(), &a.Terms.Lot, a.Terms.Units()
	r.buyerID, r.Hammer, r.Commission = p.buyerID, product{p.Hammer, 1}, product{p.commission, 1}
	r.Premium, r.Tax, r.Total = product{p.Premium, 1}, product{p.Tax, 1}, product{p.Total, 1}
	if a.Tally.ScheduledPrice != 0 {
		r.ExtensionGain = product{max(0, p.price-a.Tally.ScheduledPrice), units}
	}
	if low, high := cmp.Or(lot.LowEstimate, lot.HighEstimate), cmp.Or(lot.HighEstimate, lot.LowEstimate); low > 0 {
		r.EstimatedHammer, r.LowEstimate, r.HighEstimate = r.Hammer, product{low, units}, product{high, units}
		r.BelowEstimate, r.AboveEstimate = one(p.price < low), one(p.price > high)
		r.WithinEstimate = one(low <= p.price && p.price <= high)
	}
}

func one(counts bool) int64 {
	if counts {
		return 1
	}
	return 0
}

// A Figure is one field of Counts or Amounts, under its name in SQL, JSON and CSV.
type Figure[T any] struct {
	Name  string
	Value *T
}

func (c *Counts) Figures() []Figure[int64] {
	return []Figure[int64]{
		{"lots", &c.Lots}, {"open", &c.Open}, {"sold", &c.Sold}, {"no_bids", &c.NoBids},
		{"under_reserve", &c.UnderReserve}, {"unpaid", &c.Unpaid}, {"withdrawn", &c.Withdrawn},
		{"cancelled", &c.Cancelled}, {"awaiting_payment", &c.AwaitingPayment},
		{"bids", &c.Bids}, {"bidders", &c.Bidders}, {"last_minute_bids", &c.LastMinuteBids}, {"extended", &c.Extended},
		{"below_estimate", &c.BelowEstimate}, {"within_estimate", &c.WithinEstimate},
		{"above_estimate", &c.AboveEstimate}, {"winners_asked", &c.WinnersAsked}, {"winners_paid", &c.WinnersPaid},
		{"second_chances", &c.SecondChances}, {"second_chances_paid", &c.SecondChancesPaid},
	}
}

func (a *Amounts[T]) Figures() []Figure[T] {
	return []Figure[T]{
		{"hammer", &a.Hammer}, {"extension_gain", &a.ExtensionGain}, {"estimated_hammer", &a.EstimatedHammer},
		{"low_estimate", &a.LowEstimate}, {"high_estimate", &a.HighEstimate},
		{"premium", &a.Premium}, {"tax", &a.Tax}, {"total", &a.Total}, {"commission", &a.Commission},
	}
}
