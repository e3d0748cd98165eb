package projections

import (
	"bytes"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/eventlog"
	"outcry/outbox"
)

// An auction is the state of one auction as the tables hold it. It lies in three rows, by
// how often each part changes, so that a bid rewrites a few numbers and no index.
type auction struct {
	domain.Auction
	VoidBidders []string `json:"void_bidders,omitempty"` // whose every bid is void
	Tally       tally    `json:"tally,omitzero"`
	held        heldBids

	storedSequence int64
	storedTerms    *domain.Terms
	restated       bool    // its row in auctions is out of date
	counted        *result // its part in result_totals, if that may be out of date
	bytes          int     // that the cache has allowed for it
}

func (a *auction) apply(r *eventlog.Record) {
	if eventlog.AttemptOf(r.Event) == nil {
		if a.restated = true; a.counted == nil {
			a.counted = new(a.result())
		}
	}
	a.noteVoids(r.Event)
	a.count(r)
	a.Evolve(r.Event, r.Time)
}

var idColumn = col("id", "uuid", func(a *auction) [16]byte { return a.ID })

var leadsTable = newTable("auction_leads", 1, idColumn,
	col("sequence", "bigint", func(a *auction) int64 { return a.Sequence }),
	col("price", "bigint", func(a *auction) int64 { return int64(a.Lead.Price) }),
	col("ceiling", "bigint", func(a *auction) int64 { return int64(a.Lead.Ceiling) }),
	col("bid_count", "bigint", func(a *auction) int64 { return a.BidCount }),
	col("held_minute", "bigint", func(a *auction) int64 { return int64(a.held.minute) }),
	col("held_bids", "integer", func(a *auction) int32 { return a.held.bids }),
	col("bidders", "integer", func(a *auction) int32 { return int32(a.Bidders) }),
	col("leader_alias", "integer", func(a *auction) int32 { return int32(a.Lead.Alias) }),
	col("leader_id", "text", func(a *auction) string { return a.Lead.BidderID }),
)

var termsTable = newTable("auction_terms", 1, idColumn,
	col("terms", "text", func(a *auction) string { return encode(a.Terms) }),
	col("search", "tsvector", func(a *auction) string { return searchDocument(a.Terms) }),
)

// rest is the state that neither of the tables above holds.
func (a *auction) rest() string {
	rest := *a
	rest.Sequence, rest.Lead, rest.BidCount, rest.Bidders, rest.Terms = 0, domain.Lead{}, 0, 0, nil
	return encode(&rest)
}

// inOrder sorts a batch's auctions by id, so that neighbours in an index and a page are written together.
func inOrder(auctions map[uuid.UUID]*auction) []*auction {
	sorted := slices.AppendSeq(make([]*auction, 0, len(auctions)), maps.Values(auctions))
	slices.SortFunc(sorted, func(a, b *auction) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	return sorted
}

func writeAuctions(batch *pgx.Batch, auctions []*auction) {
	leads := make([]*auction, 0, len(auctions))
	var restated, amended []*auction
	for _, a := range auctions {
		if a.Sequence != a.storedSequence {
			leads = append(leads, a)
		}
		if a.restated {
			restated = append(restated, a)
		}
		if a.Terms != a.storedTerms {
			amended = append(amended, a)
		}
	}
	leadsTable.write(batch, leads)
	auctionsTable.write(batch, restated)
	termsTable.write(batch, amended)
}

// withState selects what scanAuction reads, for the rows of a query named a. The lateral
// joins leave the planner no choice but the primary keys.
const withState = `
	SELECT a.state, t.terms, l.sequence, l.price, l.ceiling, l.bid_count, l.bidders, l.leader_alias, l.leader_id,
		l.held_minute, l.held_bids FROM a,
	LATERAL (SELECT * FROM auction_leads WHERE id = a.id OFFSET 0) l,
	LATERAL (SELECT terms FROM auction_terms WHERE id = a.id OFFSET 0) t`

func scanAuction(row pgx.CollectableRow) (*auction, error) {
	var state, terms []byte
	var hot domain.Auction
	a, lead := new(auction), &hot.Lead
	err := row.Scan(&state, &terms, &hot.Sequence, &lead.Price, &lead.Ceiling, &hot.BidCount, &hot.Bidders, &lead.Alias, &lead.BidderID,
		&a.held.minute, &a.held.bids)
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(state, a); err != nil {
		return nil, err
	}
	a.Sequence, a.Lead, a.BidCount, a.Bidders, a.Terms = hot.Sequence, hot.Lead, hot.BidCount, hot.Bidders, new(domain.Terms)
	a.storedSequence, a.storedTerms = a.Sequence, a.Terms
	return a, json.Unmarshal(terms, a.Terms)
}

func loadAuctions(ctx context.Context, db outbox.Querier, ids [][16]byte) ([]*auction, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return ask(ctx, db, scanAuction, `WITH a AS (
		SELECT found.* FROM unnest($1::uuid[]) wanted, LATERAL (SELECT id, state FROM auctions WHERE id = wanted OFFSET 0) found)`+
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

// An auctionCache spares the projector from reading back what it has written.
type auctionCache struct {
	*simplelru.LRU[uuid.UUID, *auction]
	bytes int
}

const auctionCacheBytes = 40 << 20

func newAuctionCache() *auctionCache {
	lru, _ := simplelru.NewLRU[uuid.UUID, *auction](math.MaxInt, nil) // it fails only for a size under 1
	return &auctionCache{LRU: lru}
}

// keep takes an auction whose rows have just been written.
func (c *auctionCache) keep(a *auction) {
	if a.Terms == nil {
		return
	}
	if a.bytes == 0 || a.restated {
		size := (&eventlog.Stream{Auction: &domain.State{Auction: a.Auction}}).Bytes() + 8*len(a.Voided)
		c.bytes, a.bytes = c.bytes+size-a.bytes, size
	}
	a.storedSequence, a.storedTerms, a.restated, a.counted = a.Sequence, a.Terms, false, nil
	c.Add(a.ID, a)
}

// trim evicts what does not fit.
func (c *auctionCache) trim() {
	for c.bytes > auctionCacheBytes {
		_, oldest, _ := c.RemoveOldest()
		c.bytes -= oldest.bytes
	}
}
