package projections

import (
	"context"
	"slices"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// An auction's bid history has no table. Its stream is that table already: it is in order
// under the primary key, and each bid's event holds the alias and the price that resulted.
// A copy would add a row and an index entry to the cost of every bid, and would lag.

// A BidQuery asks for a page of an auction's history.
type BidQuery struct {
	After    int64 // the last sequence of the page before, in either order
	Limit    int
	Newest   bool // the newest first
	Refusals bool // include refused bids, which only a key may see
}

// A BidKind says what a line of the history is.
type BidKind string

const (
	BidAccepted BidKind = "bid"
	BidRefused  BidKind = "refusal"
	BidsVoided  BidKind = "void" // earlier bids were voided
)

// A Bid is one line of an auction's history.
type Bid struct {
	Kind      BidKind
	Sequence  int64
	Time      domain.Instant
	Alias     int          // 0 for a refusal
	Price     domain.Money // right after it; 0 for none, and once it is taken back
	TakenBack bool         // by a later void, so its price is secret again
	Void      bool         // an accepted bid that has been voided since
	Voids     []int64      // the sequences of the bids that a void names

	BidderID string       // only for a key
	Amount   domain.Money // only for a key; of an accepted bid, once the bids have been opened
	Code     domain.Code  // of a refusal
}

// Bids returns a page of an auction's history, as far as the given state of it goes.
func (r *Reader) Bids(ctx context.Context, a *domain.Auction, q BidQuery) ([]Bid, error) {
	prices, err := PastPricesOf(ctx, r.log, a)
	if err != nil {
		return nil, err
	}
	return r.bids(ctx, a, q, prices)
}

func (r *Reader) bids(ctx context.Context, a *domain.Auction, q BidQuery, prices domain.PastPrices) ([]Bid, error) {
	page := eventlog.Page{Before: a.Sequence + 1, Limit: q.Limit, Newest: q.Newest, Except: allButStandingBids}
	if q.Refusals {
		page.Except = allButBids
	}
	if !q.Newest {
		page.After = max(q.After, 0)
	} else if q.After > 0 {
		page.Before = min(page.Before, q.After)
	}
	records, err := r.log.Read(ctx, a.ID, page)
	if err != nil {
		return nil, err
	}
	bids := make([]Bid, len(records))
	for i, record := range records {
		bids[i] = bidOf(record)
		bids[i].Void = a.IsVoid(record.Sequence)
		if placed, ok := record.Event.(*domain.BidPlaced); ok && a.BidsOpened() {
			bids[i].Amount = placed.Amount
		}
		if prices.TakenBack(record.Sequence, bids[i].Price) {
			bids[i].Price, bids[i].TakenBack = 0, true
		}
	}
	return bids, nil
}

func bidOf(r eventlog.Record) Bid {
	bid := Bid{Sequence: r.Sequence, Time: r.Time}
	if sent := eventlog.AttemptOf(r.Event); sent != nil {
		bid.BidderID, bid.Price = sent.BidderID, sent.Price
	}
	switch e := r.Event.(type) {
	case *domain.BidPlaced:
		bid.Kind, bid.Alias = BidAccepted, e.Alias
	case *domain.BidRejected:
		bid.Kind, bid.Code = BidRefused, e.Code
	case *domain.BidVoided:
		bid.Kind, bid.Alias, bid.BidderID = BidsVoided, e.Remaining.Alias, e.BidderID
		bid.Price, bid.Voids = e.Lead.Price, e.BidSequences
	}
	return bid
}

var (
	allButStandingBids = typesExcept(new(domain.BidPlaced), new(domain.BidVoided))
	allButBids         = typesExcept(new(domain.BidPlaced), new(domain.BidVoided), new(domain.BidRejected))
)

func typesExcept(events ...domain.Event) (types []domain.EventType) {
	for _, kind := range domain.Events {
		if !slices.ContainsFunc(events, func(e domain.Event) bool { return e.Type() == kind.Type }) {
			types = append(types, kind.Type)
		}
	}
	return types
}
