package commands

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/eventlog"
)

func (r *round) decideAuction(ctx context.Context, j *job, s *stream) (parked bool, err error) {
	_, creating := j.auction.(domain.Create)
	switch {
	case creating && s.Sequence > 0:
		j.err = domain.ErrExists
		return false, nil
	case s.Auction == nil:
	case r.park(j, s, j.receivedAt):
		return true, nil
	default:
		if err := r.catchUp(ctx, j, s, j.receivedAt); err != nil {
			return false, err
		}
	}
	f := r.facts(j, s)
	if void, voiding := j.auction.(domain.Void); voiding && s.Auction != nil {
		if f.Recount, err = r.finishRecount(ctx, j, s, void); err != nil || j.err != nil {
			return false, err
		}
	}
	var events []domain.Event
	if events, j.err = domain.Decide(s.state(), j.auction, f); j.err != nil {
		return false, nil
	}
	if err := r.accept(ctx, j, []domain.Change{{Stream: s.ID, Events: events}}, f); err != nil || j.err != nil {
		return false, err
	}
	j.result.Auction = s.Auction.Auction
	return false, nil
}

func (r *round) decideSale(ctx context.Context, j *job, s *stream) (parked bool, err error) {
	sale, lots := s.Sale, []*stream(nil)
	switch _, creating := j.sale.(domain.CreateSale); {
	case creating && s.Sequence > 0:
		j.err = domain.ErrExists
		return false, nil
	case sale == nil:
		sale = &domain.Sale{ID: s.ID}
	case sale.PublishedAt != 0 && r.park(j, s, j.receivedAt):
		return true, nil
	case domain.NeedsLots(j.sale):
		if lots, err = r.lots(ctx, s); err != nil {
			return false, err
		}
	}
	states := make([]*domain.State, len(lots))
	for i, lot := range lots {
		if err := r.catchUp(ctx, j, lot, j.receivedAt); err != nil {
			return false, err
		}
		states[i] = lot.Auction
	}
	f := r.facts(j, append(lots, s)...)
	var changes []domain.Change
	if changes, j.err = domain.DecideSale(sale, states, j.sale, f); j.err != nil {
		return false, nil
	}
	return false, r.accept(ctx, j, changes, f)
}

func (r *round) decideBlock(j *job, s *stream) error {
	f := r.facts(j, s)
	var events []domain.Event
	if events, j.err = domain.DecideBlock(s.Blocked, *j.block, f); j.err != nil {
		return nil
	}
	_, err := r.record(s, events, f.DecidedAt)
	j.result = &Result{Sequence: s.Sequence}
	return err
}

// accept records all of a command's changes, or refuses it and records none.
func (r *round) accept(ctx context.Context, j *job, changes []domain.Change, f domain.Facts) error {
	if err := r.checkNewStreams(ctx, j, changes); err != nil || j.err != nil {
		return err
	}
	j.result = &Result{}
	for _, change := range changes {
		s := r.cache.get(change.Stream)
		if _, err := r.record(s, change.Events, f.DecidedAt); err != nil {
			return err
		}
		if err := r.followExtension(ctx, s, change.Events, f); err != nil {
			return err
		}
		if s.ID != j.stream && len(change.Events) > 0 {
			j.result.Changed = append(j.result.Changed, s.ID)
		}
	}
	j.result.Sequence = r.cache.get(j.stream).Sequence
	return nil
}

// checkNewStreams loads the streams that the changes start, and refuses the job if an id
// or an external id is taken. Left to the unique indexes, that would fail the whole group.
func (r *round) checkNewStreams(ctx context.Context, j *job, changes []domain.Change) error {
	var ids []uuid.UUID
	var externalIDs []string
	named := map[string]bool{}
	for _, change := range changes {
		if len(change.Events) == 0 {
			continue
		}
		created, ok := change.Events[0].(*domain.AuctionCreated)
		if !ok {
			continue
		}
		ids = append(ids, change.Stream)
		if id := created.ExternalID; id != "" {
			if named[id] || r.open.events.TakesExternalID(id) || r.flying != nil && r.flying.events.TakesExternalID(id) {
				j.err = externalIDTaken(id)
				return nil
			}
			named[id], externalIDs = true, append(externalIDs, id)
		}
	}
	if err := r.load(ctx, ids); err != nil {
		return err
	}
	for _, id := range ids {
		if r.cache.get(id).Sequence > 0 {
			j.err = domain.ErrExists
		} else if eventlog.PartitionOf(id) != j.partition() {
			j.err = errors.New("a lot's id is outside its sale's partition")
		}
	}
	if j.err != nil || len(externalIDs) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	taken, err := r.log.TakenExternalIDs(ctx, externalIDs)
	if len(taken) > 0 {
		j.err = externalIDTaken(taken[0])
	}
	return err
}

func externalIDTaken(id string) error {
	return &domain.Refusal{Code: domain.CodeExternalIDTaken, Field: "external_id", Message: fmt.Sprintf("another auction has the external_id %q", id)}
}
