package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"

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
	read := make(map[voidingBlock]domain.Voiding, len(blocks))
	for _, block := range blocks {
		voiding, known := m.voidings[block]
		if !known {
			var err error
			voiding, err = eventlog.ReadVoiding(ctx, m.pool, block.BidderID, block.Sequence)
			if _, damaged := errors.AsType[*eventlog.Damaged](err); damaged { // one bad row must not stop the heartbeat
				m.logger.Error("a block is damaged, so its voids are not made",
					"bidder_id", block.BidderID, "error", err)
			} else if err != nil {
				return err
			}
		}
		if read[block] = voiding; voiding.Sequence != 0 {
			view.Voidings = append(view.Voidings, voiding)
		}
	}
	slices.SortFunc(view.Voidings, func(a, b domain.Voiding) int {
		return cmp.Or(cmp.Compare(a.Cause.ReceivedAt, b.Cause.ReceivedAt), cmp.Compare(a.BidderID, b.BidderID))
	})
	m.voidings = read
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

// AwaitBlocks returns once every live node decides with the blocks that are stored now,
// and has committed all that it decided without them.
func (m *Member) AwaitBlocks(ctx context.Context) error {
	err := m.Refresh(ctx)
	commit := m.View().LastCommit
	for err == nil && slices.ContainsFunc(m.View().Nodes, func(n Node) bool { return n.SeenCommit < commit }) {
		clock.Sleep(ctx, HeartbeatInterval/4)
		err = m.Refresh(ctx)
	}
	return err
}
