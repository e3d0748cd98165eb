package eventlog

import (
	"fmt"

	"github.com/google/uuid"

	"outcry/domain"
)

// A Stream is the state of one stream after its first Sequence events. At most one of
// Auction and Sale is set; neither is for a bidder's stream or one with no events.
type Stream struct {
	ID       uuid.UUID      `json:"id"`
	Sequence int64          `json:"sequence"`
	Time     domain.Instant `json:"time"`
	Chain    Chain          `json:"chain"`

	Auction *domain.State `json:"auction,omitzero"`
	Sale    *domain.Sale  `json:"sale,omitzero"`
	Blocked bool          `json:"blocked,omitzero"`

	Err         error `json:"-"` // a *Damaged if the stream could not be loaded
	snapshotted int64 // the sequence of its latest snapshot

	weighed    *domain.Terms // so that a bid does not weigh them again
	termsBytes int
}

// Apply folds in the stream's next record.
func (s *Stream) Apply(r Record) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // such as an offer's event on a stream without one
			err = &Damaged{s.ID, r.Sequence, fmt.Errorf("it does not fit the events before it: %v", cause)}
		}
	}()
	if err := r.Follows(s.Sequence); err != nil {
		return err
	}
	switch e := r.Event.(type) {
	case *domain.AuctionCreated:
		s.Auction = &domain.State{Auction: domain.Auction{ID: s.ID}}
	case *domain.SaleCreated:
		s.Sale = &domain.Sale{ID: s.ID}
	case *domain.BidderBlocked, *domain.BidderUnblocked:
		_, s.Blocked = e.(*domain.BidderBlocked)
	}
	if s.Auction != nil {
		s.Auction.Evolve(r.Event, r.Time)
	} else if s.Sale != nil {
		s.Sale.Evolve(r.Event, r.Time)
	}
	s.Sequence, s.Time = r.Sequence, r.Time
	s.Chain.follow(r.Event, r.Hash)
	return nil
}

// Due returns when the stream next needs attention, or 0.
func (s *Stream) Due() domain.Instant {
	if s.Auction == nil {
		return 0
	}
	return s.Auction.Due()
}

// Whole reports whether every event of the stream was read in loading it.
func (s *Stream) Whole() bool { return s.snapshotted == 0 }

// entries counts the parts of the state that grow with its events.
func (s *Stream) entries() int {
	switch {
	case s.Auction != nil:
		return len(s.Auction.Ledger) + len(s.Auction.LateBids)
	case s.Sale != nil:
		return len(s.Sale.Lots) + len(s.Sale.Approvals)
	}
	return 0
}
