package outbox_test

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/logtest"
	"outcry/outbox"
)

// A sight is what a consumer was shown of one record.
type sight struct {
	before, after domain.Auction
	ledger        domain.Ledger
}

// A folding runs a fold over a history's commits, as they are read back from the database.
type folding struct {
	*logtest.History
	*outbox.Fold[*outbox.Auction]
	t     *testing.T
	after int64
}

func newFolding(t *testing.T, ledger outbox.Ledger, bytes int) *folding {
	h := logtest.New(t)
	source := outbox.Auctions(h.Log, ledger, func(domain.Event) bool { return true })
	return &folding{History: h, Fold: outbox.NewFold(source, bytes, h.Logger), t: t}
}

func (f *folding) next(continues bool) (sights []sight, faults []*eventlog.Damaged) {
	commits, err := f.OtherLog().ReadCommits(f.t.Context(), f.after, f.Commit())
	require.NoError(f.t, err)
	f.after = f.Last
	batch := outbox.Batch{Commits: commits, Continues: continues}
	faults, err = f.Run(f.t.Context(), batch, func(step *outbox.Step[*outbox.Auction]) {
		after := step.After.State()
		require.Equal(f.t, step.Record.Sequence, after.Sequence)
		sights = append(sights, sight{step.Before, after.Auction, maps.Clone(after.Ledger)})
	})
	require.NoError(f.t, err)
	return sights, faults
}

func (f *folding) outbid(id uuid.UUID, bidderID string) {
	f.Bid(id, bidderID, f.Streams[id].Auction.MinNextBid(), 0)
}

func TestAFoldGivesTheSameStepsWhateverItRemembers(t *testing.T) {
	t.Parallel()
	for _, bytes := range []int{0, 1 << 20} {
		f := newFolding(t, outbox.WithLedger, bytes)
		ids := []uuid.UUID{f.Create(domain.Terms{}, time.Hour), f.Create(domain.Terms{}, time.Hour)}
		f.Append(eventlog.NewID(), &domain.SaleCreated{})
		created, _ := f.next(false)
		require.Len(t, created, 2)
		require.Zero(t, created[0].before)

		for round := range 6 {
			id := ids[round%2]
			was := f.Streams[id].Auction.Auction
			f.outbid(id, fmt.Sprint("bidder-", round))
			is := f.Streams[id].Auction
			sights, _ := f.next(round != 4)
			require.Len(t, sights, 1)
			require.Equal(t, []any{was.Sequence, was.Lead}, []any{sights[0].before.Sequence, sights[0].before.Lead})
			require.Equal(t, []any{is.Lead, is.Ledger}, []any{sights[0].after.Lead, sights[0].ledger})
		}
	}
}

func TestALedgerIsKeptOnlyForAConsumerThatReadsIt(t *testing.T) {
	t.Parallel()
	for ledger, entries := range map[outbox.Ledger]int{outbox.WithLedger: 21, outbox.WithoutLedger: 1} {
		f := newFolding(t, ledger, 1<<20)
		id := f.Create(domain.Terms{}, time.Hour)
		for i := range 20 {
			f.outbid(id, fmt.Sprint("bidder-", i))
		}
		f.next(false)
		f.outbid(id, "ann")
		sights, _ := f.next(true)
		require.Len(t, sights[0].ledger, entries)
		require.Equal(t, f.Streams[id].Auction.Lead, sights[0].after.Lead)
	}
}

// An id that is not text would fail every batch that stored it, as a notice to the losers at the close does.
func TestADamagedBidderSetsItsAuctionAsideAlsoWhenItIsLoaded(t *testing.T) {
	t.Parallel()
	f := newFolding(t, outbox.WithLedger, 1<<20)
	bad, good := f.Create(domain.Terms{}, time.Hour), f.Create(domain.Terms{}, time.Hour)
	f.outbid(bad, "bob")
	f.Commit()
	f.Exec(`SET LOCAL session_replication_role = replica;
		UPDATE events SET data = overlay(data PLACING '\x00ff00' FROM position('bob' IN data)) WHERE sequence = 2`)
	_, faults := f.next(false)
	require.Len(t, faults, 1)

	for _, continues := range []bool{true, false} {
		f.outbid(bad, fmt.Sprint(continues))
		f.outbid(good, fmt.Sprint(continues))
		sights, _ := f.next(continues)
		require.Len(t, sights, 1)
		require.Equal(t, good, sights[0].after.ID)
		require.Equal(t, map[uuid.UUID]bool{bad: true}, f.SetAside)
	}
}
