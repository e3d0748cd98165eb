package domain

import (
	"cmp"
	"slices"
)

// State is all that Decide needs: the auction and its ledger of bidders.
// The state before the first event is State{Auction: Auction{ID: id}}.
type State struct {
	Auction
	Ledger    Ledger         `json:"ledger,omitempty"`
	RunsFrom  Instant        `json:"runs_from,omitzero"`   // the stamp that set the present deadline
	GivenBack spans          `json:"given_back,omitempty"` // the outages that the present deadline has made up for
	LateBids  map[string]int `json:"late_bids,omitempty"`  // by bidder, the refusals stored since bidding ended
}

// A Bidder is one bidder's entry in an auction's ledger.
type Bidder struct {
	Alias    int   `json:"alias"`             // 3 is "Bidder 3"; given with their first accepted bid
	Ceiling  Money `json:"ceiling,omitzero"`  // the most that they stand to pay; 0 when all their bids are void
	Sequence int64 `json:"sequence,omitzero"` // of the bid that set the ceiling

	TaxExempt bool `json:"tax_exempt,omitzero"` // at any of their bids
}

// A Ledger holds everyone with an accepted bid, by id.
type Ledger map[string]Bidder

// Evolve applies the auction's next event, which was decided at the given time.
func (s *State) Evolve(event Event, at Instant) {
	s.evolveCopy(event, at)
	switch e := event.(type) {
	case *BidRejected:
		s.countLateBid(e.BidderID)
	case *BidPlaced:
		if s.Ledger == nil {
			s.Ledger = Ledger{}
		}
		s.Ledger[e.BidderID] = s.EntryAfter(s.Ledger[e.BidderID], e, s.Sequence)
	case *BidVoided:
		s.Ledger.cut(e.BidderID, e.Remaining)
		for _, lowering := range e.Lowered {
			s.Ledger.cut(lowering.BidderID, lowering.Remaining)
		}
	}
}

// cut leaves a bidder with what a void has left of their bids.
func (l Ledger) cut(bidderID string, remaining Bidder) {
	remaining.TaxExempt = l[bidderID].TaxExempt
	l[bidderID] = remaining
}

// evolveCopy is the part of Evolve that writes to no map, and so is safe on a copy of a State.
func (s *State) evolveCopy(event Event, at Instant) {
	s.Auction.Evolve(event, at)
	s.evolveDeadline(event, at)
}

func (s *State) aliasFor(bidderID string) int {
	return cmp.Or(s.Ledger[bidderID].Alias, s.Bidders+1)
}

type rankedBidder struct {
	id string
	Bidder
}

// ranked returns the bidders with a standing bid: the highest ceiling first, and the earlier first in a tie.
func (l Ledger) ranked() []rankedBidder {
	ranked := make([]rankedBidder, 0, len(l))
	for id, bidder := range l {
		if bidder.Ceiling > 0 {
			ranked = append(ranked, rankedBidder{id, bidder})
		}
	}
	slices.SortFunc(ranked, func(a, b rankedBidder) int {
		return cmp.Or(cmp.Compare(b.Ceiling, a.Ceiling), cmp.Compare(a.Sequence, b.Sequence))
	})
	return ranked
}
