package projections

import (
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// changes are what one batch does to the tables.
type changes struct {
	auctions map[uuid.UUID]*auction
	sales    map[uuid.UUID]*Sale
	bidders  []newBidder
	refused  []newBidder
	imports  importChanges
	bids     bidCounts
	faults   []*eventlog.Damaged
}

func newChanges(auctions, counts int) *changes {
	return &changes{
		auctions: make(map[uuid.UUID]*auction, auctions), sales: map[uuid.UUID]*Sale{}, bids: make(bidCounts, counts),
		imports: importChanges{importSet{}, importSet{}},
	}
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
	switch e := r.Event.(type) {
	case *domain.BidPlaced:
		if e.Alias > a.Bidders {
			c.bidders = append(c.bidders, newBidder{e.BidderID, a.ID, e.Alias})
		}
	case *domain.BidRejected:
		c.noteRefusal(a, e.BidderID)
	case *domain.AuctionCreated:
		if e.InSale() {
			c.imports.begun[lotImport{e.Lot.SaleID, r.Time}] = true
		}
	}
	c.countBids(a, r)
	a.apply(r)
	return nil
}

// write sends the rows, and adds the imports that the batch leaves unfinished to those that are staged.
func (c *changes) write(w writer, staged importSet) {
	staged.stage(w.Sender, c.imports)
	auctions := inOrder(c.auctions)
	writeAuctions(w.Sender, auctions)
	biddersTable.insert(w.Sender, inIndexOrder(c.bidders))
	writeRefused(w.Sender, c.refused)
	writeSales(w.Sender, c.sales)
	setAsideTable.insert(w.Sender, c.faults)
	writeBidTotals(w, c.bids)
	writeResultTotals(w, resultChanges(auctions, staged))
}
