package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/projections"
)

// mostFaults stops a check that has made its point.
const mostFaults = 100

// A DatabaseCheck verifies every stream of a database, on which nodes may be running.
type DatabaseCheck struct {
	Pool     *pgxpool.Pool
	Log      *eventlog.Log
	Auction  uuid.UUID          // check only this one, if set
	Receipts []Receipt          // each must be found: in that auction, or else in any
	Progress func(events int64) // told how many have been read so far; may be nil
}

// A Report is what a check of a database found.
type Report struct {
	Streams int64    `json:"streams"`
	Events  int64    `json:"events"`
	Faults  []*Fault `json:"faults"` // the first of each stream that has one

	Erasures []*Erasure `json:"erasures,omitempty"`
}

// databaseRun is one pass over the events.
type databaseRun struct {
	DatabaseCheck
	Report
	outside   *outsideFacts
	rates     *saleRates
	reader    *projections.Reader
	snapshots map[place]bool
	unfound   []Receipt

	current   *verifier
	inherited []inherited       // by the current stream
	skipping  bool              // the current stream has a fault
	replayed  []eventlog.Stream // whole streams, not yet compared with what is derived from them
}

type place struct {
	Stream   uuid.UUID
	Sequence int64
}

// Run makes the check. An error means that it could not be finished.
func (c DatabaseCheck) Run(ctx context.Context) (Report, error) {
	run := &databaseRun{
		DatabaseCheck: c, outside: &outsideFacts{pool: c.Pool, log: c.Log},
		rates:  &saleRates{c.Pool, c.Log, map[uuid.UUID][]domain.Rates{}},
		reader: projections.NewReader(c.Pool, c.Log),
	}
	if c.Auction == uuid.Nil {
		run.unfound = slices.Clone(c.Receipts)
	} else if last, err := c.Log.Last(ctx, c.Auction); err != nil || last == 0 {
		return Report{}, errors.Join(err, fmt.Errorf("cannot find the auction %s", c.Auction))
	}
	if err := cmp.Or(run.listSnapshots(ctx), run.outside.readOutages(ctx)); err != nil {
		return Report{}, err
	}
	for r, err := range readAhead(c.records(ctx)) {
		if err == nil {
			err = run.note(run.add(ctx, r))
		}
		if err != nil || len(run.Faults) >= mostFaults {
			return run.Report, err
		}
	}
	err := run.finish(ctx)
	return run.Report, err
}

func (c DatabaseCheck) records(ctx context.Context) records {
	const pageLength = 5000
	return func(yield func(eventlog.Record, error) bool) {
		for last, read := (place{Stream: c.Auction}), int64(0); ; {
			page, err := c.Log.ReadAll(ctx, last.Stream, last.Sequence, pageLength)
			if err != nil {
				yield(eventlog.Record{}, err)
				return
			}
			for _, r := range page {
				if c.Auction != uuid.Nil && r.Stream != c.Auction || !yield(r, nil) {
					return
				}
				last = place{r.Stream, r.Sequence}
			}
			if read += int64(len(page)); c.Progress != nil {
				c.Progress(read)
			}
			if len(page) < pageLength {
				return
			}
		}
	}
}

// note keeps a *Fault for the report, and returns any other error.
func (run *databaseRun) note(err error) error {
	if fault, ok := errors.AsType[*Fault](err); ok {
		run.Faults, err = append(run.Faults, fault), nil
	}
	return err
}

func (run *databaseRun) add(ctx context.Context, r eventlog.Record) error {
	if run.current == nil || run.current.stream.ID != r.Stream {
		if err := run.endStream(ctx); err != nil {
			return err
		}
		run.current, run.skipping = &verifier{stream: eventlog.Stream{ID: r.Stream}}, false
		if run.Auction != uuid.Nil {
			run.current.receipts = run.Receipts
		}
		run.inherited = nil
		run.Streams++
	}
	run.Events++
	run.unfound = slices.DeleteFunc(run.unfound, func(receipt Receipt) bool {
		return receipt == Receipt{r.Sequence, r.Hash} && !looksErased(r.Event)
	})
	if run.skipping {
		return nil
	}
	run.inherited = append(run.inherited, inheritedIn(r)...)
	var err error
	if len(run.current.rules.owed) == 0 { // otherwise a buy-now brought it about
		err = run.outside.checkDeadline(run.current.stream.Auction, r)
	}
	err = cmp.Or(run.current.add(r), err)
	if err == nil {
		err = run.outside.check(ctx, r)
	}
	if err == nil && run.snapshots[place{r.Stream, r.Sequence}] {
		err = run.compareSnapshot(ctx, &run.current.stream)
	}
	run.skipping = err != nil
	return err
}

func (run *databaseRun) endStream(ctx context.Context) error {
	const batchLength = 500
	if run.current == nil || run.skipping {
		return nil
	}
	if err := run.current.finish(); err != nil {
		return run.note(err)
	}
	if lot := run.current.stream.Auction; lot != nil {
		if err := run.rates.check(ctx, lot, run.inherited); err != nil {
			return run.note(err)
		}
	}
	if erasure := run.current.erasure.found; erasure != nil {
		run.Erasures = append(run.Erasures, erasure)
	}
	if run.replayed = append(run.replayed, run.current.stream); len(run.replayed) < batchLength {
		return nil
	}
	return run.compareDerived(ctx)
}

func (run *databaseRun) finish(ctx context.Context) error {
	if err := run.endStream(ctx); err != nil {
		return err
	}
	if err := run.compareDerived(ctx); err != nil {
		return err
	}
	for _, receipt := range run.unfound {
		run.Faults = append(run.Faults,
			&Fault{Sequence: receipt.Sequence, Problem: "no auction has the receipt's hash there"})
	}
	if run.Auction != uuid.Nil {
		return nil
	}
	return run.compareOutbox(ctx)
}
