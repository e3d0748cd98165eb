package projections

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/bulk"
	"outcry/internal/store/eventlog"
	"outcry/outbox"
)

// A stream with an event that cannot be applied is set aside: its rows stay as they were
// before that event, and every other stream goes on.
var setAsideTable = newTable("set_aside_streams",
	bulk.UUID("id", func(d *eventlog.Damaged) uuid.UUID { return d.Stream }),
	bulk.Bigint("sequence", func(d *eventlog.Damaged) int64 { return d.Sequence }),
	// The cause may quote damaged bytes, which PostgreSQL would not take as text.
	bulk.Text("reason", func(d *eventlog.Damaged) string { return strconv.Quote(d.Cause.Error()) }),
)

// follows says why a record cannot come after a given sequence of a given kind of stream.
func follows(r *eventlog.Record, kind domain.StreamKind, sequence int64, creates bool) error {
	switch err := r.Follows(sequence); {
	case err != nil:
		return err
	case kindOf(r.Event) != kind:
		return errors.New("it belongs in another kind of stream")
	case creates != (sequence == 0):
		return errors.New("a stream starts with its creation, once")
	}
	return nil
}

// admits also finds damage that decodes, and would then fail every batch.
func (a *auction) admits(r *eventlog.Record) error {
	_, creates := r.Event.(*domain.AuctionCreated)
	if err := follows(r, domain.AuctionStream, a.Sequence, creates); err != nil {
		return err
	}
	switch e := r.Event.(type) {
	case *domain.BidPlaced:
		return domain.ValidateID("bidder_id", e.BidderID)
	case *domain.BidRejected:
		return cmp.Or(domain.ValidateID("bidder_id", e.BidderID), domain.ValidateID("code", string(e.Code)))
	case *domain.OfferExtended:
		if a.Offer == nil {
			return errors.New("there is no offer to extend")
		}
	}
	return nil
}

// SetAside returns the streams that are set aside. There should be none.
func (r *Reader) SetAside(ctx context.Context) (map[uuid.UUID]bool, error) {
	return loadSetAside(ctx, r.pool)
}

func loadSetAside(ctx context.Context, db outbox.Querier) (map[uuid.UUID]bool, error) {
	return askSet(ctx, db, pgx.RowTo[uuid.UUID], `SELECT id FROM set_aside_streams`)
}

// unlessDamaged is for an answer about many streams, which one of them must not fail.
func unlessDamaged(err error) error {
	if _, damaged := errors.AsType[*eventlog.Damaged](err); damaged {
		return nil
	}
	return err
}
