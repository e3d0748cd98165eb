package projections

import (
	"context"
	"fmt"
	"iter"
	"log/slog"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/eventlog"
	"outcry/outbox"
)

// ConsumerName names the cursor that all the tables share.
const ConsumerName = "projections"

// NewConsumer returns the consumer that writes the tables.
func NewConsumer(logger *slog.Logger) outbox.Consumer {
	return outbox.Consumer{Name: ConsumerName, Handle: (&projector{logger: logger}).handle}
}

// A projector folds a batch in memory, and then writes each row that changed once.
type projector struct {
	logger   *slog.Logger
	known    *auctionCache
	setAside map[uuid.UUID]bool
}

// changes are what one batch does to the tables.
type changes struct {
	auctions map[uuid.UUID]*auction
	sales    map[uuid.UUID]*Sale
	bidders  []newBidder
	bids     map[bidTotal]int64
	faults   []*eventlog.Damaged
}

func (p *projector) handle(ctx context.Context, batch outbox.Batch) error {
	if !batch.Continues {
		setAside, err := loadSetAside(ctx, batch.Conn)
		if err != nil {
			return err
		}
		p.known, p.setAside = newAuctionCache(), setAside
	}
	c, err := p.gather(ctx, batch)
	if err != nil {
		return err
	}
	for r := range records(batch.Commits) {
		if p.setAside[r.Stream] {
			continue
		}
		if err := c.apply(r); err != nil {
			p.setAside[r.Stream] = true
			c.faults = append(c.faults, &eventlog.Damaged{Stream: r.Stream, Sequence: r.Sequence, Cause: err})
			p.logger.Error("a stream is set aside: lists and analytics lack its later events until it is mended and they are rebuilt",
				"stream", r.Stream, "sequence", r.Sequence, "error", err)
		}
	}
	if err := c.write(ctx, batch.Conn); err != nil {
		return fmt.Errorf("write the projections: %w", err)
	}
	for _, a := range c.auctions {
		p.known.keep(a)
	}
	p.known.trim()
	return nil
}

func records(commits []eventlog.Commit) iter.Seq[*eventlog.Record] {
	return func(yield func(*eventlog.Record) bool) {
		for _, commit := range commits {
			for i := range commit.Records {
				if !yield(&commit.Records[i]) {
					return
				}
			}
		}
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

// gather finds the state before the batch of each stream in it.
func (p *projector) gather(ctx context.Context, batch outbox.Batch) (*changes, error) {
	c := &changes{
		auctions: make(map[uuid.UUID]*auction, len(batch.Commits)), sales: map[uuid.UUID]*Sale{}, bids: map[bidTotal]int64{},
	}
	var coldAuctions, sales [][16]byte
	for r := range records(batch.Commits) {
		switch kind := kindOf(r.Event); {
		case kind == saleStream && c.sales[r.Stream] == nil:
			c.sales[r.Stream], sales = &Sale{ID: r.Stream}, append(sales, r.Stream)
		case kind == auctionStream && c.auctions[r.Stream] == nil:
			a, found := p.known.Peek(r.Stream)
			if !found {
				a, coldAuctions = &auction{Auction: domain.Auction{ID: r.Stream}}, append(coldAuctions, r.Stream)
			}
			c.auctions[r.Stream] = a
		}
	}
	storedAuctions, err := loadAuctions(ctx, batch.Conn, coldAuctions)
	if err != nil {
		return nil, err
	}
	for _, a := range storedAuctions {
		c.auctions[a.ID] = a
	}
	storedSales, err := loadSales(ctx, batch.Conn, sales)
	for _, sale := range storedSales {
		c.sales[sale.ID] = &sale
	}
	return c, err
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

// write sends everything in one round trip.
func (c *changes) write(ctx context.Context, conn *pgx.Conn) error {
	var batch pgx.Batch
	writeAuctions(&batch, inOrder(c.auctions))
	writeBidders(&batch, c.bidders)
	writeSales(&batch, c.sales)
	writeBidTotals(&batch, c.bids)
	setAsideTable.write(&batch, c.faults)
	emptied := writeResultTotals(&batch, c.auctions)
	if err := conn.SendBatch(ctx, &batch).Close(); err != nil {
		return err
	}
	return emptied.remove(ctx, conn)
}
