package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/platform/clock"
	"outcry/internal/store/eventlog"
)

// Blocked reports whether a bidder is blocked, as of View or later.
func (m *Member) Blocked(bidderID string) bool {
	_, blocked := m.blocked.Load(bidderID)
	return blocked
}

// A voidingBlock names the event that blocked a bidder whose bids are still to be voided.
type voidingBlock struct {
	BidderID string
	Sequence int64
}

// readVoidings gives a view its voidings. It reads the event of each only once.
func (m *Member) readVoidings(ctx context.Context, view *View, blocks []voidingBlock) error {
	causes := make(map[voidingBlock]domain.Cause, len(blocks))
	for _, block := range blocks {
		cause, known := m.causes[block]
		if !known {
			var data []byte
			var event domain.BidderBlocked
			if err := m.pool.QueryRow(ctx, `SELECT (SELECT data FROM events WHERE stream = $1 AND sequence = $2)`,
				eventlog.BidderStream(block.BidderID), block.Sequence).Scan(&data); err != nil {
				return fmt.Errorf("read a block: %w", err)
			}
			if err := json.Unmarshal(data, &event); err != nil { // one bad row must not stop the heartbeat
				m.logger.Error("a block is damaged, so its voids are not made", "bidder_id", block.BidderID, "error", err)
			}
			cause = event.Cause
		}
		if causes[block] = cause; cause.ReceivedAt != 0 {
			view.Voidings = append(view.Voidings, domain.Voiding{BidderID: block.BidderID, Cause: cause})
		}
	}
	slices.SortFunc(view.Voidings, func(a, b domain.Voiding) int {
		return cmp.Or(cmp.Compare(a.Cause.ReceivedAt, b.Cause.ReceivedAt), cmp.Compare(a.BidderID, b.BidderID))
	})
	m.causes = causes
	return nil
}

func (m *Member) noteBlocks(rows pgx.Rows) error {
	var bidderID string
	var blocked bool
	_, err := pgx.ForEachRow(rows, []any{&bidderID, &blocked}, func() error {
		if blocked {
			m.blocked.Store(bidderID, struct{}{})
		} else {
			m.blocked.Delete(bidderID)
		}
		return nil
	})
	return err
}

// AwaitSeen returns once every live node decides with the blocks up to an outbox number,
// and has committed all that it decided without them.
func (m *Member) AwaitSeen(ctx context.Context, commit int64) error {
	for {
		if err := m.Refresh(ctx); err != nil {
			return err
		}
		if !slices.ContainsFunc(m.View().Nodes, func(n Node) bool { return n.SeenCommit < commit }) {
			return nil
		}
		if !clock.Sleep(ctx, HeartbeatInterval/4) {
			return ctx.Err()
		}
	}
}
