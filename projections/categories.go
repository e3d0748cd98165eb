package projections

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/google/uuid"

	"outcry/domain"
)

// A CategoryQuery asks for a page of the categories that published auctions have, by name.
type CategoryQuery struct {
	Status domain.Status // as in an AuctionQuery
	SaleID uuid.UUID
	After  string
	Limit  int
}

// Categories steps through an index from one name to the next, so it reads one row for each name and status. For a
// sale it reads all its lots.
func (r *Reader) Categories(ctx context.Context, q CategoryQuery) ([]string, error) {
	if err := domain.ValidateText("cursor", q.After, domain.MaxTitleLength); err != nil {
		return nil, err
	}
	f := new(filter)
	after, limit := f.arg(q.After)+`::text COLLATE "C"`, f.arg(q.Limit)
	statuses := f.arg(listing{AuctionQuery: AuctionQuery{Status: q.Status}}.statuses()) + `::text[]`
	const shown = `category <> '' AND published AND ` + notStaged
	names := `
		WITH RECURSIVE step (wanted, name, steps) AS (
			SELECT wanted, ` + after + `, 0 FROM unnest(` + statuses + `) wanted
			UNION ALL
			SELECT wanted, category, steps + 1 FROM step, LATERAL (
				SELECT category FROM auctions WHERE status = wanted AND category > name AND ` + shown + `
				ORDER BY category LIMIT 1
			) next WHERE steps < ` + limit + `
		) SELECT name FROM step`
	if q.SaleID != uuid.Nil {
		names = `SELECT category AS name FROM (
			SELECT * FROM auctions WHERE sale_id = ` + f.arg(q.SaleID) + ` AND ` + inASale + ` OFFSET 0
		) lots WHERE status = ANY (` + statuses + `) AND ` + shown
	}
	return askByIndex(ctx, r.pool, f, pgx.RowTo[string],
		`SELECT DISTINCT name FROM (`+names+`) found WHERE name > `+after+` ORDER BY name LIMIT `+limit)
}
