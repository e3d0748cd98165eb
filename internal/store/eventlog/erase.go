package eventlog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
)

// An erasure has two steps, so that no commit is large. Its event is committed like any other, and with it a row of
// take_downs that says that the text is still to be removed. Scrub then removes it, in one transaction of its own.

var errWrongHash = errors.New("it does not match its hash, so it was changed after it was stored")

// Vouch returns the entry of an erasure for the record that comes next. It refuses a record that does not match its
// hash, since the erasure would make that change look right.
func (c Chain) Vouch(r Record) (domain.ErasedEvent, error) {
	asStored := c
	if hash, err := asStored.Link(r); err != nil || hash != r.Hash {
		return domain.ErasedEvent{}, &Damaged{r.Stream, r.Sequence, cmp.Or(err, errWrongHash)}
	}
	r.Event = domain.Erased(r.Event)
	digest, err := c.Link(r)
	return domain.ErasedEvent{Sequence: r.Sequence, Digest: digest}, err
}

// PlanErasure returns the entries that erase an auction which has been taken down.
func (l *Log) PlanErasure(ctx context.Context, auction uuid.UUID) (entries []domain.ErasedEvent, _ error) {
	err := l.eachWithContent(ctx, auction, func(before Chain, r Record) error {
		entry, err := before.Vouch(r)
		entries = append(entries, entry)
		return err
	})
	return entries, err
}

// eachWithContent visits an auction's creation and amendments, each with the chain as it stood before.
func (l *Log) eachWithContent(ctx context.Context, auction uuid.UUID, visit func(Chain, Record) error) error {
	types := []int16{numbers[new(domain.AuctionCreated).Type()], numbers[new(domain.AuctionAmended).Type()]}
	var chain Chain
	var failure error
	err := l.each(ctx, func(r Record, more [][]byte) {
		if damaged, ok := r.Event.(*Damaged); ok && failure == nil {
			failure = damaged
		}
		if copy(chain.Last[:], more[0]); failure == nil {
			failure = visit(chain, r)
		}
		chain.follow(r.Event, r.Hash)
	}, `SELECT `+recordColumns+`, (SELECT hash FROM events WHERE stream = $1 AND sequence = e.sequence - 1)
		FROM events e WHERE stream = $1 AND type = ANY ($2) ORDER BY sequence`, auction, types)
	return cmp.Or(err, failure)
}

// An Erasure is an auction whose AuctionErased is stored.
type Erasure struct {
	Auction    uuid.UUID
	Commit     int64 // of that event
	Unfinished bool  // it is still to be scrubbed
}

// Erasures returns those after a commit, and the earlier ones that are unfinished.
func (l *Log) Erasures(ctx context.Context, after int64) ([]Erasure, error) {
	const all = `SELECT auction, erased_commit, erasing FROM take_downs`
	rows, _ := l.pool.Query(ctx, all+` WHERE erased_commit > $1 UNION `+all+` WHERE erasing`, after)
	erasures, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Erasure])
	if err != nil {
		return nil, fmt.Errorf("list the erasures: %w", err)
	}
	return erasures, nil
}

// Scrub removes an erased auction's text from its events, its snapshots and the kept reports of imports. It may be
// called again, and by several nodes at once.
func (l *Log) Scrub(ctx context.Context, auction uuid.UUID) error {
	var sequences []int64
	var left [][]byte
	err := l.eachWithContent(ctx, auction, func(_ Chain, r Record) error {
		data, err := encode(nil, domain.Erased(r.Event), r.Time)
		sequences, left = append(sequences, r.Sequence), append(left, data)
		return err
	})
	if err != nil {
		return err
	}
	err = pgx.BeginTxFunc(ctx, l.pool, pgx.TxOptions{}, func(tx pgx.Tx) error {
		var batch pgx.Batch
		batch.Queue(`UPDATE take_downs SET erasing = true WHERE auction = $1`, auction) // and others wait their turn
		batch.Queue(`UPDATE events e SET data = erased.data
			FROM unnest($2::integer[], $3::bytea[]) erased (sequence, data)
			WHERE stream = $1 AND e.sequence = erased.sequence`, auction, sequences, left)
		batch.Queue(dropSnapshotsSQL, auction, numbers[new(domain.AuctionErased).Type()])
		batch.Queue(dropReportsSQL, auction)
		batch.Queue(`UPDATE take_downs SET erasing = false WHERE auction = $1`, auction)
		return tx.SendBatch(ctx, &batch).Close()
	})
	if err != nil {
		return fmt.Errorf("remove the erased text of auction %s: %w", auction, err)
	}
	return nil
}

const (
	// A long stream gets a snapshot with its erasure, which stays.
	dropSnapshotsSQL = `DELETE FROM snapshots
		WHERE stream = $1 AND sequence < (SELECT max(sequence) FROM events WHERE stream = $1 AND type = $2)`

	// The report of an import that has had no effect does not say which lots it is about.
	dropReportsSQL = `UPDATE effects SET reply = NULL
		WHERE reply IS NOT NULL AND (before IS NULL OR position(uuid_send($1) IN changed) > 0)
			AND EXISTS (SELECT FROM take_downs WHERE auction = $1 AND sale IS NOT NULL)`
)

// Forget takes erased auctions' text out of the commits that this node keeps in memory.
func (l *Log) Forget(erasures []Erasure) {
	veil := Veil{}
	for _, erasure := range erasures {
		veil[erasure.Auction] = true
	}
	holdsText := func(r Record) bool { return domain.HoldsContent(r.Event) && veil[r.Stream] }
	r := l.recent
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, commit := range r.commits {
		if !slices.ContainsFunc(commit.Records, holdsText) {
			continue
		}
		left := Commit{commit.Number, make([]Record, len(commit.Records))} // readers may be using the old records
		for place, record := range commit.Records {
			left.Records[place] = veil.Over(record)
		}
		r.commits[i], r.bytes = left, r.bytes-commit.Bytes()+left.Bytes()
	}
}
