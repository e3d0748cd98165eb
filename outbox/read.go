package outbox

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"outcry/internal/platform/machine"
	"outcry/internal/store/eventlog"
)

// Reach returns the end of the shortest run of commits after a given one that holds so
// many events, or else the outbox's end. It is after itself when nothing follows that.
func Reach(ctx context.Context, db Querier, after int64, events int) (int64, error) {
	var through int64
	if err := db.QueryRow(ctx, `SELECT outbox_reach($1, $2)`, after, events).Scan(&through); err != nil {
		return 0, fmt.Errorf("read the outbox: %w", err)
	}
	return through, nil
}

// readSome returns the first commits of a range: at least one, and as many as hold about so many events.
func readSome(ctx context.Context, log *eventlog.Log, db Querier, after, through int64, events int) (
	[]eventlog.Commit, error,
) {
	reach, err := Reach(ctx, db, after, events)
	if err != nil {
		return nil, err
	}
	// The outbox holds the next commit, or else ReadCommits says that it does not.
	return log.ReadCommits(ctx, after, min(max(reach, after+1), through))
}

type Handler func(context.Context, Batch) error

// Replay hands over the commits after one number and through another, in batches, and moves no cursor.
func Replay(ctx context.Context, log *eventlog.Log, conn *pgx.Conn, after, through int64, handle Handler) error {
	for after < through {
		commits, err := readSome(ctx, log, conn, after, through, BatchEvents)
		if err != nil {
			return err
		}
		last := commits[len(commits)-1].Number
		if err := handle(ctx, Batch{after, last, commits, conn, true}); err != nil {
			return err
		}
		after = last
	}
	return nil
}

const (
	// batchShare is the part of the node's memory that one consumer's batch may take.
	batchShare = 32
	// streamBytes stands for the state that a handler loads for each stream of a commit.
	streamBytes = 2 << 10
	// stepEvents are read at a time, since their size is not known before.
	stepEvents = 1000
	// After a batch that took longer than slowBatch, the next may be only half as large.
	slowBatch    = time.Second
	mostHalvings = 4
)

// bounds keep a consumer's batches within bytes and time. The cursor's query bounds their events.
type bounds struct{ halvings int }

func (b *bounds) bytes() int { return int(machine.Allowance()/batchShare) >> b.halvings }

func (b *bounds) learn(took time.Duration) {
	switch {
	case took > slowBatch:
		b.halvings = min(b.halvings+1, mostHalvings)
	case took < slowBatch/4:
		b.halvings = max(b.halvings-1, 0)
	}
}

// readWithin returns the commits after one number and through another, or as many of the first
// as it takes to fill so many bytes.
func (f *Follower) readWithin(ctx context.Context, after, through int64, bytes int) ([]eventlog.Commit, error) {
	var commits []eventlog.Commit
	for after < through && bytes > 0 {
		step, _ := f.log.Recent(after)
		if len(step) == 0 {
			var err error
			if step, err = readSome(ctx, f.log, f.db, after, through, stepEvents); err != nil {
				return nil, err
			}
		}
		commits = slices.Grow(commits, len(step))
		for i := 0; i < len(step) && after < through && bytes > 0; i++ {
			commits, after, bytes = append(commits, step[i]), step[i].Number, bytes-weigh(step[i])
		}
	}
	return commits, nil
}

func weigh(commit eventlog.Commit) int {
	bytes := commit.Bytes()
	for i := range commit.Records {
		if i == 0 || commit.Records[i].Stream != commit.Records[i-1].Stream {
			bytes += streamBytes
		}
	}
	return bytes
}
