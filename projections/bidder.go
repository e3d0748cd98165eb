package projections

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/bulk"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
)

// A newBidder is a bidder's first accepted bid on an auction. Their standing is not stored
// with it, or every bid would rewrite two such rows: it follows from the auction's rows.
type newBidder struct {
	bidderID string
	auction  uuid.UUID
	alias    int
}

var biddersTable = newTable("auction_bidders",
	bulk.Text("bidder_id", func(b newBidder) string { return b.bidderID }),
	bulk.UUID("auction_id", func(b newBidder) uuid.UUID { return b.auction }),
	bulk.Integer("alias", func(b newBidder) int { return b.alias }),
)

func inIndexOrder(bidders []newBidder) []newBidder {
	slices.SortFunc(bidders, func(a, b newBidder) int { return strings.Compare(a.bidderID, b.bidderID) })
	return bidders
}

func (a *auction) noteVoids(event domain.Event) {
	switch e := event.(type) {
	case *domain.BidVoided:
		if e.Remaining.Ceiling == 0 {
			a.VoidBidders = append(a.VoidBidders, e.BidderID)
		}
	case *domain.BidPlaced:
		if i := slices.Index(a.VoidBidders, e.BidderID); i >= 0 {
			a.VoidBidders, a.restated = slices.Delete(a.VoidBidders, i, i+1), true
		}
	}
}

// whoHas returns the bidder who has won, or has been offered the lot, or "".
func (a *auction) whoHas(standing view.Standing) string {
	bidderID, _ := a.Buyer()
	if standing == view.Offered && a.Offer != nil {
		bidderID = a.Offer.BidderID
	}
	if view.StandingOf(&a.Auction, bidderID, domain.Bidder{Ceiling: 1}) != standing {
		return ""
	}
	return bidderID
}

// A Bidder is what holds for a bidder across auctions.
type Bidder struct {
	Strikes int
	Blocked bool
}

// Bidder returns a bidder's record, which is zero for one that has never been seen.
func (r *Reader) Bidder(ctx context.Context, bidderID string) (Bidder, error) {
	if err := domain.ValidateID("bidder_id", bidderID); err != nil {
		return Bidder{}, err
	}
	found, err := ask(ctx, r.pool, pgx.RowToStructByPos[Bidder], `
		SELECT (SELECT count(*) FROM auctions WHERE struck_id = $1 AND struck_id <> ''),
			EXISTS (SELECT FROM blocks WHERE bidder_id = $1 AND blocked)`, bidderID)
	if err != nil {
		return Bidder{}, err
	}
	return found[0], nil
}

// A BidderQuery asks for a page of the auctions on which a bidder has a bid, accepted or refused, or that a
// correction has offered to them.
type BidderQuery struct {
	BidderID string
	Standing view.Standing // empty for any
	Status   domain.Status // AnyOpen, the next to close first; or AnyEnded or empty, the newest first
	After    Position
	Limit    int
}

// A Standing is an auction with one bidder's entry in its ledger.
type Standing struct {
	Auction domain.Auction
	Bidder  domain.Bidder
}

const (
	isOpen   = `status IN ('scheduled', 'live', 'paused')`
	hasNoBid = `(alias = 0 OR coalesce(jsonb_exists(state -> 'void_bidders', bidder_id), false))` // that stands
	leader   = `(SELECT leader_id FROM auction_leads l WHERE l.id = found.id)`

	// The row for a refusal stands in only where the bidder has none for an accepted bid.
	bidderAuctions = `(
		SELECT * FROM auction_bidders own WHERE alias > 0 OR (
			SELECT alias FROM auction_bidders
			WHERE bidder_id = own.bidder_id AND auction_id = own.auction_id AND alias > 0
		) IS NULL
	) b, LATERAL (SELECT * FROM auctions WHERE id = b.auction_id OFFSET 0) found`
)

var standings = map[view.Standing]string{
	view.NoBid:   hasNoBid + ` AND bidder_id NOT IN (offered_to, won_by)`,
	view.Placed:  isOpen + ` AND NOT ` + hasNoBid + ` AND ` + leader + ` = ''`,
	view.Leading: isOpen + ` AND ` + leader + ` = bidder_id`,
	view.Outbid:  isOpen + ` AND NOT ` + hasNoBid + ` AND ` + leader + ` NOT IN ('', bidder_id)`,
	view.Offered: `offered_to = bidder_id`,
	view.Won:     `won_by = bidder_id`,
	view.Lost:    `NOT ` + isOpen + ` AND NOT ` + hasNoBid + ` AND bidder_id NOT IN (offered_to, won_by)`,
}

func (r *Reader) BidderAuctions(ctx context.Context, q BidderQuery) ([]Standing, error) {
	f := &filter{err: domain.ValidateID("bidder_id", q.BidderID)}
	f.add(`bidder_id = ?`, q.BidderID)
	f.err = cmp.Or(f.err, domain.ValidateText("cursor", q.After.Lot, domain.MaxLabelLength))
	order, indexOrder := ByNewest, ` ORDER BY auction_id DESC`
	if q.Status == AnyEnded {
		f.add(`NOT ` + isOpen)
	}
	switch {
	case q.Status == AnyOpen:
		order, indexOrder = ByEnding, ` ORDER BY ends_at, lot_order, id`
		f.add(isOpen)
		order.start(f, q.After.place())
	case q.After.ID != uuid.Nil:
		f.add(`auction_id < ?`, q.After.ID)
	}
	if condition, known := standings[q.Standing]; known {
		f.add(condition)
	} else if q.Standing != "" {
		f.err = &domain.Invalid{
			Field: "standing", Message: "must be none, placed, leading, outbid, offered, won or lost",
		}
	}
	found, err := askWith(ctx, r, f, scanAuction, `WITH a AS (SELECT `+listColumns+` FROM `+bidderAuctions+f.where()+
		indexOrder+` LIMIT `+f.arg(q.Limit)+`)`+withState+order.orderBy())
	if err != nil {
		return nil, err
	}
	page := make([]Standing, len(found))
	for i, a := range found {
		page[i].Auction = a.Auction
		if page[i].Bidder, err = r.entry(ctx, &a.Auction, q.BidderID); err != nil {
			return nil, err
		}
	}
	return page, nil
}

// Entries returns a bidder's entries in the ledgers of a page's auctions, for those that accepted a bid of theirs.
func (r *Reader) Entries(ctx context.Context, bidderID string, page []Listed) (map[uuid.UUID]domain.Bidder, error) {
	auctions := map[[16]byte]*domain.Auction{}
	for i := range page {
		auctions[page[i].ID] = &page[i].Auction
	}
	theirs, err := ask(ctx, r.pool, pgx.RowTo[[16]byte],
		`SELECT auction_id FROM auction_bidders WHERE bidder_id = $1 AND auction_id = ANY ($2) AND alias > 0`,
		bidderID, slices.Collect(maps.Keys(auctions)))
	entries := map[uuid.UUID]domain.Bidder{}
	for _, id := range theirs {
		if entries[id], err = r.entry(ctx, auctions[id], bidderID); err != nil {
			break
		}
	}
	return entries, err
}

// entry works a bidder's ceiling out from their own bids, which the log finds by index.
func (r *Reader) entry(ctx context.Context, a *domain.Auction, bidderID string) (entry domain.Bidder, _ error) {
	page := eventlog.Page{Before: a.Sequence + 1, Except: []domain.EventType{"BidRejected"}}
	err := r.log.EachBidOf(ctx, a.ID, bidderID, page, func(record eventlog.Record) {
		bid, accepted := record.Event.(*domain.BidPlaced)
		if !accepted {
			return
		}
		entry = a.EntryAfter(entry, bid, record.Sequence)
	})
	return entry, unlessDamaged(err)
}

// AuctionsOfSince returns, by id, the auctions that a bidder has tried to bid on and that had not ended before an
// instant. It first waits for the tables to reach a commit, so it misses no bid made up to then.
func (r *Reader) AuctionsOfSince(
	ctx context.Context, bidderID string, commit int64, since domain.Instant,
) ([]uuid.UUID, error) {
	if err := r.Await(ctx, commit); err != nil {
		return nil, err
	}
	return ask(ctx, r.pool, pgx.RowTo[uuid.UUID],
		`SELECT id FROM `+bidderAuctions+` WHERE bidder_id = $1 AND (`+isOpen+` OR ended_at >= $2) ORDER BY auction_id`,
		bidderID, since.Time())
}
