package projections_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/projections"
)

func TestProjectionsEqualReplayThroughRestartsAndRedelivery(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for range 4 {
		w.work(500)
		w.restart() // perhaps in the middle of a batch, and always with nothing cached
	}
	w.requireEqualsReplay()

	before := w.dump()
	w.Exec(`UPDATE outbox_cursors SET position = 0`)
	w.settle()
	require.Equal(t, before, w.dump())
}

func TestCompareFindsAWrongRow(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	sound := w.Create(domain.Terms{}, time.Hour)
	for _, damage := range []string{
		`UPDATE auction_leads SET price = 1 WHERE id = $1`,
		`UPDATE auction_leads SET sequence = 1, price = 0, ceiling = 0, bid_count = 0, bidders = 0,
			leader_alias = 0, leader_id = '' WHERE id = $1`,
		`UPDATE auctions SET status = 'closed' WHERE id = $1`,
		`UPDATE auction_terms SET search = '' WHERE id = $1`,
		`DELETE FROM auction_bidders WHERE auction_id = $1`,
		`DELETE FROM auctions WHERE id = $1`,
	} {
		id := w.Create(domain.Terms{}, time.Hour)
		w.Bid(id, "ann", 1000, 0)
		w.settle()
		require.Empty(t, must(w.Compare(t.Context(), w.state(id))))
		w.Exec(damage, id)
		mismatches := must(w.Compare(t.Context(), w.state(sound), w.state(id)))
		require.Len(t, mismatches, 1, damage)
		require.Equal(t, id, mismatches[0].Auction)
	}
}

func TestCompareAcceptsRowsThatOnlyLag(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	old := w.Create(domain.Terms{}, time.Hour)
	w.settle()
	w.stop()
	w.Bid(old, "ann", 1000, 0)
	unseen := w.Create(domain.Terms{}, time.Hour)
	w.Commit()
	require.Empty(t, must(w.Compare(t.Context(), w.state(old))))
	require.Empty(t, must(w.Compare(t.Context(), w.state(unseen))))
}

func TestADamagedStreamIsSetAsideWhileOthersGoOn(t *testing.T) {
	t.Parallel()
	const pastTrigger = `SET LOCAL session_replication_role = replica;`
	for name, damage := range map[string]string{
		"undecodable": `UPDATE events SET data = '\xff' WHERE sequence = 3`,
		"missing":     `DELETE FROM events WHERE sequence = 3`,
		"not text": `UPDATE events SET data = overlay(data PLACING '\x00ff00' FROM position('bob' IN data))
			WHERE sequence = 3`,
		"a gap": `UPDATE outbox SET first_sequence = '{4}' WHERE number = 2`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.stop()
			bad, good := w.Create(domain.Terms{}, time.Hour), w.Create(domain.Terms{}, time.Hour)
			w.Bid(bad, "ann", 1000, 0)
			w.Commit()
			w.Bid(bad, "bob", 2000, 0)
			w.Bid(bad, "cy", 3000, 0)
			w.Commit()
			w.Exec(pastTrigger + damage)
			w.Follow(w.OtherLog(), projections.NewConsumer(w.Logger))
			w.settle()
			w.Bid(bad, "ann", 4000, 0)
			w.Bid(good, "ann", 1000, 0)
			w.settle()

			require.Empty(t, must(w.Compare(t.Context(), w.state(good))))
			require.Equal(t, []projections.Mismatch{{Auction: bad, Sequence: 2, Problem: "is set aside"}},
				must(w.Compare(t.Context(), w.state(bad))))
			require.Equal(t, map[uuid.UUID]bool{bad: true}, must(w.SetAside(t.Context())))
			require.Len(t, must(w.Auctions(t.Context(), projections.AuctionQuery{Limit: 9})), 2)
			if name == "a gap" { // in the outbox alone, where a rebuild does not look for old events
				require.Zero(t, w.rebuild().SetAside)
				require.Empty(t, must(w.Compare(t.Context(), w.state(bad))))
			} else {
				require.Equal(t, 1, w.rebuild().SetAside)
			}
		})
	}
}
