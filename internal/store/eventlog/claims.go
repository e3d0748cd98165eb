package eventlog

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
)

// TakenExternalIDs returns those of the claims that an auction has already.
func (l *Log) TakenExternalIDs(ctx context.Context, claims []string) ([]string, error) {
	return all[string](ctx, l, `SELECT external_id FROM external_ids WHERE external_id = ANY ($1)`, claims)
}

// Claimants returns the auction that has each of the claims that are taken.
func (l *Log) Claimants(ctx context.Context, claims []string) (map[string]uuid.UUID, error) {
	return l.claimants(ctx, `SELECT external_id, stream FROM external_ids WHERE external_id = ANY ($1)`, claims)
}

func (l *Log) claimants(ctx context.Context, sql string, claims []string) (map[string]uuid.UUID, error) {
	var claim string
	var stream uuid.UUID
	found := map[string]uuid.UUID{}
	rows, _ := l.pool.Query(ctx, sql, claims) // the rows carry the error
	if _, err := pgx.ForEachRow(rows, []any{&claim, &stream}, func() error {
		found[claim] = stream
		return nil
	}); err != nil {
		return nil, fmt.Errorf("look up external ids: %w", err)
	}
	return found, nil
}

// latestSQL follows each external id through its relistings, whose claims are as domain.SuccessionTo makes them.
const latestSQL = `
	WITH RECURSIVE listing (external_id, stream, place) AS (
		SELECT external_id, stream, 1 FROM external_ids WHERE external_id = ANY ($1)
		UNION ALL
		SELECT listing.external_id, next.stream, place + 1
		FROM listing, LATERAL (SELECT stream FROM external_ids WHERE external_id = '@' || listing.stream LIMIT 1) next
	)
	SELECT external_id, stream FROM listing ORDER BY place`

// Reusable says, for each of the external ids that an auction has had, which auction a seller's new one with that id
// would relist. That is nil while the latest with the id is open or has a buyer, or another seller is owed for it.
func (l *Log) Reusable(ctx context.Context, sellerID string, externalIDs []string) (map[string]uuid.UUID, error) {
	latest, err := l.claimants(ctx, latestSQL, externalIDs)
	if err != nil {
		return nil, err
	}
	ended := map[uuid.UUID]bool{}
	err = l.EachAuction(ctx, slices.Collect(maps.Values(latest)), func(a *domain.State) {
		// One that an import has staged has no events yet.
		if a != nil && a.MayRelist() == nil && (!a.Overdue() || a.Terms.SellerID == sellerID) {
			ended[a.ID] = true
		}
	})
	for id, auction := range latest {
		if !ended[auction] {
			latest[id] = uuid.Nil
		}
	}
	return latest, err
}
