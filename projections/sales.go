package projections

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/bulk"
	"outcry/internal/eventlog"
	"outcry/outbox"
)

// A Sale is a sale as the list of them has it: without its lots and approvals.
type Sale struct {
	ID          uuid.UUID         `json:"id"`
	Sequence    int64             `json:"sequence"`
	Terms       *domain.SaleTerms `json:"terms"`
	CreatedAt   domain.Instant    `json:"created_at"`
	PublishedAt domain.Instant    `json:"published_at,omitzero"`
	Lots        int               `json:"lots"`

	stored bool
}

func (s *Sale) apply(r *eventlog.Record) error {
	_, creates := r.Event.(*domain.SaleCreated)
	if err := follows(r, s.Sequence, creates); err != nil {
		return err
	}
	next := domain.Sale{Sequence: s.Sequence, Terms: s.Terms, CreatedAt: s.CreatedAt, PublishedAt: s.PublishedAt}
	next.Evolve(r.Event, r.Time)
	*s = Sale{s.ID, next.Sequence, next.Terms, next.CreatedAt, next.PublishedAt, s.Lots + len(next.Lots), s.stored}
	return nil
}

var salesTable = newTable("sales",
	bulk.UUID("id", func(s *Sale) uuid.UUID { return s.ID }),
	bulk.Boolean("published", func(s *Sale) bool { return s.PublishedAt != 0 }),
	bulk.Text("seller_id", func(s *Sale) string { return s.Terms.SellerID }),
	bulk.Parsed("state", "jsonb", encode[Sale]),
)

func writeSales(s *bulk.Sender, sales map[uuid.UUID]*Sale) {
	var created, changed []*Sale
	for _, sale := range sales {
		if sale.stored {
			changed = append(changed, sale)
		} else if sale.Terms != nil {
			created = append(created, sale)
		}
	}
	salesTable.insert(s, created)
	salesTable.upsert(s, changed)
}

func scanSale(row pgx.CollectableRow) (sale Sale, _ error) {
	var state []byte
	if err := row.Scan(&state); err != nil {
		return sale, err
	}
	sale.stored = true
	err := json.Unmarshal(state, &sale)
	return sale, err
}

func loadSales(ctx context.Context, db outbox.Querier, ids [][16]byte) ([]Sale, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return ask(ctx, db, scanSale, `SELECT state FROM sales WHERE id = ANY ($1)`, ids)
}

// A SaleQuery asks for a page of sales, the newest first.
type SaleQuery struct {
	Drafts   bool // include what has not been published
	SellerID string
	After    uuid.UUID // the last sale of the page before
	Limit    int
}

// Sales returns a page of sales.
func (r *Reader) Sales(ctx context.Context, q SaleQuery) ([]Sale, error) {
	f := new(filter)
	f.text("seller_id", `seller_id = ?`, q.SellerID)
	if !q.Drafts {
		f.add(`published`)
	}
	if q.After != uuid.Nil {
		f.add(`id < ?`, q.After)
	}
	return askWith(ctx, r, f, scanSale, `SELECT state FROM sales`+f.where()+` ORDER BY id DESC LIMIT `+f.arg(q.Limit))
}
