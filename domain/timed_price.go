package domain

// leadAfter is the price rule.
func (timed) leadAfter(t *Terms, l Lead, bid Bid, alias int) Lead {
	step, ceiling := t.Rules.Increments.Step, bid.Ceiling()
	switch {
	case !t.Rules.Proxy && bid.Amount > l.Price:
		return Lead{bid.BidderID, alias, bid.Amount, bid.Amount}
	case !t.Rules.Proxy: // only when bids are counted again after a void
		return l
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

// entryAfter keeps a bidder's highest ceiling.
func (timed) entryAfter(entry, bid Bidder) Bidder {
	if bid.Ceiling > entry.Ceiling {
		return bid
	}
	return entry
}

func (timed) award(s *State) Lead { return s.Lead }

func (timed) minNextBid(t *Terms, l Lead) Money {
	if l.Price == 0 {
		return t.StartingPrice
	}
	return l.Price + t.Rules.Increments.Step(l.Price)
}

// maxBid is a guard against typing slips.
func (f timed) maxBid(t *Terms, l Lead) Money {
	rules, highest := &t.Rules, t.maxPrice()
	step, steps := rules.Increments.Step(max(l.Price, t.StartingPrice)), Money(rules.MaxJumpSteps)
	if steps == 0 || steps > highest/step {
		return highest
	}
	return min(f.minNextBid(t, l)+steps*step, highest)
}
