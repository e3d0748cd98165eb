// Package replies makes a write safe to retry: it runs a request once for each idempotency key, on whichever node, and
// gives every retry the first reply. Bids do not come here, since the event log keeps their keys for ever.
package replies

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/internal/platform/clock"
	"outcry/internal/platform/work"
)

const (
	// Retention is how long a key is remembered, at least.
	Retention = 7 * 24 * time.Hour

	hold         = 5 * time.Second // how long a crashed attempt keeps its retries waiting
	renewEvery   = time.Second
	pollEvery    = 20 * time.Millisecond
	patience     = 15 * time.Second
	storeTimeout = 5 * time.Second
)

var (
	// ErrMismatch means that the key was first used for another request.
	ErrMismatch = errors.New("this Idempotency-Key was used for a different request")
	// ErrStillRunning means that an earlier attempt outlasted the retry's patience.
	ErrStillRunning = errors.New("the first request with this Idempotency-Key is still running")
	// ErrOutcomeUnknown means that an earlier attempt may have made a change that must not be made twice.
	ErrOutcomeUnknown = errors.New("an earlier attempt may have taken effect: " +
		"look, and if it did not, send this with a new Idempotency-Key")
)

// Request is one attempt at a write.
type Request struct {
	Key    string            // the idempotency key, scoped to its caller
	Secret string            // known to the caller and not to the database; it seals the reply
	Hash   [sha256.Size]byte // of all that makes two requests the same

	Path          string // of the request
	SeesTakenDown bool   // the caller may see what a take-down hides

	// KeyAsSent is Key with any quotes that it came in. Format 1 stored it so, and a reply under it is still given.
	KeyAsSent string

	// Cumulative says that running it again would add to its effect. That matters only if format 1 took the first
	// attempt, since it kept no record of what a request did.
	Cumulative bool
	// Atomic says that its writes heed work.Within, and so can share a transaction with its reply.
	Atomic bool
}

// Store keeps replies in PostgreSQL.
type Store struct{ pool work.DB }

// NewStore returns a store on the pool.
func NewStore(pool work.DB) *Store { return &Store{pool: pool} }

// Once returns the stored reply to the request, or else runs it. A crash can come between a write and its reply, so
// a write is committed together with something that its retry can find. An atomic request has the reply itself. Any
// other stores its effect under the id in its context (IDOf), which is the same for every attempt.
func (s *Store) Once(
	ctx context.Context, request Request, run func(context.Context) Reply,
) (_ Reply, replayed bool, err error) {
	request.Key, err = s.keyAsStored(ctx, request)
	if err != nil {
		return Reply{}, false, err
	}
	keyHash := sha256.Sum256([]byte(request.Key))
	a := attempt{pool: s.pool, id: uuid.New(), keyHash: keyHash[:], request: request}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		id, ofFormat1, err := a.claim(waiting)
		if err == nil && ofFormat1 && request.Cumulative {
			return Reply{}, false, errors.Join(ErrOutcomeUnknown, a.holdFor(waiting, 0))
		}
		if err == nil {
			// The write outlives a client that gives up, so that the retry finds its reply.
			reply, err := a.run(WithID(context.WithoutCancel(ctx), id), run)
			return reply, false, err
		}
		if !errors.Is(err, pgx.ErrNoRows) {
			return Reply{}, false, fmt.Errorf("claim an idempotency key: %w", err)
		}
		if reply, done, err := a.firstReply(waiting); done || err != nil {
			return reply, done, err
		}
		if !clock.Sleep(waiting, pollEvery) {
			return Reply{}, false, ErrStillRunning
		}
	}
}

func (s *Store) keyAsStored(ctx context.Context, request Request) (string, error) {
	if request.KeyAsSent == "" || request.KeyAsSent == request.Key {
		return request.Key, nil
	}
	hash := sha256.Sum256([]byte(request.KeyAsSent))
	var stored bool
	err := s.pool.QueryRow(ctx,
		`SELECT EXISTS (SELECT FROM idempotent_replies WHERE key_hash = $1)`, hash[:]).Scan(&stored)
	if err != nil {
		return "", fmt.Errorf("look for a quoted idempotency key: %w", err)
	}
	if stored {
		return request.KeyAsSent, nil
	}
	return request.Key, nil
}

type attempt struct {
	pool    work.DB
	id      uuid.UUID
	keyHash []byte
	request Request
}

// claim takes the key if it is new, or if an attempt at the same request let go of it without a reply. Each claim also
// deletes a few expired rows, which keeps the table bounded with no background job.
func (a attempt) claim(ctx context.Context) (id uuid.UUID, ofFormat1 bool, err error) {
	err = a.pool.QueryRow(ctx, `
		WITH expired AS (
			DELETE FROM idempotent_replies WHERE key_hash IN (
				SELECT key_hash FROM idempotent_replies WHERE created_at < now() - $6::interval AND key_hash <> $1
				ORDER BY created_at LIMIT 8 FOR UPDATE SKIP LOCKED))
		INSERT INTO idempotent_replies AS old (key_hash, request_hash, resource_id, attempt, held_until)
		VALUES ($1, $2, $3, $4, now() + $5::interval)
		ON CONFLICT (key_hash) DO UPDATE SET attempt = excluded.attempt, held_until = excluded.held_until
		WHERE old.sealed_reply IS NULL AND old.held_until <= now() AND old.request_hash = excluded.request_hash
		RETURNING resource_id, format_1`,
		a.keyHash, a.request.Hash[:], uuid.Must(uuid.NewV7()), a.id, hold, Retention).Scan(&id, &ofFormat1)
	return id, ofFormat1, err
}

func (a attempt) firstReply(ctx context.Context) (_ Reply, done bool, _ error) {
	var requestHash, sealed []byte
	var ofFormat1 bool
	err := a.pool.QueryRow(ctx,
		`SELECT request_hash, sealed_reply, format_1 FROM idempotent_replies WHERE key_hash = $1`,
		a.keyHash).Scan(&requestHash, &sealed, &ofFormat1)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return Reply{}, false, nil
	case err != nil:
		return Reply{}, false, fmt.Errorf("read a stored reply: %w", err)
	case !bytes.Equal(requestHash, a.request.Hash[:]):
		return Reply{}, false, ErrMismatch
	case sealed == nil:
		return Reply{}, false, nil
	case isWithheld(sealed):
		return Reply{}, false, ErrWithheld
	}
	reply, err := a.request.unseal(sealed)
	if err == nil {
		done, err = a.stillShowable(ctx, reply, sealed, ofFormat1 && reply.Shows == nil)
	}
	return reply, done, err
}
