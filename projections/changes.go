package projections

import (
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/eventlog"
)

// changes are what one batch does to the tables.
type changes struct {
	auctions map[uuid.UUID]*auction
	sales    map[uuid.UUID]*Sale
	bidders  []newBidder
	bids     bidCounts
	faults   []*eventlog.Damaged
}

func newChanges(auctions, counts int) *changes {
	return &changes{auctions: make(map[uuid.UUID]*auction, auctions), sales: map[uuid.UUID]*Sale{}, bids: make(bidCounts, counts)}
}

type streamKind int

const (
	auctionStream streamKind = iota
	saleStream
	bidderStream
)

// kindOf takes a damaged event for an auction's, which sets its stream aside whatever it is.
func kindOf(event domain.Event) streamKind {
	switch event.(type) {
	case *domain.SaleCreated, *domain.SaleAmended, *domain.LotsChanged, *domain.SalePublished, *domain.BidderApproved, *domain.ApprovalRevoked:
		return saleStream
	case *domain.BidderBlocked, *domain.BidderUnblocked:
		return bidderStream
	}
	return auctionStream
}

// apply folds in one record, unless it has been already. An error changes nothing.
func (c *changes) apply(r *eventlog.Record) error {
	switch kindOf(r.Event) {
	case saleStream:
		if sale := c.sales[r.Stream]; r.Sequence > sale.Sequence {
			return sale.apply(r)
		}
	case auctionStream:
		if a := c.auctions[r.Stream]; r.Sequence > a.Sequence {
			return c.applyToAuction(a, r)
		}
	case bidderStream: // the event log keeps the table of blocks itself
	}
	return nil
}

func (c *changes) applyToAuction(a *auction, r *eventlog.Record) error {
	if err := a.admits(r); err != nil {
		return err
	}
	if bid, ok := r.Event.(*domain.BidPlaced); ok && bid.Alias > a.Bidders {
		c.bidders = append(c.bidders, newBidder{bid.BidderID, a.ID, bid.Alias})
	}
	c.countBids(a, r)
	a.apply(r)
	return nil
}

func (c *changes) write(w writer) error {
	auctions := inOrder(c.auctions)
	writeAuctions(w.Sender, auctions)
	writeBidders(w.Sender, c.bidders)
	writeSales(w.Sender, c.sales)
	setAsideTable.insert(w.Sender, c.faults)
	writeBidTotals(w, c.bids)
	writeResultTotals(w, resultChanges(auctions))
	return w.Err
}
