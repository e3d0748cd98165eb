package notices

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/platform/work"
	"outcry/internal/store/bulk"
)

// A Position is a notice's place in the order in which all were derived.
type Position struct {
	Commit int64 `json:"commit"`
	Place  int32 `json:"place"`
}

// An Entry is a notice in an inbox.
type Entry struct {
	Notice
	Position Position
}

// store puts notices in their inboxes.
func store(ctx context.Context, conn *pgx.Conn, list []derived) error {
	// In the index's order, each row finds the pages that it needs in the processor's cache.
	slices.SortFunc(list, func(a, b derived) int {
		if order := strings.Compare(a.BidderID, b.BidderID); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Commit, b.Commit), cmp.Compare(a.Place, b.Place))
	})
	s := bulk.On(ctx, conn)
	if columns.Insert(s, "notices", list); s.Err != nil {
		return fmt.Errorf("store notices: %w", s.Err)
	}
	return nil
}

var columns = bulk.Columns[derived]{
	bulk.Bigint("commit", func(n derived) int64 { return n.Commit }),
	bulk.Integer("place", func(n derived) int32 { return n.Place }),
	bulk.UUID("auction_id", func(n derived) uuid.UUID { return n.AuctionID }),
	bulk.Integer("sequence", func(n derived) int64 { return n.Sequence }),
	bulk.Bigint("time", func(n derived) domain.Instant { return n.Time }),
	bulk.Bigint("price", func(n derived) domain.Money { return n.Data.Price }),
	bulk.Bigint("min_next_bid", func(n derived) domain.Money { return n.Data.MinNextBid }),
	bulk.Bigint("ends_at", func(n derived) domain.Instant { return n.Data.EndsAt }),
	bulk.Bigint("expires_at", func(n derived) domain.Instant { return n.Data.ExpiresAt }),
	bulk.Text("bidder_id", func(n derived) string { return n.BidderID }),
	bulk.Text("type", func(n derived) Type { return n.Type }),
	bulk.Text("currency", func(n derived) string { return n.Data.Currency }),
	bulk.Text("kind", func(n derived) domain.OfferKind { return n.Data.Kind }),
	bulk.Text("reason", func(n derived) Reason { return n.Data.Reason }),
	bulk.Text("external_id", func(n derived) string { return n.ExternalID }),
	bulk.Bytes("bill", func(n derived) []byte { return n.Data.stored() }),
}

// stored is empty for the many notices that have no bill.
func (b Bill) stored() []byte {
	if b == (Bill{}) {
		return []byte{}
	}
	encoded, _ := json.Marshal(b) // numbers and checked ids, which cannot fail
	return encoded
}

// Inbox returns up to limit of a bidder's notices, the newest first, before a position unless that is zero.
func Inbox(ctx context.Context, pool work.DB, bidderID string, before Position, limit int) ([]Entry, error) {
	if before == (Position{}) {
		before.Commit = math.MaxInt64
	}
	rows, _ := pool.Query(ctx, `
		SELECT `+columns.List("%s")+` FROM notices WHERE bidder_id = $1 AND (commit, place) < ($2, $3)
		ORDER BY commit DESC, place DESC LIMIT $4`,
		pgx.QueryExecModeCacheDescribe, // a plan kept from when the table was empty would scan it
		bidderID, before.Commit, before.Place, limit)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (e Entry, _ error) {
		d := &e.Data
		var bill []byte
		err := row.Scan(&e.Position.Commit, &e.Position.Place, &e.AuctionID, &e.Sequence, &e.Time,
			&d.Price, &d.MinNextBid, &d.EndsAt, &d.ExpiresAt,
			&e.BidderID, &e.Type, &d.Currency, &d.Kind, &d.Reason, &e.ExternalID, &bill)
		if err == nil && len(bill) > 0 {
			err = json.Unmarshal(bill, &d.Bill)
		}
		return e, err
	})
}
