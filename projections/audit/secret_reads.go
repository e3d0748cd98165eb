package audit

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/internal/platform/work"
)

// A SecretRead says that a key was shown the secrets of an auction that was still open, or minted a token, which
// shows one bidder's.
type SecretRead struct {
	ID        int64      `json:"id"`
	Time      time.Time  `json:"time"`
	AuctionID *uuid.UUID `json:"auction_id" doc:"Null for a minting."`
	BidderID  *string    `json:"bidder_id" doc:"Whose token was minted."`
	KeyID     uuid.UUID  `json:"key_id"`
	KeyName   string     `json:"key_name"`
	Route     string     `json:"route" example:"replay"`
}

// Store logs the read. Show nothing unless it succeeds.
func (r SecretRead) Store(ctx context.Context, pool work.DB) error {
	_, err := pool.Exec(ctx, `
		INSERT INTO secret_reads (read_at, auction_id, bidder_id, key_id, key_name, route)
		VALUES ($1, $2, $3, $4, $5, $6)`,
		r.Time, r.AuctionID, r.BidderID, r.KeyID, r.KeyName, r.Route)
	if err != nil {
		return fmt.Errorf("log a read of secrets: %w", err)
	}
	return nil
}

// StoreEach logs the read for each of many auctions. It suits a reader that polls: the same
// key, route and auction are logged once a minute.
func (r SecretRead) StoreEach(ctx context.Context, pool work.DB, auctions []uuid.UUID) error {
	_, err := pool.Exec(ctx, `
		INSERT INTO secret_reads (read_at, auction_id, key_id, key_name, route)
		SELECT $1, auction, $3, $4, $5 FROM unnest($2::uuid[]) auction
		WHERE NOT EXISTS (
			SELECT FROM (SELECT * FROM secret_reads WHERE auction_id = auction ORDER BY id DESC LIMIT 20) latest
			WHERE key_id = $3 AND route = $5 AND read_at > $1::timestamptz - interval '1 minute'
		)`, pgx.QueryExecModeCacheDescribe, r.Time, auctions, r.KeyID, r.KeyName, r.Route)
	if err != nil {
		return fmt.Errorf("log a read of secrets: %w", err)
	}
	return nil
}

// SecretReads lists the reads before an id, or the latest for 0, the newest first. The nil
// auction and the empty bidder stand for all.
func SecretReads(
	ctx context.Context, pool work.DB, auction uuid.UUID, bidderID string, before int64, limit int,
) ([]SecretRead, error) {
	rows, _ := pool.Query(ctx, `
		SELECT id, read_at AT TIME ZONE 'UTC', auction_id, bidder_id, key_id, key_name, route FROM secret_reads
		WHERE ($1 OR auction_id = $2) AND ($5 = '' OR bidder_id = $5) AND ($3::bigint = 0 OR id < $3)
		ORDER BY id DESC LIMIT $4`, pgx.QueryExecModeCacheDescribe, // planned afresh, so a filter finds its index
		auction == uuid.Nil, auction, before, limit, bidderID)
	reads, err := pgx.CollectRows(rows, pgx.RowToStructByPos[SecretRead])
	if err != nil {
		return nil, fmt.Errorf("list the reads of secrets: %w", err)
	}
	return reads, nil
}
