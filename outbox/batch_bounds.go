package outbox

import (
	"context"
	"slices"
	"time"

	"outcry/internal/platform/machine"
	"outcry/internal/store/eventlog"
)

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
