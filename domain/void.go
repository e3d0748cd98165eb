package domain

import (
	"cmp"
	"errors"
	"slices"
)

// Void strikes out one accepted bid or, with BidderID, all of one bidder's.
// It needs a Recount of the whole stream among its facts.
type Void struct {
	BidSequence int64  `json:"bid_sequence,omitzero"`
	BidderID    string `json:"bidder_id,omitzero"`
	Cause       `json:"cause,omitzero"`
}

// BidVoided holds what the remaining bids give, so that evolving needs no replay.
type BidVoided struct {
	BidSequences []int64 `json:"bid_sequences"`
	BidderID     string  `json:"bidder_id"`
	Remaining    Bidder  `json:"remaining"` // that bidder's ledger entry afterwards
	Lead         Lead    `json:"lead,omitzero"`
	Cause        `json:"cause"`
}

func (*BidVoided) Type() EventType { return "BidVoided" }

func (e *BidVoided) evolve(a *Auction, _ Instant) {
	a.Lead = e.Lead
	a.BidCount -= int64(len(e.BidSequences))
	a.Voided = slices.Concat(a.Voided, e.BidSequences)
	slices.Sort(a.Voided)
}

func (e *BidVoided) command() Command {
	if len(e.BidSequences) == 1 {
		return Void{BidSequence: e.BidSequences[0], Cause: e.Cause}
	}
	return Void{BidderID: e.BidderID, Cause: e.Cause}
}

// ErrStaleRecount means that the recount missed events, or another void came first.
var ErrStaleRecount = errors.New("the recount does not match the auction")

func (c Void) decide(s *State, f Facts) ([]Event, error) {
	if err := cmp.Or(requiredText("reason", c.Cause.Reason, MaxReasonLength), s.mustBeOpen()); err != nil {
		return nil, err
	}
	r := f.Recount
	switch {
	case c.BidSequence != 0 && c.BidderID != "":
		return nil, invalid("bidder_id", "cannot be sent with bid_sequence")
	case r == nil || r.Sequence != s.Sequence || !r.Suits(&s.Auction):
		return nil, ErrStaleRecount
	case c.BidSequence > s.Sequence:
		return nil, refuse(CodeNotFound, "the auction has no event %d", c.BidSequence)
	case len(r.struck) == 0:
		return nil, refuse(CodeNotVoidable, "there is no such accepted bid, or it is void already")
	}
	remaining := r.ledger[r.bidderID]
	remaining.Alias = s.Ledger[r.bidderID].Alias
	voided := &BidVoided{r.struck, r.bidderID, remaining, r.lead, c.Cause.stamped(f)}
	at := s.clockAt(s.Terms.Rules.TimeOf(f.ReceivedAt, f.DecidedAt))
	if extended := s.softClose(r.lead, at); extended != nil {
		return []Event{voided, extended}, nil
	}
	return []Event{voided}, nil
}

// A Recount runs the accepted bids that a void leaves through the price rule, in
// order and without the admission checks. It can be fed in several sittings, so
// the bulk of a long stream is counted outside the owner's loop.
type Recount struct {
	Sequence int64 // of the last event added

	void     Void
	voided   []int64
	terms    *Terms
	lead     Lead
	ledger   Ledger
	struck   []int64
	bidderID string
}

// NewRecount starts a recount for a void of a. Add a's events, from the first.
func NewRecount(a *Auction, void Void) *Recount {
	return &Recount{void: void, voided: a.Voided, ledger: Ledger{}}
}

// Fresh returns another recount for the same void, with no event added.
func (r *Recount) Fresh() *Recount { return &Recount{void: r.void, voided: r.voided, ledger: Ledger{}} }

// Suits reports whether no other void has come since the recount was started.
func (r *Recount) Suits(a *Auction) bool { return len(r.voided) == len(a.Voided) }

// Add counts the next event. Each bid meets the reserve that was in force for it,
// so a void cannot lift the price to a reserve that was lowered later.
func (r *Recount) Add(event Event) {
	r.Sequence++
	switch e := event.(type) {
	case *AuctionCreated:
		r.terms = &e.Terms
	case *AuctionAmended:
		r.terms = &e.Terms
	case *ReserveLowered:
		r.terms = r.terms.withReserve(e.ReservePrice)
	case *BidPlaced:
		r.count(e)
	}
}

func (r *Recount) count(e *BidPlaced) {
	if _, void := slices.BinarySearch(r.voided, r.Sequence); void {
		return
	}
	if r.Sequence == r.void.BidSequence || e.BidderID == r.void.BidderID {
		r.struck, r.bidderID = append(r.struck, r.Sequence), e.BidderID
		return
	}
	r.ledger.enter(e, r.Sequence)
	if r.terms.Rules.Proxy {
		r.lead = r.lead.after(e.Bid, e.Alias, r.terms)
	} else if e.Amount > r.lead.Price {
		r.lead = Lead{e.BidderID, e.Alias, e.Amount, e.Amount}
	}
}
