package domain

import "cmp"

// sealed is the format in which each bidder has one hidden bid, and the deadline opens them all.
// Its Lead stays zero until the close, so nothing that follows the Lead can tell of an amount or a rank.
type sealed struct{}

// Pays says what the winner of a sealed auction pays.
type Pays string

// What a winner can pay.
const (
	PaysOwn    Pays = "own"    // their own bid
	PaysSecond Pays = "second" // the least with which they would still have won
)

func (sealed) adapt(r, were Rules) Rules {
	r.Proxy, r.MaxJumpSteps, r.Pays = false, 0, cmp.Or(were.Pays, PaysOwn)
	r.SoftCloseWindow, r.SoftCloseExtension, r.MaxExtensions = 0, 0, 0
	return r
}

func (sealed) validate(r *Rules, buyNowPrice Money) error {
	switch {
	case r.Pays != PaysOwn && r.Pays != PaysSecond:
		return invalid("rules.pays", "must be own or second")
	case r.Proxy:
		return invalid("rules.proxy", "cannot be true for sealed bids; with rules.pays second, a bid acts as a maximum")
	case r.SoftCloseWindow != 0:
		return invalid("rules.soft_close_window_ms", "must be 0 for sealed bids, which never extend the deadline")
	case r.MaxJumpSteps != 0:
		return invalid("rules.max_jump_steps", "must be 0 for sealed bids; rules.max_price bounds them")
	case buyNowPrice != 0:
		return invalid("buy_now_price", "cannot be offered beside sealed bids")
	}
	return nil
}

func (sealed) minNextBid(t *Terms, _ Lead) Money { return t.StartingPrice }

func (sealed) maxBid(t *Terms, _ Lead) Money { return t.maxPrice() }

// refuses reads no other bidder's bid, or its code would tell of it.
func (sealed) refuses(s *State, bid Bid, account Account) Code {
	switch {
	case bid.BuyNow:
		return CodeBuyNowUnavailable
	case bid.MaxAmount != 0:
		return CodeProxyNotAllowed
	case bid.Amount < s.Terms.StartingPrice:
		return CodeBidTooLow
	case bid.Amount > s.Terms.maxPrice():
		return CodeBidTooHigh
	case bid.Amount < s.Ledger[bid.BidderID].Ceiling: // a bidder whose limit was cut can still come down
		return ""
	}
	return account.refuses(bid, s.Terms)
}

func (sealed) leadAfter(*Terms, Lead, Bid, int) Lead { return Lead{} }

// entryAfter replaces the bidder's earlier bid, and its place in a tie.
func (sealed) entryAfter(_, bid Bidder) Bidder { return bid }

func (sealed) award(s *State) Lead {
	ranked := s.Ledger.ranked()
	if len(ranked) == 0 {
		return Lead{}
	}
	best, t := ranked[0], s.Terms
	price := best.Ceiling
	if t.Rules.Pays == PaysSecond {
		least := max(t.StartingPrice, t.ReservePrice)
		if len(ranked) > 1 {
			least = max(least, ranked[1].Ceiling)
		}
		price = min(price, least)
	}
	return Lead{best.id, best.Alias, best.Ceiling, price}
}

func (sealed) stakeOf(s *State, bidderID string) Money { return s.Ledger[bidderID].Ceiling }

// exposed is the bidder themselves: the bid that a void brings back may be higher than the one that replaced it.
func (sealed) exposed(voidedID string, _ Lead) string { return voidedID }

func (sealed) commit(sum commitments, s *State, bidderID string, sign Money) {
	if bidderID != "" {
		sum.add(bidderID, sign*s.Terms.Hammer(s.Ledger[bidderID].Ceiling))
		return
	}
	for id, entry := range s.Ledger {
		sum.add(id, sign*s.Terms.Hammer(entry.Ceiling))
	}
}

// previewsLimits is false, or one dry run after another, each under a new limit, would find a bid to the penny.
func (sealed) previewsLimits() bool { return false }

// announced leaves out the idempotency key too. With it, a host key could send the bid again with one amount after
// another, until it got the first answer in place of a mismatch.
func (sealed) announced(bid *Attempt) Bid {
	return Bid{BidderID: bid.BidderID, BuyNow: bid.BuyNow, EnteredBy: bid.EnteredBy}
}

func (f sealed) disclosed(bid *Attempt, now *Auction, _ bool) Bid {
	if f.opened(now) {
		return bid.Bid
	}
	return f.announced(bid)
}

// opened is false for a withdrawn auction. Its item may be offered again, to the same bidders.
func (sealed) opened(a *Auction) bool { return a.Outcome != nil }
