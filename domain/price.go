package domain

// A Lead is who is ahead, and at what price. It is zero before the first bid.
type Lead struct {
	BidderID string `json:"bidder_id"`
	Alias    int    `json:"alias"`
	Ceiling  Money  `json:"ceiling"` // secret while it is above Price
	Price    Money  `json:"price"`
}

// after is the price rule: the lead once an admitted bid has been counted.
func (l Lead) after(bid Bid, alias int, t *Terms) Lead {
	step, ceiling := t.Rules.Increments.Step, bid.Ceiling()
	switch {
	case l.BidderID == "":
		l = Lead{bid.BidderID, alias, ceiling, max(t.StartingPrice, bid.Amount)}
	case l.BidderID == bid.BidderID:
		l.Ceiling = max(l.Ceiling, ceiling)
	case ceiling > l.Ceiling:
		l = Lead{bid.BidderID, alias, ceiling, max(l.Price, bid.Amount, min(ceiling, l.Ceiling+step(l.Ceiling)))}
	default: // a tie goes to the earlier bid
		l.Price = max(l.Price, min(l.Ceiling, ceiling+step(ceiling)))
	}
	if l.Ceiling >= t.ReservePrice {
		l.Price = max(l.Price, t.ReservePrice)
	}
	return l
}

// moved reports whether the public can see a difference between two leads.
func (l Lead) moved(to Lead) bool { return l.BidderID != to.BidderID || l.Price != to.Price }

func (t *Terms) minNextBid(price Money) Money {
	if price == 0 {
		return t.StartingPrice
	}
	return price + t.Rules.Increments.Step(price)
}

// A Reserve is all that the public may know of a reserve price.
type Reserve string

// The states of a reserve.
const (
	ReserveNone  Reserve = ""
	ReserveUnmet Reserve = "unmet"
	ReserveMet   Reserve = "met"
)

func (t *Terms) reserveAt(price Money) Reserve {
	switch {
	case t.ReservePrice == 0:
		return ReserveNone
	case price < t.ReservePrice:
		return ReserveUnmet
	}
	return ReserveMet
}

// Reserve says whether the price has reached the reserve.
func (a *Auction) Reserve() Reserve { return a.Terms.reserveAt(a.Lead.Price) }

// MinNextBid is the least that a challenger may bid.
func (a *Auction) MinNextBid() Money { return a.Terms.minNextBid(a.Lead.Price) }

// MaxBid is the most that a challenger may name as an amount: a guard against typing slips.
func (a *Auction) MaxBid() Money {
	rules := &a.Terms.Rules
	step, steps := rules.Increments.Step(max(a.Lead.Price, a.Terms.StartingPrice)), Money(rules.MaxJumpSteps)
	if steps == 0 || steps > rules.MaxPrice/step {
		return rules.MaxPrice
	}
	return min(a.MinNextBid()+steps*step, rules.MaxPrice)
}

// BuyNowPrice is what ends the auction at once, or 0 when that is not on offer.
func (a *Auction) BuyNowPrice() Money {
	untilReserve := a.Terms.BuyNowUntil == UntilReserveMet && a.Reserve() == ReserveUnmet
	if a.Status.Open() && (a.BidCount == 0 || untilReserve) {
		return a.Terms.BuyNowPrice
	}
	return 0
}
