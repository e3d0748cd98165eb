package eventlog

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// A Commit is one row of the outbox with its events: stream by stream, each in order.
// The order is the same however the commit is read.
type Commit struct {
	Number  int64
	Records []Record
}

// LastCommit returns the number of the latest commit of any node, or 0.
func (l *Log) LastCommit(ctx context.Context) (int64, error) {
	return one[int64](ctx, l, `SELECT coalesce(max(number), 0) FROM outbox`)
}

// ReadCommits returns the commits after one number and through another, which must all
// exist. This node's recent commits come from memory. An event that cannot be read is
// there as a *Damaged. The caller bounds the range, by the outbox's counts of events.
func (l *Log) ReadCommits(ctx context.Context, after, through int64) ([]Commit, error) {
	return l.ReadCommitsOf(ctx, after, through, func(uuid.UUID) bool { return true })
}

// ReadCommitsOf is ReadCommits, but reads from the database only the streams that are wanted.
func (l *Log) ReadCommitsOf(ctx context.Context, after, through int64, wants func(uuid.UUID) bool) ([]Commit, error) {
	commits := make([]Commit, through-after)
	var missing []int64
	l.recent.fill(commits, after)
	for i := range commits {
		if commits[i].Number == 0 {
			commits[i].Number = after + 1 + int64(i)
			missing = append(missing, commits[i].Number)
		}
	}
	if len(missing) == 0 {
		return commits, nil
	}

	var spans []span
	var number int64
	var streams [][16]byte
	var firsts, lasts []int32
	const selectSpans = `SELECT number, streams, first_sequence, last_sequence FROM outbox WHERE number = ANY ($1)`
	rows, _ := l.pool.Query(ctx, selectSpans, missing)
	tag, err := pgx.ForEachRow(rows, []any{&number, &streams, &firsts, &lasts}, func() error {
		commit, length := &commits[number-after-1], 0
		for i, stream := range streams {
			if wants(stream) {
				spans = append(spans, span{stream, firsts[i], lasts[i], commit, length})
				length += int(lasts[i]-firsts[i]) + 1
			}
		}
		commit.Records = make([]Record, length)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("read the outbox: %w", err)
	}
	if tag.RowsAffected() != int64(len(missing)) {
		return nil, fmt.Errorf("the outbox lacks some of the commits %d to %d", missing[0], missing[len(missing)-1])
	}
	return commits, l.readSpans(ctx, spans)
}

// A span is one stream's share of a commit.
type span struct {
	stream      uuid.UUID
	first, last int32
	commit      *Commit
	offset      int // of its first record in the commit
}

func (s span) record(sequence int64) *Record {
	return &s.commit.Records[s.offset+int(sequence)-int(s.first)]
}

// readSpans puts the records of each span in its commit.
func (l *Log) readSpans(ctx context.Context, spans []span) error {
	streams, firsts, lasts := make([]uuid.UUID, len(spans)), make([]int32, len(spans)), make([]int32, len(spans))
	for i, s := range spans {
		streams[i], firsts[i], lasts[i] = s.stream, s.first, s.last
	}
	err := l.eachBetween(ctx, streams, firsts, lasts, func(i int, r Record) { *spans[i].record(r.Sequence) = r })
	for _, s := range spans {
		for sequence := int64(s.first); sequence <= int64(s.last); sequence++ {
			if r := s.record(sequence); r.Event == nil {
				*r = Record{Stream: s.stream, Sequence: sequence, Event: &Damaged{s.stream, sequence, errMissing}}
			}
		}
	}
	return err
}
