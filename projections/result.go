package projections

import (
	"cmp"
	"time"

	"outcry/domain"
	"outcry/projections/results"
)

// ending is how an auction counts in analytics, which take a lot that has a buyer for sold, paid or not.
func (a *auction) ending() results.Status {
	status, buyerID, _ := results.Fate(&a.Auction)
	if buyerID != "" && status != results.Unpaid {
		return results.Sold
	}
	return status
}

func (a *auction) awaitsPayment() bool { return a.Offer != nil && a.Offer.Kind == domain.OfferWinner }

// hammer is what the real buyer pays, or 0.
func (a *auction) hammer() domain.Money {
	status, _, price := results.Fate(&a.Auction)
	if status == results.Unpaid {
		return 0
	}
	return price
}

func (a *auction) endedAt() domain.Instant {
	if a.Outcome != nil {
		return a.Outcome.ClosedAt
	}
	return cmp.Or(a.Tally.WithdrawnAt, a.EndsAt)
}

// Counts are figures that add up over auctions. Bids and what follows them are of offered
// lots alone: those that closed, whether or not they sold.
type Counts struct {
	Lots            int64 `json:"lots" doc:"Published auctions: the sum of the next six."`
	Open            int64 `json:"open"`
	Sold            int64 `json:"sold" doc:"Paid for, won with no payment window, or won and still within it."`
	NoBids          int64 `json:"no_bids"`
	UnderReserve    int64 `json:"under_reserve"`
	Unpaid          int64 `json:"unpaid" doc:"The winner did not pay, and nobody else has."`
	Withdrawn       int64 `json:"withdrawn"`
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
	Hammer          T `json:"hammer" doc:"What the real buyers pay, without premium."`
	ExtensionGain   T `json:"extension_gain" doc:"The part of that above the price at the scheduled close."`
	EstimatedHammer T `json:"estimated_hammer" doc:"The hammer of the sold lots that have an estimate."`
	LowEstimate     T `json:"low_estimate" doc:"Of the same lots."`
	HighEstimate    T `json:"high_estimate" doc:"Of the same lots."`
}

// A result is one auction's part in the totals. It is zero for one that was never published.
// It does not change with a bid, so neither do the totals.
type result struct {
	scope
	day      domain.Instant
	currency string
	Counts
	Amounts[int64]
}

func (a *auction) result() result {
	if !a.Public() {
		return result{}
	}
	r := result{scope: scopeOf(a.Terms), day: truncate(a.endedAt(), day), currency: a.Terms.Currency}
	ending := a.ending()
	r.Counts = Counts{
		Lots: 1, Open: one(ending == results.Open), Sold: one(ending == results.Sold),
		NoBids: one(ending == results.NoBids), UnderReserve: one(ending == results.UnderReserve),
		Unpaid: one(ending == results.Unpaid), Withdrawn: one(ending == results.Withdrawn),
	}
	if a.Outcome == nil {
		return r
	}
	r.Bids, r.Bidders, r.LastMinuteBids = a.BidCount, int64(a.Bidders-len(a.VoidBidders)), a.lateBids()
	r.Extended = one(a.Tally.Extended > 0)
	r.addPayments(a)
	if ending == results.Sold {
		r.addPrice(a)
	}
	return r
}

func (r *result) addPayments(a *auction) {
	paid := func(kind domain.OfferKind) bool { return a.Settlement != nil && a.Settlement.Kind == kind }
	runnerUpDeciding := a.Offer != nil && a.Offer.Kind == domain.OfferRunnerUp
	r.AwaitingPayment = one(a.awaitsPayment())
	r.WinnersAsked = one(a.Outcome.Result == domain.ResultSold && a.Terms.Rules.PaymentWindow > 0 && !a.awaitsPayment())
	r.WinnersPaid = one(paid(domain.OfferWinner))
	r.SecondChances = one(a.Tally.SecondChance && !runnerUpDeciding)
	r.SecondChancesPaid = one(paid(domain.OfferRunnerUp))
}

func (r *result) addPrice(a *auction) {
	hammer, lot := a.hammer(), &a.Terms.Lot
	r.Hammer = int64(hammer)
	if a.Tally.ScheduledPrice != 0 {
		r.ExtensionGain = int64(max(0, hammer-a.Tally.ScheduledPrice))
	}
	if low, high := cmp.Or(lot.LowEstimate, lot.HighEstimate), cmp.Or(lot.HighEstimate, lot.LowEstimate); low > 0 {
		r.EstimatedHammer, r.LowEstimate, r.HighEstimate = int64(hammer), int64(low), int64(high)
		r.BelowEstimate, r.AboveEstimate = one(hammer < low), one(hammer > high)
		r.WithinEstimate = one(low <= hammer && hammer <= high)
	}
}

func one(counts bool) int64 {
	if counts {
		return 1
	}
	return 0
}

const day = 24 * time.Hour

// truncate returns the start of the minute or day, in UTC, that holds t.
func truncate(t domain.Instant, span time.Duration) domain.Instant {
	return t - t%domain.Instant(span.Microseconds())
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
		{"awaiting_payment", &c.AwaitingPayment},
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
	}
}
