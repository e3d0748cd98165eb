package domain

// A Lowering cuts a bidder's maximum down to what their spending limit leaves.
type Lowering struct {
	BidderID  string `json:"bidder_id"`
	Remaining Bidder `json:"remaining"` // their ledger entry afterwards
	Through   int64  `json:"through"`   // it applies to their bids up to this sequence
}

// overLimitReason is the reason in the cause of a void that a spending limit brings about.
const overLimitReason = "Another void would have made this bid count again, and the bidder's spending limit " +
	"no longer covers it."

// keepWithinLimits returns the lead that a void leaves, and the further voids that it takes to get there.
//
// A void can bind a bidder to a bid that had been beaten or replaced. They may have committed that money elsewhere
// since, or had their limit lowered. So whoever's stake would rise is first held to what their limit leaves, and the
// bids are counted again.
func (r *Recount) keepWithinLimits(s *State, voided *BidVoided, f Facts) (lead Lead, further []*BidVoided) {
	for {
		lead = r.lead()
		bidderID := s.Terms.format().exposed(voided.BidderID, lead)
		alias := s.Ledger[bidderID].Alias
		stake := r.entry(alias).Ceiling
		if stake <= s.Terms.format().stakeOf(s, bidderID) {
			return lead, further
		}
		account := f.account(bidderID)
		if account.Limit == 0 {
			return lead, further
		}
		if voided.Accounts == nil {
			voided.Accounts = map[string]Account{}
		}
		voided.Accounts[bidderID] = account
		room := account.room(s.Terms)
		if stake <= room {
			return lead, further
		}
		// An amount is a price that the bidder named, and cannot be lowered. Nor can a bid go under the starting price.
		over := r.remove(func(bid countedBid) bool {
			return int(bid.alias) == alias && max(bid.amount, s.Terms.StartingPrice) > room
		})
		if r.lower(alias, room) {
			voided.Lowered = append(voided.Lowered, Lowering{bidderID, r.entry(alias), s.Sequence})
		}
		if over != nil {
			over.Remaining, over.OverLimit, over.Cause = r.entry(alias), true, voided.Cause
			over.Reason = overLimitReason
			further = append(further, over)
		}
	}
}

// lower cuts a bidder's maximums down to the room that they have, and reports whether any was above it.
func (r *Recount) lower(alias int, room Money) (lowered bool) {
	for i := range r.bids {
		if bid := &r.bids[i]; int(bid.alias) == alias && bid.ceiling > room {
			bid.ceiling, lowered = room, true
		}
	}
	return lowered
}

// standingCeiling returns what voids have left of the ceiling of an accepted bid: 0 if it is void.
func (a *Auction) standingCeiling(bidderID string, sequence int64, ceiling Money) Money {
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
		if s.Approvals[bidderID].Limit > 0 {
			return true
		}
	}
	return false
}
