package commands

import (
	"context"
	"errors"

	"outcry/domain"
	"outcry/internal/eventlog"
)

// startRecount counts what is stored of an auction for a void, outside the owner's loop.
// A failure leaves the whole count to the loop, which also finds its cause.
func startRecount(ctx context.Context, log *eventlog.Log, j *job, void domain.Void) {
	ctx, cancel := context.WithDeadline(ctx, j.expires)
	defer cancel()
	if auction, err := log.Auction(ctx, j.stream); err == nil && auction.Status.Open() {
		j.recount = domain.NewRecount(&auction.Auction, void)
		for range 2 { // the second pass takes in what was bid during the first
			_ = countStored(ctx, log, j)
		}
	}
}

func countStored(ctx context.Context, log *eventlog.Log, j *job) error {
	for record, err := range log.Scan(ctx, j.stream, j.recount.Sequence, eventlog.Latest) {
		if err != nil {
			return err
		}
		j.recount.Add(record.Event)
	}
	return nil
}

// finishRecount brings a void's recount up to the head, uncommitted events included. The
// job lets go of it, since those events may yet be thrown away.
func (r *round) finishRecount(ctx context.Context, j *job, s *stream, void domain.Void) (*domain.Recount, error) {
	defer func() { j.recount = nil }()
	if !s.Auction.Status.Open() {
		return j.recount, nil // it is refused without one
	}
	if j.recount == nil || !j.recount.Suits(&s.Auction.Auction) {
		j.recount = domain.NewRecount(&s.Auction.Auction, void)
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if err := countStored(ctx, r.log, j); err != nil {
		if _, damaged := errors.AsType[*eventlog.Damaged](err); damaged {
			j.err, err = err, nil
		}
		return nil, err
	}
	for _, g := range [...]*group{r.flying, r.open} {
		if g == nil {
			continue
		}
		for _, record := range g.events.Records() {
			if record.Stream == s.ID && record.Sequence > j.recount.Sequence {
				j.recount.Add(record.Event)
			}
		}
	}
	return j.recount, nil
}
