package eventlog

import (
	"context"
	"encoding/binary"
	"errors"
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
func (l *Log) ReadCommitsOf(ctx context.Context, after, through int64, wants func(stream uuid.UUID) bool) ([]Commit, error) {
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
	return commits, l.readCommits(ctx, commits, missing, wants)
}

// A span is one stream's share of a commit.
type span struct {
	commit      *Commit
	offset      int // of its first record in the commit
	first, last int32
}

func (l *Log) readCommits(ctx context.Context, commits []Commit, wanted []int64, wants func(uuid.UUID) bool) error {
	var spans []span
	var allStreams, streams [][16]byte
	var allFirsts, allLasts, firsts, lasts []int32
	var number int64
	rows, _ := l.pool.Query(ctx, `SELECT number, streams, first_sequence, last_sequence FROM outbox WHERE number = ANY ($1)`, wanted)
	tag, err := pgx.ForEachRow(rows, []any{&number, &streams, &firsts, &lasts}, func() error {
		commit, length := &commits[number-commits[0].Number], 0
		for i := range streams {
			if wants(streams[i]) {
				spans = append(spans, span{commit, length, firsts[i], lasts[i]})
				allStreams, allFirsts, allLasts = append(allStreams, streams[i]), append(allFirsts, firsts[i]), append(allLasts, lasts[i])
				length += int(lasts[i]-firsts[i]) + 1
			}
		}
		commit.Records = make([]Record, length)
		return nil
	})
	if err != nil {
		return fmt.Errorf("read the outbox: %w", err)
	}
	if tag.RowsAffected() != int64(len(wanted)) {
		return fmt.Errorf("the outbox lacks some of the commits %d to %d", wanted[0], wanted[len(wanted)-1])
	}
	return l.readSpans(ctx, spans, allStreams, allFirsts, allLasts)
}

// readSpans puts the records of each span in its commit. The other slices run beside spans.
func (l *Log) readSpans(ctx context.Context, spans []span, streams [][16]byte, firsts, lasts []int32) error {
	err := l.each(ctx, func(r Record, row [][]byte) {
		s := spans[binary.BigEndian.Uint64(row[afterRecordColumns])-1]
		s.commit.Records[s.offset+int(r.Sequence)-int(s.first)] = r
	}, `SELECT `+recordColumns+`, span.index
		FROM unnest($1::uuid[], $2::integer[], $3::integer[]) WITH ORDINALITY span (stream, first, last, index),
		LATERAL (SELECT * FROM events WHERE stream = span.stream AND sequence BETWEEN first AND last OFFSET 0) e`,
		streams, firsts, lasts)
	for i, s := range spans {
		s.markMissing(streams[i])
	}
	return err
}

func (s span) markMissing(stream uuid.UUID) {
	for sequence := s.first; sequence <= s.last; sequence++ {
		if r := &s.commit.Records[s.offset+int(sequence-s.first)]; r.Event == nil {
			r.Stream, r.Sequence = stream, int64(sequence)
			r.Event = &Damaged{stream, r.Sequence, errors.New("it is missing")}
		}
	}
}
