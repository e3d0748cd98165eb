package replies

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/google/uuid"
)

// A stored reply must not outlive the text that it shows. Once that is taken down or erased, the reply is dropped, and
// a retry is answered as it would be after a crash: from what the request did, as things may be shown now.

// ErrWithheld is the answer to a retry whose first reply cannot be given again, nor made anew.
var ErrWithheld = errors.New("the first request with this Idempotency-Key was answered, but that reply is withheld, " +
	"as it may show a listing that has been taken down")

// outdatedBy is true of a reply r that shows the text of a take-down t. One that names a sale may show any lot that was
// not yet seen to be taken down when its request came. The minute allows for the take-down's commit.
const outdatedBy = `(t.auction = ANY (r.shows)
	OR t.sale = ANY (r.shows) AND r.created_at < t.taken_at + interval '1 minute')`

// withheld stands in for a reply of format 1 that an erasure removed. That version recorded neither what a reply showed
// nor what its request did, so the request must not run again.
var withheld = []byte{}

// storeReplySQL stores no reply if an erasure has overtaken its request.
const storeReplySQL = `
	UPDATE idempotent_replies old SET shows = $4, held_until = now(), sealed_reply = (
		SELECT $3::bytea FROM (SELECT $4::uuid[], old.created_at) r (shows, created_at)
		WHERE r.shows IS NULL OR NOT EXISTS (SELECT FROM take_downs t WHERE erased_commit > 0 AND ` + outdatedBy + `))`

// stillShowable reports whether a stored reply may be given again. If not, it is dropped.
func (a attempt) stillShowable(ctx context.Context, reply Reply, sealed []byte, ofFormat1 bool) (bool, error) {
	if ofFormat1 {
		reply.Shows = a.request.idsIn(reply)
	}
	if len(reply.Shows) == 0 || a.request.SeesTakenDown {
		return true, nil
	}
	var outdated bool
	err := a.pool.QueryRow(ctx, `SELECT EXISTS (
		SELECT FROM take_downs t, (SELECT $2::uuid[], created_at FROM idempotent_replies WHERE key_hash = $1) r (shows)
		WHERE `+outdatedBy+`)`, a.keyHash, reply.Shows).Scan(&outdated)
	switch {
	case err != nil:
		return false, fmt.Errorf("look for take-downs: %w", err)
	case !outdated:
		return true, nil
	case ofFormat1:
		return false, ErrWithheld
	}
	_, err = a.pool.Exec(ctx,
		`UPDATE idempotent_replies SET sealed_reply = NULL WHERE key_hash = $1 AND sealed_reply = $2`,
		a.keyHash, sealed)
	return false, err
}

var anyID = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// idsIn returns all that a request or its reply names.
func (r Request) idsIn(reply Reply) (ids []uuid.UUID) {
	for _, id := range anyID.FindAll(slices.Concat([]byte(r.Path+" "), reply.Body), -1) {
		ids = append(ids, uuid.MustParse(string(id)))
	}
	return ids
}

func isWithheld(sealed []byte) bool { return sealed != nil && bytes.Equal(sealed, withheld) }

// Forget drops the stored replies that show an erased auction. If format 1 may have shown it, that is all of its.
func (s *Store) Forget(ctx context.Context, auction uuid.UUID) error {
	_, err := s.pool.Exec(ctx, `
		WITH of_format_1 AS (
			UPDATE idempotent_replies SET sealed_reply = $2 WHERE format_1 AND shows IS NULL AND sealed_reply <> $2
				AND (SELECT least(auction, sale) <= last_id FROM take_downs, format_1 WHERE auction = $1))
		UPDATE idempotent_replies r SET sealed_reply = NULL FROM take_downs t
		WHERE t.auction = $1 AND r.shows && array_remove(ARRAY[t.auction, t.sale], NULL) AND `+outdatedBy,
		auction, withheld)
	if err != nil {
		return fmt.Errorf("drop the replies that show auction %s: %w", auction, err)
	}
	return nil
}
