package projections

import (
	"maps"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// changes are what one batch does to the tables.
type changes struct {
	auctions []*auction
	sales    map[uuid.UUID]*Sale
	bidders  []newBidder
	refused  []newBidder
	imports  importChanges
	bids     bidCounts
	faults   []*eventlog.Damaged
}

func newChanges() *changes {
	imports := importChanges{importSet{}, importSet{}}
	return &changes{sales: map[uuid.UUID]*Sale{}, bids: bidCounts{}, imports: imports}
}

// add takes in one step of the fold.
func (c *changes) add(step *outbox.Step[stream]) {
	if sale, ok := step.After.(*Sale); ok {
		c.sales[sale.ID] = sale
		return
	}
	a := step.After.(*auction)
	if step.Before.Sequence == a.storedSequence { // its first step in this batch
		c.auctions = append(c.auctions, a)
	}
	switch e := step.Record.Event.(type) {
	case *domain.BidPlaced:
		if e.Alias > step.Before.Bidders {
			c.bidders = append(c.bidders, newBidder{e.BidderID, a.ID, e.Alias})
		}
	case *domain.BidRejected:
		c.noteRefusal(a, e.BidderID)
	case *domain.ResultCorrected:
		if e.Asked.BuyerID != "" { // who may never have bid
			c.noteRefusal(a, e.Asked.BuyerID)
		}
	case *domain.AuctionCreated:
		if e.InSale() {
			c.imports.begun[a.lotImport()] = true
		}
	}
	c.countBids(&step.Before, step.Record, a)
}

// write sends the rows, and adds the imports that the batch leaves unfinished to those that are staged.
func (c *changes) write(w writer, staged importSet) {
	staged.stage(w.Sender, c.imports)
	auctions := inOrder(c.auctions)
	writeAuctions(w.Sender, auctions)
	biddersTable.insert(w.Sender, inIndexOrder(c.bidders))
	biddersTable.columns.Exec(w.Sender, insertRefused, inIndexOrder(c.refused))
	salesTable.add(w, slices.Collect(maps.Values(c.sales)))
	setAsideTable.insert(w.Sender, c.faults)
	writeBidTotals(w, c.bids)
	writeResultTotals(w, resultChanges(auctions, staged))
	for _, a := range auctions {
		a.written()
	}
}
