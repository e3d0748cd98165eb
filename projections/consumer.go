package projections

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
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
	fold   *outbox.Fold[stream]
	staged importSet
}

// A stream is an *auction or a *Sale: a state that is loaded from the tables, and not from the log.
type stream = outbox.State

func newProjector(logger *slog.Logger) *projector {
	source := outbox.Source[stream]{Needs: needsRows, Load: loadStreams, SetAside: loadSetAside}
	fold := outbox.NewFold(source, machine.Caches().Projector, logger.With("consumer", ConsumerName))
	return &projector{fold, importSet{}}
}

func (p *projector) handle(ctx context.Context, batch outbox.Batch) (err error) {
	if !batch.Continues {
		if p.staged, err = askSet(ctx, batch.Conn, scanImport, `TABLE staged_imports`); err != nil {
			return err
		}
	}
	c := newChanges()
	if c.faults, err = p.fold.Run(ctx, batch, c.add); err != nil {
		return err
	}
	for _, r := range batch.Records() {
		c.imports.noteFinished(r)
	}
	w := writer{Sender: bulk.On(ctx, batch.Conn)}
	c.write(w, p.staged)
	if p.staged.reveal(w.Sender, c.imports); w.Err != nil {
		return fmt.Errorf("write the projections: %w", w.Err)
	}
	return nil
}

// kindOf takes a damaged event for an auction's, which sets its stream aside whatever it is.
func kindOf(event domain.Event) domain.StreamKind {
	if eventlog.AttemptOf(event) == nil { // a bid is spared the look-up
		if kind := event.Type().Kind(); kind != nil {
			return kind.Stream
		}
	}
	return domain.AuctionStream
}

// needsRows passes over bidders' streams, since the event log keeps the table of blocks itself.
func needsRows(event domain.Event) bool { return kindOf(event) != domain.BidderStream }

// newStream returns the state of a record's stream before any event.
func newStream(r *eventlog.Record) stream {
	if kindOf(r.Event) == domain.SaleStream {
		return &Sale{ID: r.Stream}
	}
	return &auction{Auction: domain.Auction{ID: r.Stream}}
}

// loadStreams may return a state that is ahead of the batch, as after a rebuild.
func loadStreams(ctx context.Context, conn *pgx.Conn, firsts []*eventlog.Record) (map[uuid.UUID]stream, error) {
	streams := make(map[uuid.UUID]stream, len(firsts))
	ids := map[domain.StreamKind][][16]byte{}
	for _, r := range firsts {
		kind := kindOf(r.Event)
		streams[r.Stream], ids[kind] = newStream(r), append(ids[kind], r.Stream)
	}
	auctions, err := loadAuctions(ctx, conn, ids[domain.AuctionStream])
	if err != nil {
		return nil, err
	}
	for _, a := range auctions {
		streams[a.ID] = a
	}
	sales, err := loadSales(ctx, conn, ids[domain.SaleStream])
	for _, sale := range sales {
		streams[sale.ID] = sale
	}
	return streams, err
}
