package projections

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"outcry/domain"
	"outcry/internal/store/bulk"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// An auction is the state of one auction as the tables hold it. It lies in three rows, by
// how often each part changes, so that a bid rewrites a few numbers and no index.
type auction struct {
	domain.Auction
	VoidBidders []string `json:"void_bidders,omitempty"` // whose every bid is void
	Tally       tally    `json:"tally,omitzero"`
	held        heldBids
	refused     map[string]struct{} // bidders who are known to have their row for a refusal

	storedSequence int64
	storedTerms    *domain.Terms
	restated       bool    // its row in auctions is out of date
	counted        *result // its part in result_totals, if that may be out of date
	bytes          int     // of memory, when it was last weighed
}

func (a *auction) AsAuction() *domain.Auction { return &a.Auction }

// Apply passes over a record that the rows hold already. An error changes nothing.
func (a *auction) Apply(r *eventlog.Record) (news bool, _ error) {
	if r.Sequence <= a.Sequence || kindOf(r.Event) == domain.BidderStream {
		return false, nil
	}
	if err := a.admits(r); err != nil {
		return false, err
	}
	if eventlog.AttemptOf(r.Event) == nil {
		if a.restated = true; a.counted == nil {
			a.counted = new(a.result())
		}
	}
	a.noteVoids(r.Event)
	a.count(r)
	a.Evolve(r.Event, r.Time)
	return true, nil
}

var idColumn = bulk.UUID("id", func(a *auction) uuid.UUID { return a.ID })

var leadsTable = newTable("auction_leads", idColumn,
	bulk.Bigint("sequence", func(a *auction) int64 { return a.Sequence }),
	bulk.Bigint("price", func(a *auction) domain.Money { return a.Lead.Price }),
	bulk.Bigint("ceiling", func(a *auction) domain.Money { return a.Lead.Ceiling }),
	bulk.Bigint("bid_count", func(a *auction) int64 { return a.BidCount }),
	bulk.Bigint("held_minute", func(a *auction) domain.Instant { return a.held.minute }),
	bulk.Integer("held_bids", func(a *auction) int32 { return a.held.bids }),
	bulk.Integer("bidders", func(a *auction) int { return a.Bidders }),
	bulk.Integer("leader_alias", func(a *auction) int { return a.Lead.Alias }),
	bulk.Text("leader_id", func(a *auction) string { return a.Lead.BidderID }),
)

var termsTable = newTable("auction_terms", idColumn,
	bulk.Text("terms", func(a *auction) string { return encode(a.Terms) }),
	bulk.Parsed("search", "tsvector", func(a *auction) string { return searchDocument(a.Terms) }),
)

// rest is the state that neither of the tables above holds.
func (a *auction) rest() string {
	rest := *a
	rest.Sequence, rest.Lead, rest.BidCount, rest.Bidders, rest.Terms = 0, domain.Lead{}, 0, 0, nil
	return encode(&rest)
}

// inOrder sorts a batch's auctions by id, so that neighbours in an index and a page are written together.
func inOrder(auctions []*auction) []*auction {
	slices.SortFunc(auctions, func(a, b *auction) int { return domain.CompareIDs(a.ID, b.ID) })
	return auctions
}

func writeAuctions(s *bulk.Sender, auctions []*auction) {
	var created, moved, restated, amended []*auction
	for _, a := range auctions {
		if a.storedSequence == 0 {
			created = append(created, a)
			continue
		}
		if moved = append(moved, a); a.restated {
			restated = append(restated, a)
		}
		if a.Terms != a.storedTerms {
			amended = append(amended, a)
		}
	}
	auctionsTable.insert(s, created)
	auctionsTable.upsert(s, restated)
	leadsTable.insert(s, created)
	leadsTable.upsert(s, moved)
	termsTable.insert(s, created)
	termsTable.upsert(s, amended)
}

// written notes that the auction's rows are up to date.
func (a *auction) written() {
	a.storedSequence, a.storedTerms, a.restated, a.counted = a.Sequence, a.Terms, false, nil
}

func (a *auction) Shrink() (bytes int) {
	if a.bytes == 0 || a.restated {
		a.bytes = eventlog.AuctionBytes(&a.Auction) + 8*len(a.Voided)
	}
	return a.bytes + a.trimRefused()
}

// withState selects what scanAuction reads, for the rows of a query named a. The lateral
// joins leave the planner no choice but the primary keys.
const withState = `
	SELECT a.state, t.terms, l.sequence, l.price, l.ceiling, l.bid_count, l.bidders, l.leader_alias, l.leader_id,
		l.held_minute, l.held_bids FROM a,
	LATERAL (SELECT * FROM auction_leads WHERE id = a.id OFFSET 0) l,
	LATERAL (SELECT terms FROM auction_terms WHERE id = a.id OFFSET 0) t`

func scanAuction(row pgx.CollectableRow) (*auction, error) {
	var state, terms pgtype.DriverBytes // not copied, and so valid only until the next row
	var hot domain.Auction
	a, lead := new(auction), &hot.Lead
	err := row.Scan(&state, &terms, &hot.Sequence, &lead.Price, &lead.Ceiling, &hot.BidCount, &hot.Bidders, &lead.Alias,
		&lead.BidderID, &a.held.minute, &a.held.bids)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(state, a); err != nil {
		return nil, err
	}
	a.Sequence, a.Lead, a.BidCount, a.Bidders = hot.Sequence, hot.Lead, hot.BidCount, hot.Bidders
	a.Terms = new(domain.Terms)
	a.storedSequence, a.storedTerms = a.Sequence, a.Terms
	return a, json.Unmarshal(terms, a.Terms)
}

func loadAuctions(ctx context.Context, db outbox.Querier, ids [][16]byte) ([]*auction, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return ask(ctx, db, scanAuction, `WITH a AS (
		SELECT found.* FROM unnest($1::uuid[]) wanted,
		LATERAL (SELECT id, state FROM auctions WHERE id = wanted OFFSET 0) found)`+
		withState, ids)
}

// encode is for values that came from JSON events, and so go back to JSON.
func encode[T any](value *T) string {
	text, err := json.Marshal(value, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(text)
}
