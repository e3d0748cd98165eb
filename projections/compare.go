package projections

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/store/bulk"
	"outcry/internal/store/eventlog"
)

// A Mismatch says that an auction's rows are not what its events give.
type Mismatch struct {
	Auction  uuid.UUID
	Sequence int64 // that the rows claim
	Problem  string
}

func (m Mismatch) String() string {
	return fmt.Sprintf("the projection of auction %s at event %d %s", m.Auction, m.Sequence, m.Problem)
}

// A comparison is of some auctions, in one snapshot of the tables.
type comparison struct {
	*bulk.Sender
	stored   map[uuid.UUID]*auction
	problems map[uuid.UUID]string // the first of each auction
}

// Compare checks auctions' rows against replayed states, in a few queries for all of them.
// Rows that are behind or ahead of a state are checked against the log at their own
// sequence, so it can run while bidding goes on and while no node is running.
func (r *Reader) Compare(ctx context.Context, replayed ...*domain.State) (mismatches []Mismatch, _ error) {
	err := pgx.BeginTxFunc(ctx, r.pool, oneSnapshot, func(tx pgx.Tx) error {
		c, err := startComparison(ctx, tx, replayed)
		if err != nil {
			return err
		}
		c.findMissedEvents(replayed)
		states, err := c.asStored(ctx, r.log, replayed)
		if err != nil {
			return err
		}
		c.compareRows(states)
		for _, state := range replayed {
			if problem := c.problems[state.ID]; problem != "" {
				mismatches = append(mismatches, Mismatch{state.ID, c.stored[state.ID].Sequence, problem})
			}
		}
		return c.Err
	})
	return mismatches, err
}

func startComparison(ctx context.Context, tx pgx.Tx, replayed []*domain.State) (*comparison, error) {
	// Locking comes before the snapshot, so that no rebuild's swap falls between the two.
	if _, err := tx.Exec(ctx, `LOCK auctions IN ACCESS SHARE MODE`); err != nil {
		return nil, err
	}
	c := &comparison{bulk.On(ctx, tx.Conn()), map[uuid.UUID]*auction{}, map[uuid.UUID]string{}}
	ids := make([][16]byte, len(replayed))
	for i, state := range replayed {
		ids[i], c.stored[state.ID] = state.ID, &auction{Auction: domain.Auction{ID: state.ID}}
	}
	found, err := loadAuctions(ctx, tx, ids)
	for _, a := range found {
		c.stored[a.ID] = a
	}
	return c, err
}

// note gives a problem to the auctions that a query of some rows finds.
func note[Row any](c *comparison, problem string, columns bulk.Columns[Row], rows []Row, sql string) {
	for _, id := range bulk.Query(c.Sender, columns, sql, rows, pgx.RowTo[uuid.UUID]) {
		c.problems[id] = cmp.Or(c.problems[id], problem)
	}
}

// findMissedEvents tells rows that only lag from rows that the cursor has left behind.
func (c *comparison) findMissedEvents(replayed []*domain.State) {
	var behind []*auction
	for _, state := range replayed {
		if a := c.stored[state.ID]; a.Sequence < state.Sequence {
			behind = append(behind, a)
		}
	}
	next := bulk.Columns[*auction]{idColumn, bulk.Integer("sequence", func(a *auction) int64 { return a.Sequence + 1 })}
	note(c, "is set aside", next, behind, `SELECT id FROM (`+next.Rows()+`) next JOIN set_aside_streams USING (id)`)
	note(c, "lacks the events that follow", next, behind, `
		WITH next AS (`+next.Rows()+`)
		SELECT id FROM next WHERE (SELECT true FROM events e WHERE e.stream = next.id AND e.sequence = next.sequence)
		EXCEPT
		SELECT id FROM outbox, unnest(streams, first_sequence) pending (id, sequence) JOIN next USING (id, sequence)
		WHERE number > (SELECT coalesce(max(position), 0) FROM outbox_cursors WHERE consumer = '`+ConsumerName+`')`)
}

type statesByID map[uuid.UUID]*domain.State

// asStored returns the state of each auction that has rows, at the sequence of those rows.
func (c *comparison) asStored(ctx context.Context, log *eventlog.Log, replayed []*domain.State) (statesByID, error) {
	states := statesByID{}
	var others []uuid.UUID
	var sequences []int32
	for _, state := range replayed {
		switch sequence := c.stored[state.ID].Sequence; {
		case sequence == state.Sequence:
			states[state.ID] = state
		case sequence > 0 && c.problems[state.ID] == "":
			others, sequences = append(others, state.ID), append(sequences, int32(sequence))
		}
	}
	loaded, err := log.LoadEachAt(ctx, others, sequences)
	for _, stream := range loaded {
		if stream.Err != nil {
			return nil, stream.Err
		}
		states[stream.ID] = stream.Auction
	}
	return states, err
}

// compareRows checks the state, the columns that lists filter by, and the bidders' rows.
func (c *comparison) compareRows(states statesByID) {
	var bidders []newBidder
	var equal []*auction
	for id, state := range states {
		if state == nil || encode(&c.stored[id].Auction) != encode(&state.Auction) {
			c.problems[id] = cmp.Or(c.problems[id], "differs from the replay")
			continue
		}
		equal = append(equal, c.stored[id])
		for bidderID, entry := range state.Ledger {
			bidders = append(bidders, newBidder{bidderID, id, entry.Alias})
		}
	}
	const wrongRow = "has a wrong or missing row in "
	for _, t := range []table[*auction]{auctionsTable, termsTable} {
		same := `(` + t.columns.List("t.%s") + `) = (` + t.columns.List("wanted.%s") + `)`
		note(c, wrongRow+t.name, t.columns, inOrder(equal), `SELECT id FROM (`+t.columns.Rows()+`) wanted
			WHERE (SELECT `+same+` FROM `+t.name+` t WHERE t.id = wanted.id) IS NOT TRUE`)
	}
	note(c, wrongRow+biddersTable.name, biddersTable.columns, bidders, `
		SELECT auction_id FROM (`+biddersTable.columns.Rows()+`) wanted WHERE ARRAY[alias] <> ARRAY(
			SELECT alias FROM auction_bidders
			WHERE bidder_id = wanted.bidder_id AND auction_id = wanted.auction_id AND alias > 0)`)
}
