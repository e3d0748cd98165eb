package audit

import (
	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A tally keeps what a void's recount needs of a history, in 24 bytes a bid, so that an
// export can be checked in one pass without holding its events.
type tally struct {
	bids    []talliedBid
	bidders []string          // by alias, from 1
	terms   []eventlog.Record // the events that set the terms or the reserve
}

type talliedBid struct {
	sequence, alias   int32
	amount, maxAmount domain.Money
}

func (t *tally) add(r eventlog.Record) {
	switch e := r.Event.(type) {
	case *domain.BidPlaced:
		t.bids = append(t.bids, talliedBid{int32(r.Sequence), int32(e.Alias), e.Amount, e.MaxAmount})
		if e.Alias > len(t.bidders) {
			t.bidders = append(t.bidders, e.BidderID)
		}
	case *domain.AuctionCreated, *domain.AuctionAmended, *domain.ReserveLowered:
		t.terms = append(t.terms, r)
	}
}

func (t *tally) recount(a *domain.Auction, void domain.Void) *domain.Recount {
	recount, terms := domain.NewRecount(a, void), t.terms
	var placed domain.BidPlaced
	for _, bid := range t.bids {
		for ; len(terms) > 0 && terms[0].Sequence < int64(bid.sequence); terms = terms[1:] {
			recount.Add(terms[0].Event)
		}
		placed.Bid = domain.Bid{BidderID: t.bidders[bid.alias-1], Amount: bid.amount, MaxAmount: bid.maxAmount}
		placed.Alias, recount.Sequence = int(bid.alias), int64(bid.sequence)-1
		recount.Add(&placed)
	}
	recount.Sequence = a.Sequence
	return recount
}
