package projections

import (
	"context"
	"log/slog"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/internal/platform/clock"
)

// IndexBacklog indexes for search what an earlier version stored, the newest first, and returns when none is left.
// Until then those auctions are found by the earlier rules.
func (r *Reader) IndexBacklog(ctx context.Context, logger *slog.Logger) {
	const rest, retry = 20 * time.Millisecond, 5 * time.Second
	for {
		var left bool
		err := pgx.BeginTxFunc(ctx, r.pool, pgx.TxOptions{}, func(tx pgx.Tx) (err error) {
			left, err = indexSome(ctx, tx)
			return err
		})
		wait := rest
		switch {
		case ctx.Err() != nil, err == nil && !left:
			return
		case err != nil:
			logger.Warn("earlier auctions are not yet indexed for search", "error", err)
			wait = retry
		}
		clock.Sleep(ctx, wait)
	}
}

func indexSome(ctx context.Context, tx pgx.Tx) (left bool, _ error) {
	ids, err := ask(ctx, tx, pgx.RowTo[[16]byte], `DELETE FROM search_backlog
		WHERE id IN (SELECT id FROM search_backlog ORDER BY id DESC LIMIT 200) RETURNING id`)
	if err != nil {
		return false, err
	}
	if len(ids) == 0 { // Another node may have taken just these.
		return left, tx.QueryRow(ctx, `SELECT EXISTS (TABLE search_backlog)`).Scan(&left)
	}
	if err := reindex(ctx, tx, "auction_terms", "terms", ids, searchDocument); err != nil {
		return true, err
	}
	return true, reindex(ctx, tx, "sales", "state", ids, saleDocument)
}

// reindex fails rather than wait for a row, so that it can never hold up the consumer in a deadlock.
func reindex[Row any](
	ctx context.Context, tx pgx.Tx, table, column string, ids [][16]byte, documentOf func(*Row) string,
) error {
	var batch pgx.Batch
	_, err := ask(ctx, tx, func(found pgx.CollectableRow) (id uuid.UUID, _ error) {
		var stored []byte
		var row Row
		if err := found.Scan((*[16]byte)(&id), &stored); err != nil {
			return id, err
		}
		if err := json.Unmarshal(stored, &row); err != nil {
			return id, err
		}
		batch.Queue(`UPDATE `+table+` SET search = $2::text::tsvector WHERE id = $1`, [16]byte(id), documentOf(&row))
		return id, nil
	}, `SELECT id, `+column+`::text FROM `+table+` WHERE id = ANY ($1) FOR UPDATE NOWAIT`, ids)
	if err != nil {
		return err
	}
	return tx.SendBatch(ctx, &batch).Close()
}
