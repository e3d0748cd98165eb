package domain

import "cmp"

// timed is the format in which bids rise in the open until a deadline. Only a maximum is secret.
// This file says which bids it admits and what it shows; timed_price.go has its price rule.
type timed struct{}

func (timed) adapt(preset, _ Rules) Rules { return preset }

func (timed) validate(r *Rules, _ Money) error {
	if r.Pays != "" {
		return invalid("rules.pays", "is only for the sealed format")
	}
	return nil
}

func (t timed) refuses(s *State, bid Bid, account Account) Code {
	return cmp.Or(t.refusesAmounts(&s.Auction, bid, account), account.refuses(bid, s.Terms))
}

func (t timed) refusesAmounts(a *Auction, bid Bid, account Account) Code {
	if bid.BuyNow {
		if bid.Amount != a.BuyNowPrice() {
			return CodeBuyNowUnavailable
		}
		return ""
	}
	leads := bid.BidderID == a.Lead.BidderID
	switch {
	case bid.MaxAmount != 0 && !a.Terms.Rules.Proxy:
		return CodeProxyNotAllowed
	case leads && bid.MaxAmount == 0:
		return CodeAlreadyLeading
	case leads && bid.MaxAmount <= a.Lead.Ceiling && !appliesReserve(a, bid, account):
		return CodeMaximumNotRaised
	case !leads && cmp.Or(bid.Amount, bid.MaxAmount) < t.minNextBid(a.Terms, a.Lead):
		return CodeBidTooLow
	case bid.Ceiling() > a.Terms.maxPrice(), !leads && bid.Amount > t.maxBid(a.Terms, a.Lead):
		return CodeBidTooHigh
	}
	return ""
}

// appliesReserve reports whether the leader's old maximum, sent again, is taken because it reaches a lowered reserve.
// The reserve counts only for a bid that nothing else refuses. If it chose between two refusals, their codes would
// give it away at no cost.
func appliesReserve(a *Auction, bid Bid, account Account) bool {
	return account.refuses(bid, a.Terms) == "" && a.Reserve() == ReserveUnmet && bid.MaxAmount >= a.Terms.ReservePrice
}

func (timed) stakeOf(s *State, bidderID string) Money {
	if bidderID != s.Lead.BidderID {
		return 0
	}
	return s.Lead.Ceiling
}

func (timed) exposed(_ string, lead Lead) string { return lead.BidderID }

func (timed) commit(sum commitments, s *State, _ string, sign Money) {
	sum.add(s.Lead.BidderID, sign*s.Terms.Hammer(s.Lead.Ceiling))
}

func (timed) previewsLimits() bool { return true } // the void itself would show it, in the lead

func (timed) announced(bid *Attempt) Bid {
	shown := bid.Bid
	shown.MaxAmount = 0
	if bid.Amount > bid.Price { // a leader's raise may carry an amount that the price has not reached
		shown.Amount = 0
	}
	return shown
}

func (timed) disclosed(bid *Attempt, now *Auction, takenBack bool) Bid {
	// A maximum that the price has only just met stays hidden while it leads, or its showing would tell that the
	// leader has nothing left. One that was beaten is hidden again by a void, after which it may lead.
	passed := func(amount Money) bool { return amount < now.Lead.Price || !bid.Leading && !takenBack }
	// An amount is bid in the open, unless it came with a maximum that the leader raised.
	open := bid.MaxAmount == 0 || bid.Amount <= bid.Price && !takenBack
	shown := bid.Bid
	if !open && !passed(bid.Amount) {
		shown.Amount = 0
	}
	if !passed(bid.MaxAmount) {
		shown.MaxAmount = 0
	}
	return shown
}

func (timed) opened(*Auction) bool { return false } // the winner's maximum is never shown
