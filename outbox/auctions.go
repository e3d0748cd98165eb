package outbox

import (
	"cmp"
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// An Auction is the State of a consumer that keeps no table of auctions, and so loads them from the event log.
type Auction struct {
	stream *eventlog.Stream
	ledger Ledger
}

// Ledger says whether a consumer reads the ledger of bidders. Without it, an auction takes the
// same memory however many bid on it.
type Ledger bool

const WithLedger, WithoutLedger Ledger = true, false

// Auctions is the Source of auctions from a log. An auction is loaded only for an event that the consumer wants.
func Auctions(log *eventlog.Log, ledger Ledger, wants func(domain.Event) bool) Source[*Auction] {
	needs := func(event domain.Event) bool {
		kind := event.Type().Kind() // nil for a damaged event, which must be reported
		return kind == nil || kind.Stream == domain.AuctionStream && wants(event)
	}
	load := func(ctx context.Context, _ *pgx.Conn, firsts []*eventlog.Record) (map[uuid.UUID]*Auction, error) {
		auctions := make(map[uuid.UUID]*Auction, len(firsts))
		var ids []uuid.UUID
		var sequences []int32
		for _, r := range firsts {
			auctions[r.Stream] = &Auction{stream: &eventlog.Stream{ID: r.Stream}, ledger: ledger}
			if r.Sequence > 1 {
				ids, sequences = append(ids, r.Stream), append(sequences, int32(r.Sequence-1))
			}
		}
		if len(ids) == 0 {
			return auctions, nil
		}
		streams, err := log.LoadEachAt(ctx, ids, sequences)
		for _, stream := range streams {
			auctions[stream.ID].stream = stream
			if stream.Auction != nil {
				for bidderID := range stream.Auction.Ledger {
					stream.Err = cmp.Or(stream.Err, storable(bidderID))
				}
			}
		}
		return auctions, err
	}
	return Source[*Auction]{Needs: needs, Load: load}
}

// storable finds damage that decodes, and would then fail every batch that stores or sends the id.
func storable(bidderID string) error { return domain.ValidateID("bidder_id", bidderID) }

// State returns the auction with its ledger, which is whole only WithLedger.
func (a *Auction) State() *domain.State { return a.stream.Auction }

func (a *Auction) Apply(r *eventlog.Record) (news bool, err error) {
	err = a.stream.Err
	if bid, placed := r.Event.(*domain.BidPlaced); placed && err == nil {
		err = storable(bid.BidderID)
	}
	if err == nil {
		err = a.stream.Apply(*r)
	}
	return a.State() != nil, err
}

func (a *Auction) AsAuction() *domain.Auction {
	if a.State() == nil {
		return nil
	}
	return &a.State().Auction
}

func (a *Auction) Shrink() int {
	if a.ledger == WithoutLedger && a.State() != nil {
		a.State().Ledger = domain.Ledger{}
	}
	return a.stream.Bytes()
}
