package eventlog

import (
	"context"
	"errors"
	"time"

	"outcry/internal/store/bulk"

	"github.com/google/uuid"
)

// confirmPatience is how long a reader waits for a mark. Once marks have failed for so long, none waits.
const confirmPatience = 2 * time.Second

// ErrUnconfirmed means that something was read or written that a failover might lose.
var ErrUnconfirmed = errors.New("the database cannot confirm that its synchronous standby has this; " +
	"send the request again, with the same Idempotency-Key")

// A Reading is any number of queries, whose results must not leave the node before Confirm.
type Reading struct {
	witness  *Witness
	timeline string
}

// Begin is called before the first query of a reading. It fails if that could not be confirmed now.
func (w *Witness) Begin() (Reading, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lost.Err() != nil || w.server.synchronous && w.stalled() {
		return Reading{}, ErrUnconfirmed
	}
	return Reading{w, w.server.timeline}, nil
}

// Confirm returns nil once no failover can lose what has been read or written so far.
// Without a synchronous standby, it does not wait.
func (r Reading) Confirm(ctx context.Context) error {
	if err := r.witness.awaitMark(ctx); err != nil {
		return err
	}
	if now, _ := r.witness.Begin(); now != r {
		return ErrUnconfirmed // A mark on a new primary says nothing of what the old one showed.
	}
	return nil
}

// Confirming reports whether a reading can be expected to be confirmed.
func (w *Witness) Confirming() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.count > 0 && !w.stalled() && w.lost.Err() == nil
}

// stalled needs w.mu.
func (w *Witness) stalled() bool {
	return !w.waitingSince.IsZero() && time.Since(w.waitingSince) > confirmPatience
}

func (w *Witness) awaitMark(ctx context.Context) error {
	w.mu.Lock()
	next, synchronous := w.next, w.server.synchronous
	w.mu.Unlock()
	if !synchronous {
		return nil
	}
	select {
	case w.wanted <- struct{}{}:
	default:
	}
	select {
	case <-next.done:
		if next.confirmed {
			return nil
		}
	case <-time.After(confirmPatience):
	case <-ctx.Done():
		return ctx.Err()
	}
	return ErrUnconfirmed
}

// LastCommit returns the number of the last commit that no failover can lose. That includes every write
// that any node has answered, unless the standby is away: then it is the last that this node knows of.
func (w *Witness) LastCommit(ctx context.Context) (int64, error) {
	select {
	case <-w.started:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	reading, refusal := w.Begin()
	visible, err := w.log.LastCommit(ctx)
	if err != nil || visible <= w.confirmedCommit() {
		return visible, err
	}
	if refusal != nil || reading.Confirm(ctx) != nil {
		return w.confirmedCommit(), ctx.Err()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.commit = max(w.commit, visible)
	return visible, nil
}

// confirmedCommit counts this node's own commits too, each of which confirms all before it.
func (w *Witness) confirmedCommit() int64 {
	own, _ := w.log.recent.latest()
	w.mu.Lock()
	defer w.mu.Unlock()
	return max(w.commit, own)
}

// A stream ends before its share of the first commit that is left out.
const sequencesAtSQL = `
	WITH later AS MATERIALIZED (
		SELECT stream, min(first) - 1 AS last FROM outbox, unnest(streams, first_sequence) span (stream, first)
		WHERE number > $2 GROUP BY stream)
	SELECT coalesce(later.last, (SELECT max(sequence) FROM events WHERE stream = wanted.stream), 0)
	FROM unnest($1::uuid[]) WITH ORDINALITY wanted (stream, index) LEFT JOIN later USING (stream) ORDER BY index`

// Load is Log.Load for the state of each stream at LastCommit.
func (w *Witness) Load(ctx context.Context, ids []uuid.UUID) ([]*Stream, error) {
	w.mu.Lock()
	log, allDurable := w.log, w.count > 0 && !w.server.synchronous
	w.mu.Unlock()
	if allDurable {
		return log.Load(ctx, ids, nil)
	}
	commit, err := w.LastCommit(ctx)
	if err != nil {
		return nil, err
	}
	sequences, err := all[int32](ctx, w.log, sequencesAtSQL, bulk.RawIDs(ids), commit)
	if err != nil {
		return nil, err
	}
	return w.log.LoadEachAt(ctx, ids, sequences)
}
