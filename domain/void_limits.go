package domain

// A Lowering cuts a bidder's maximum down to what their spending limit leaves.
type Lowering struct {
	BidderID  string `json:"bidder_id"`
	Remaining Bidder `json:"remaining"` // their ledger entry afterwards
	Through   int64  `json:"through"`   // it applies to their bids up to this sequence
}

// overLimitReason is the reason in the cause of a void that a spending limit brings about.
const overLimitReason = "Another void would have given the bidder the lead back, and their spending limit " +
	"no longer covers this bid."

// keepWithinLimits returns the lead that a void leaves, and the further voids that it takes to get there.
//
// A bidder who was outbid may have committed the money elsewhere, or had their limit lowered. So whoever would get the
// lead back is first held to what their limit leaves, and the bids are counted again. The present leader is never
// touched, since a void can only lower what they have at stake.
func (r *Recount) keepWithinLimits(s *State, voided *BidVoided, f Facts) (lead Lead, further []*BidVoided) {
	for {
		lead = r.lead()
		if lead.BidderID == "" || lead.BidderID == s.Lead.BidderID || f.Accounts == nil {
			return lead, further
		}
		account := f.Accounts(lead.BidderID)
		if account.Limit == 0 {
			return lead, further
		}
		if voided.Accounts == nil {
			voided.Accounts = map[string]Account{}
		}
		voided.Accounts[lead.BidderID] = account
		room := account.Limit - account.Committed
		if lead.Ceiling <= room {
			return lead, further
		}
		if over := r.holdTo(room, lead.Alias, s.Terms.StartingPrice); over != nil {
			over.OverLimit, over.Cause = true, voided.Cause
			over.Cause.Reason = overLimitReason
			further = append(further, over)
		}
		if left := r.entry(lead.Alias); left.Ceiling > 0 {
			voided.Lowered = append(voided.Lowered, Lowering{lead.BidderID, left, s.Sequence})
		}
	}
}

// holdTo lowers a bidder's maximums to the room that they have, which is within what they allowed. It removes the
// bids that cannot be so low: an amount is a price that the bidder named, and no bid is under the starting price.
func (r *Recount) holdTo(room Money, alias int, startingPrice Money) *BidVoided {
	for i := range r.bids {
		if bid := &r.bids[i]; int(bid.alias) == alias {
			bid.ceiling = min(bid.ceiling, room)
		}
	}
	return r.remove(func(bid countedBid) bool { return int(bid.alias) == alias && max(bid.amount, startingPrice) > room })
}

// StandingCeiling returns what voids have left of the ceiling of an accepted bid: 0 if it is void.
func (a *Auction) StandingCeiling(bidderID string, sequence int64, ceiling Money) Money {
	if a.IsVoid(sequence) {
		return 0
	}
	for _, lowering := range a.Lowered {
		if lowering.BidderID == bidderID && sequence <= lowering.Through {
			ceiling = min(ceiling, lowering.Remaining.Ceiling)
		}
	}
	return ceiling
}

// LimitsAnyOf reports whether any of a lot's bidders has a spending limit, so that a void on it may depend on
// the sale's other lots.
func (s *Sale) LimitsAnyOf(bidders Ledger) bool {
	for bidderID := range bidders {
		if s.Approvals[bidderID] > 0 {
			return true
		}
	}
	return false
}
