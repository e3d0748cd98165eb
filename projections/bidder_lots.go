package projections

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/outbox"
)

// These questions are for answers that must be as current as the events, and cannot read every lot of a large sale.
// They wait for the tables to hold every commit so far, and name the few lots whose streams are worth reading.

const catchingUp = 5 * time.Second

// LotsOwedFor returns a sale, and those of its lots that a bidder has bought, is offered or is owed money back for.
func (r *Reader) LotsOwedFor(ctx context.Context, saleID uuid.UUID, bidderID string) (*Sale, []uuid.UUID, error) {
	lots, err := r.lotsOf(ctx, saleID, bidderID, `$2 IN (won_by, offered_to) OR jsonb_exists(state, 'refunds')`)
	if err != nil {
		return nil, nil, err
	}
	sales, err := loadSales(ctx, r.pool, [][16]byte{saleID})
	if len(sales) == 0 {
		return nil, nil, cmp.Or(err, domain.ErrNoSale)
	}
	return sales[0], lots, nil
}

// LotsAtStake returns the lots of a sale that can count against a bidder's spending limit.
func (r *Reader) LotsAtStake(ctx context.Context, saleID uuid.UUID, bidderID string) ([]uuid.UUID, error) {
	return r.lotsOf(ctx, saleID, bidderID, `won_by = $2 OR `+isOpen)
}

// lotsOf includes any lot that is set aside, whose rows may be wrong: reading it fails, and no sum comes out short.
func (r *Reader) lotsOf(ctx context.Context, saleID uuid.UUID, bidderID, condition string) ([]uuid.UUID, error) {
	if err := domain.ValidateID("bidder_id", bidderID); err != nil {
		return nil, err
	}
	commit, err := r.log.LastCommit(ctx)
	if err != nil {
		return nil, err
	}
	waiting, cancel := context.WithTimeout(ctx, catchingUp)
	defer cancel()
	if err := outbox.WaitFor(waiting, r.pool, ConsumerName, commit); err != nil {
		return nil, err
	}
	return ask(ctx, r.pool, pgx.RowTo[uuid.UUID], `
		SELECT id FROM auctions
		WHERE id IN (SELECT auction_id FROM auction_bidders WHERE bidder_id = $2) AND sale_id = $1 AND `+inASale+`
			AND (`+condition+` OR id IN (SELECT id FROM set_aside_streams))`, saleID, bidderID)
}
