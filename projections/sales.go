package projections

import (
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/bulk"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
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
}

// Apply passes over a record that the row holds already. An error changes nothing.
func (s *Sale) Apply(r *eventlog.Record) (news bool, _ error) {
	if r.Sequence <= s.Sequence {
		return false, nil
	}
	_, creates := r.Event.(*domain.SaleCreated)
	if err := follows(r, domain.SaleStream, s.Sequence, creates); err != nil {
		return false, err
	}
	next := domain.Sale{Sequence: s.Sequence, Terms: s.Terms, CreatedAt: s.CreatedAt, PublishedAt: s.PublishedAt}
	next.Evolve(r.Event, r.Time)
	*s = Sale{s.ID, next.Sequence, next.Terms, next.CreatedAt, next.PublishedAt, s.Lots + len(next.Lots)}
	return true, nil
}

func (*Sale) AsAuction() *domain.Auction { return nil }

func (s *Sale) Shrink() int { return 2 * len(encode(s)) }

var salesTable = newTable("sales",
	bulk.UUID("id", func(s *Sale) uuid.UUID { return s.ID }),
	bulk.Boolean("published", func(s *Sale) bool { return s.PublishedAt != 0 }),
	bulk.Text("seller_id", func(s *Sale) string { return s.Terms.SellerID }),
	bulk.Parsed("state", "jsonb", encode[Sale]),
	bulk.Parsed("search", "tsvector", saleDocument),
)

func loadSales(ctx context.Context, db outbox.Querier, ids [][16]byte) ([]*Sale, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return ask(ctx, db, func(row pgx.CollectableRow) (sale *Sale, _ error) {
		var state []byte
		if err := row.Scan(&state); err != nil {
			return nil, err
		}
		err := json.Unmarshal(state, &sale)
		return sale, err
	}, `SELECT state FROM sales WHERE id = ANY ($1)`, ids)
}

// A SaleQuery asks for a page of sales, the newest first.
type SaleQuery struct {
	Drafts   bool // include what has not been published
	SellerID string
	Search   string    // words of the title
	After    uuid.UUID // the last sale of the page before
	Limit    int
}

// A ListedSale is a sale with what its lots say of it.
type ListedSale struct {
	Sale
	Figures view.SaleLots
}

// withLots selects what scanListedSale reads. Each subquery has the condition of an index that holds only its rows,
// and counts the lots that view.SaleLots.Add does.
func withLots(f *filter) string {
	return `SELECT state, (
		SELECT count(*) FROM auctions
		WHERE sale_id = sales.id AND status = 'withdrawn' AND NOT published AND ` + notStaged + `
	), (
		SELECT min(ends_at) FROM auctions WHERE sales.published AND sale_id = sales.id AND ` + inASale + `
			AND published AND status <> 'withdrawn' AND ended_at >= ends_at AND ` + notStaged + `
	), coalesce((
		SELECT wanted FROM unnest(` + f.arg(view.StatusesByActivity) + `::text[]) wanted
		WHERE (sales.id, wanted) = (
			SELECT sale_id, status FROM auctions WHERE (sale_id, status) >= (sales.id, wanted) AND ` + inASale + `
				AND ` + notStaged + `
			ORDER BY sale_id, status LIMIT 1
		) LIMIT 1
	), '') FROM sales`
}

func scanListedSale(row pgx.CollectableRow) (sale ListedSale, _ error) {
	var state []byte
	var firstClose *time.Time
	if err := row.Scan(&state, &sale.Figures.WithdrawnDrafts, &firstClose, &sale.Figures.Leading); err != nil {
		return sale, err
	}
	if firstClose != nil {
		sale.Figures.FirstClose = domain.InstantOf(*firstClose)
	}
	err := json.Unmarshal(state, &sale.Sale)
	sale.Figures.Added = sale.Lots
	return sale, err
}

func (r *Reader) Sales(ctx context.Context, q SaleQuery) ([]ListedSale, error) {
	f := new(filter)
	if f.text("seller_id", `seller_id = ?`, q.SellerID); f.err != nil {
		return nil, f.err
	}
	if strings.TrimSpace(q.Search) != "" {
		f.add(`search @@ ?::text::tsquery`, allOf(searchTerms(q.Search)...))
	}
	if !q.Drafts {
		f.add(`published`)
	}
	if q.After != uuid.Nil {
		f.add(`id < ?`, q.After)
	}
	return askByIndex(ctx, r.pool, f, scanListedSale,
		withLots(f)+f.where()+` ORDER BY id DESC LIMIT `+f.arg(q.Limit))
}

// SaleLots returns what one sale's lots say of it, which is zero until the sale is in the tables.
func (r *Reader) SaleLots(ctx context.Context, id uuid.UUID) (view.SaleLots, error) {
	f := new(filter)
	found, err := askByIndex(ctx, r.pool, f, scanListedSale, withLots(f)+` WHERE id = `+f.arg(id))
	if len(found) == 0 {
		return view.SaleLots{}, err
	}
	return found[0].Figures, nil
}
