package projections

import (
	"context"
	"fmt"
	"iter"
	"log/slog"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/platform/lru"
	"outcry/internal/platform/machine"
	"outcry/internal/store/bulk"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// ConsumerName names the cursor that all the tables share.
const ConsumerName = "projections"

// NewConsumer returns the consumer that writes the tables.
func NewConsumer(logger *slog.Logger) outbox.Consumer {
	return outbox.Consumer{Name: ConsumerName, Handle: newProjector(logger).handle, Patient: true}
}

// A projector folds a batch in memory, and then writes each row that changed once.
type projector struct {
	logger   *slog.Logger
	known    *lru.Cache[uuid.UUID, *auction] // spares it from reading back what it has written
	setAside map[uuid.UUID]bool
	staged   importSet

	lastAuctions int // in the last batch, and so about as many in the next
}

func newProjector(logger *slog.Logger) *projector {
	known := lru.New[uuid.UUID, *auction](machine.Caches().Projector)
	return &projector{logger: logger, known: known, setAside: map[uuid.UUID]bool{}, staged: importSet{}}
}

func (p *projector) handle(ctx context.Context, batch outbox.Batch) (err error) {
	if !batch.Continues {
		p.known.Clear()
		if p.setAside, err = loadSetAside(ctx, batch.Conn); err != nil {
			return err
		}
		if p.staged, err = loadStaged(ctx, batch.Conn); err != nil {
			return err
		}
	}
	c, err := p.gather(ctx, batch)
	if err != nil {
		return err
	}
	for r := range records(batch.Commits) {
		p.fold(c, r)
	}
	w := writer{Sender: bulk.On(ctx, batch.Conn)}
	c.write(w, p.staged)
	if p.staged.reveal(w.Sender, c.imports); w.Err != nil {
		return fmt.Errorf("write the projections: %w", w.Err)
	}
	for id, a := range c.auctions {
		if a.Terms != nil {
			p.known.Put(id, a, a.written())
		}
	}
	p.known.Trim(nil)
	p.lastAuctions = len(c.auctions)
	return nil
}

// fold applies a record, or sets its stream aside.
func (p *projector) fold(c *changes, r *eventlog.Record) {
	if c.imports.noteFinished(r); p.setAside[r.Stream] {
		return
	}
	if err := c.apply(r); err != nil {
		p.setAside[r.Stream] = true
		c.faults = append(c.faults, &eventlog.Damaged{Stream: r.Stream, Sequence: r.Sequence, Cause: err})
		p.logger.Error("a stream is set aside: lists and analytics lack its later events until it is mended and they are rebuilt",
			"stream", r.Stream, "sequence", r.Sequence, "error", err)
	}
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

// gather finds the state before the batch of each stream in it.
func (p *projector) gather(ctx context.Context, batch outbox.Batch) (*changes, error) {
	c := newChanges(p.lastAuctions, 0)
	var coldAuctions, sales [][16]byte
	for r := range records(batch.Commits) {
		switch kind := kindOf(r.Event); {
		case kind == saleStream && c.sales[r.Stream] == nil:
			c.sales[r.Stream], sales = &Sale{ID: r.Stream}, append(sales, r.Stream)
		case kind == auctionStream && c.auctions[r.Stream] == nil:
			a, found := p.known.Get(r.Stream)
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
