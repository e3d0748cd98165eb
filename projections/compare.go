package projections

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
)

// A MismatchError says that an auction's rows are not what its events give.
type MismatchError struct {
	Auction  uuid.UUID
	Sequence int64 // that the rows claim
	Problem  string
}

func (m *MismatchError) Error() string {
	return fmt.Sprintf("the projection of auction %s at event %d %s", m.Auction, m.Sequence, m.Problem)
}

// Compare checks an auction's rows against a replayed state. A difference is a *MismatchError.
// Rows that are behind or ahead of that state are checked against the log at their
// own sequence, so it can run while bidding goes on and while no node is running.
func (r *Reader) Compare(ctx context.Context, replayed *domain.State) error {
	options := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return pgx.BeginTxFunc(ctx, r.pool, options, func(tx pgx.Tx) error {
		// Locking comes before the snapshot, so that no rebuild's swap falls between the two.
		if _, err := tx.Exec(ctx, `LOCK auctions IN ACCESS SHARE MODE`); err != nil {
			return err
		}
		found, err := loadAuctions(ctx, tx, [][16]byte{replayed.ID})
		if err != nil {
			return err
		}
		stored := &auction{Auction: domain.Auction{ID: replayed.ID}}
		if len(found) > 0 {
			stored = found[0]
		}
		problem, err := r.difference(ctx, tx, stored, replayed)
		if err == nil && problem != "" {
			return &MismatchError{replayed.ID, stored.Sequence, problem}
		}
		return err
	})
}

func (r *Reader) difference(ctx context.Context, tx pgx.Tx, stored *auction, replayed *domain.State) (string, error) {
	if stored.Sequence < replayed.Sequence {
		if problem, err := missedEvents(ctx, tx, stored); err != nil || problem != "" || stored.Sequence == 0 {
			return problem, err
		}
	}
	if stored.Sequence != replayed.Sequence {
		stream, err := r.log.LoadAt(ctx, replayed.ID, stored.Sequence)
		if err != nil {
			return "", err
		}
		replayed = stream.Auction
	}
	if replayed == nil || encode(&stored.Auction) != encode(&replayed.Auction) {
		return "differs from the replay", nil
	}
	return otherRowsDiffer(ctx, tx, stored, replayed.Ledger)
}

// missedEvents tells rows that only lag from rows that the cursor has left behind.
func missedEvents(ctx context.Context, tx pgx.Tx, stored *auction) (string, error) {
	var setAside, pending, more bool
	err := tx.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM set_aside_streams WHERE id = $1),
			EXISTS (SELECT FROM outbox WHERE $1 = ANY (streams) AND first_sequence[array_position(streams, $1)] = $2
				AND number > (SELECT coalesce(max(position), 0) FROM outbox_cursors WHERE consumer = $3)),
			EXISTS (SELECT FROM events WHERE stream = $1 AND sequence = $2)`,
		pgx.QueryExecModeCacheDescribe, stored.ID, stored.Sequence+1, ConsumerName).Scan(&setAside, &pending, &more)
	switch {
	case setAside:
		return "is set aside", err
	case more && !pending:
		return "lacks the events that follow", err
	}
	return "", err
}

// otherRowsDiffer checks the columns that lists filter by, and the bidders' rows.
func otherRowsDiffer(ctx context.Context, tx pgx.Tx, stored *auction, ledger domain.Ledger) (problem string, _ error) {
	var batch pgx.Batch
	expect := func(name, sql string, args []any) {
		batch.Queue(`SELECT EXISTS (`+sql+`)`, args...).QueryRow(func(row pgx.Row) error {
			var lacking bool
			err := row.Scan(&lacking)
			if lacking {
				problem = "has a wrong or missing row in " + name
			}
			return err
		})
	}
	for _, t := range []table[*auction]{auctionsTable, termsTable} {
		expect(t.name, t.columns.rows()+` EXCEPT SELECT `+t.columns.list("%s")+` FROM `+t.name+` WHERE id = ($1::uuid[])[1]`,
			t.columns.arrays([]*auction{stored}))
	}
	bidders := make([]newBidder, 0, len(ledger))
	for bidderID, entry := range ledger {
		bidders = append(bidders, newBidder{bidderID, stored.ID, entry.Alias})
	}
	expect("auction_bidders", `SELECT FROM (`+bidderColumns.rows()+`) wanted WHERE ARRAY[alias] <>
		ARRAY(SELECT alias FROM auction_bidders WHERE bidder_id = wanted.bidder_id AND auction_id = wanted.auction_id)`,
		bidderColumns.arrays(bidders))
	err := tx.SendBatch(ctx, &batch).Close()
	return problem, err
}
