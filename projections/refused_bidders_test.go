package projections_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/view"
	"outcry/projections"
)

func TestABidderWithOnlyRefusalsIsTracedToTheAuction(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.Create(domain.Terms{}, time.Hour)
	standings := func(wanted view.Standing) (found []view.Standing) {
		w.settle()
		query := projections.BidderQuery{BidderID: "ann", Standing: wanted, Limit: 10}
		for _, in := range must(w.BidderAuctions(t.Context(), query)) {
			found = append(found, view.StandingOf(&in.Auction, "ann", in.Bidder))
		}
		return found
	}
	for range 2 { // the second time, the projector has forgotten her
		w.Bid(id, "ann", 1, 0)
		require.Equal(t, []view.Standing{view.NoBid}, standings(""))
		w.restart()
	}
	require.Equal(t, []view.Standing{view.NoBid}, standings(view.NoBid))
	require.Empty(t, standings(view.Outbid))
	require.Len(t, must(w.AuctionsOfSince(t.Context(), "ann", w.Last, w.Now)), 1, "an auction that she has tried")

	w.Bid(id, "ann", 1000, 0)
	require.Equal(t, []view.Standing{view.Leading}, standings(""))
	require.Empty(t, standings(view.NoBid))
}

func TestTheMigrationTracesTheRefusalsThatFormat1Stored(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.work(400)
	id := w.Create(domain.Terms{}, time.Hour)
	for _, length := range []int{1, 63, 64, 127, 128} {
		w.Bid(id, strings.Repeat("a|", 64)[:length], 1, 0)
	}
	w.settle()
	rows := w.dump()

	migration := string(must(os.ReadFile("../migrations/00010_imports_refusals_tokens.sql")))
	w.Exec(`DELETE FROM auction_bidders WHERE alias = 0`)
	require.NotEqual(t, rows, w.dump())
	const backfill = "INSERT INTO auction_bidders"
	_, rest, _ := strings.Cut(migration, backfill)
	w.Exec(backfill + rest)
	require.Equal(t, rows, w.dump())
}
