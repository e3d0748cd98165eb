package projections_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
	"outcry/projections"
)

func (w *world) list(q projections.AuctionQuery) (ids []uuid.UUID) {
	for q.Limit = 7; ; {
		page := must(w.Auctions(w.t.Context(), q))
		for _, listed := range page {
			ids, q.After = append(ids, listed.ID), listed.Position
		}
		if len(page) < q.Limit {
			return ids
		}
	}
}

func (w *world) where(keep func(*domain.State) bool, order func(a, b *domain.State) int) []uuid.UUID {
	ids := slices.DeleteFunc(slices.Clone(w.auctions), func(id uuid.UUID) bool { return !keep(w.state(id)) })
	slices.SortFunc(ids, func(a, b uuid.UUID) int { return order(w.state(a), w.state(b)) })
	return ids
}

func newest(a, b *domain.State) int { return slices.Compare(b.ID[:], a.ID[:]) }
func ended(a, b *domain.State) int  { return ending(b, a) }
func ending(a, b *domain.State) int {
	return cmp.Or(
		cmp.Compare(a.EndsAt, b.EndsAt),
		domain.CompareLotNumbers(a.Terms.Lot.Number, b.Terms.Lot.Number),
		newest(b, a),
	)
}

func TestListsAgreeWithTheStreams(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.work(2500)
	offered, open := w.Create(domain.Terms{ReservePrice: 9000}, time.Second), w.Create(domain.Terms{}, time.Hour)
	w.Bid(offered, "zoe", 1000, 0)
	w.Pass(10 * time.Minute)
	w.Do(offered, domain.MakeOffer{BidderID: "zoe"})
	w.Bid(open, "ann", 1000, 0)
	w.Bid(open, "zoe", 2000, 0)
	w.auctions = append(w.auctions, offered, open)
	w.settle()

	type query = projections.AuctionQuery
	for _, c := range []struct {
		query query
		keep  func(*domain.State) bool
		order func(a, b *domain.State) int
	}{
		{query{}, (*domain.State).Public, newest},
		{query{Drafts: true, Status: domain.StatusDraft}, func(a *domain.State) bool {
			return a.Status == domain.StatusDraft
		}, newest},
		{query{Status: domain.StatusWithdrawn}, func(a *domain.State) bool {
			return a.Public() && a.Status == domain.StatusWithdrawn
		}, newest},
		{query{Status: domain.StatusUnsold, Order: projections.ByEnding}, func(a *domain.State) bool {
			return a.Status == domain.StatusUnsold
		}, ending},
		{query{Drafts: true, SellerID: "west", Category: "Maps"}, func(a *domain.State) bool {
			return a.Terms.SellerID == "west" && a.Terms.Category == "Maps"
		}, newest},
		{query{Drafts: true, ExternalID: "x3"}, func(a *domain.State) bool {
			return a.Terms.ExternalID == "x3"
		}, newest},
		{query{Search: "PERU, restor"}, func(a *domain.State) bool {
			return a.Public() && a.Terms.Title == "Map of Perú" && a.Terms.Description != ""
		}, newest},
		{query{Drafts: true, SaleID: w.sales[1], Order: projections.ByEnding}, func(a *domain.State) bool {
			return a.Terms.Lot.SaleID == w.sales[1]
		}, ending},
		{query{SaleID: w.sales[1], Order: projections.ByEnded}, func(a *domain.State) bool {
			return a.Public() && a.Terms.Lot.SaleID == w.sales[1]
		}, ended},
		{query{Status: projections.AnyOpen, Order: projections.ByEnding}, func(a *domain.State) bool {
			return a.Public() && a.Status.Open()
		}, ending},
		{query{Status: "ended", Order: projections.ByEnded, EndsBefore: w.Now}, func(a *domain.State) bool {
			return a.Public() && !a.Status.Open() && a.EndsAt < w.Now
		}, ended},
		{query{EndsAfter: w.Now}, func(a *domain.State) bool { return a.Public() && a.EndsAt >= w.Now }, newest},
	} {
		want := w.where(c.keep, c.order)
		require.NotEmpty(t, want, "%+v", c.query)
		require.Equal(t, want, w.list(c.query), "%+v", c.query)
	}

	oak := w.where(func(a *domain.State) bool { return a.Public() && a.Terms.Title == "Oak clock" }, ending)
	rare := w.Create(domain.Terms{Title: "Sextant"}, 900*time.Hour)
	rarer := w.Create(domain.Terms{Title: "Brass sextant"}, 901*time.Hour)
	w.settle()
	ways := map[string][2]int{"a short walk": {1000, 1000}, "the index": {1, 1000}, "a long walk": {1, 2}}
	for way, bounds := range ways {
		w.SetSearchBounds(bounds[0], bounds[1])
		require.Equal(t, oak, w.list(query{Search: "oak clo", Order: projections.ByEnding}), way)
		require.Equal(t, []uuid.UUID{rare, rarer}, w.list(query{Search: "sextant", Order: projections.ByEnding}), way)
	}

	seen := map[view.Standing]bool{}
	for _, bidder := range append(bidders, "zoe") {
		standings := []view.Standing{"", view.NoBid, view.Leading, view.Outbid, view.Offered, view.Won, view.Lost}
		for _, standing := range standings {
			want := w.where(func(a *domain.State) bool {
				tried := slices.ContainsFunc(w.Records[a.ID], func(r eventlog.Record) bool {
					bid := eventlog.AttemptOf(r.Event)
					corrected, isCorrection := r.Event.(*domain.ResultCorrected)
					return bid != nil && bid.BidderID == bidder || isCorrection && corrected.BuyerID == bidder
				})
				return tried && (standing == "" || standing == view.StandingOf(&a.Auction, bidder, a.Ledger[bidder]))
			}, newest)
			q := projections.BidderQuery{BidderID: bidder, Standing: standing, Limit: 20}
			for page := range slices.Chunk(want, q.Limit) {
				got := must(w.BidderAuctions(t.Context(), q))
				require.Len(t, got, len(page))
				for i, id := range page {
					require.Equal(t, id, got[i].Auction.ID)
					require.Equal(t, w.state(id).Ledger[bidder], got[i].Bidder)
					q.After.ID, seen[standing] = id, true
				}
			}
			require.Empty(t, must(w.BidderAuctions(t.Context(), q)))
		}
		open := w.where(func(a *domain.State) bool { return a.Status.Open() && a.Ledger[bidder].Ceiling > 0 }, newest)
		listed := must(w.AuctionsOfSince(t.Context(), bidder, w.Last, w.Now+1))
		require.Subset(t, listed, open)
		require.Subset(t, w.where(func(a *domain.State) bool { return a.Status.Open() }, newest), listed)
		struck := w.where(func(a *domain.State) bool { return a.StruckID == bidder }, newest)
		require.Equal(t, projections.Bidder{Strikes: len(struck)}, must(w.Bidder(t.Context(), bidder)))
	}
	require.Len(t, seen, 7, "the workload reaches every standing: %v", seen)

	sales := must(w.Sales(t.Context(), projections.SaleQuery{Limit: 9}))
	require.Len(t, sales, 2)
	require.Equal(t, w.sales[2], sales[0].ID)
	require.Equal(t, len(w.Streams[w.sales[2]].Sale.Lots), sales[0].Lots)
	require.Len(t, must(w.Sales(t.Context(), projections.SaleQuery{Drafts: true, After: w.sales[1], Limit: 9})), 1)
}

func TestAnyTextCanBeIndexedAndSearchedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	odd := w.Create(domain.Terms{Title: `O'Brien's "Ёлка" & <b>\ :* (1/2) ` + strings.Repeat("x", 400)}, time.Hour)
	const fourWords = "\ufdfa" // once it is normalised
	w.Create(domain.Terms{Description: strings.Repeat(fourWords, domain.MaxDescriptionLength)}, time.Hour)
	w.settle()
	for _, search := range []string{"o'brien", "ёлка", `\ :* b & (`, strings.Repeat("x", 300)} {
		require.Equal(t, []uuid.UUID{odd}, w.list(projections.AuctionQuery{Search: search}), search)
	}
	for _, search := range []string{"'; --", "\x00", "\xff", "brien missing"} {
		require.Empty(t, w.list(projections.AuctionQuery{Search: search}), search)
	}
	_, err := w.Auctions(t.Context(), projections.AuctionQuery{Category: "\x00"})
	require.ErrorAs(t, err, new(*domain.Invalid))
}

func TestLotOrderSortsAsTheDomainDoes(t *testing.T) {
	t.Parallel()
	number := rapid.StringMatching(`[0-9aB. é-]{1,6}`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := number.Draw(t, "a"), number.Draw(t, "b")
		if order := strings.Compare(projections.LotOrder(a), projections.LotOrder(b)); order != 0 {
			require.Equal(t, domain.CompareLotNumbers(a, b), order)
		}
	})
	require.Less(t, projections.LotOrder("9"), projections.LotOrder("10"))
}

func TestHistoryMarksVoidBidsAndHidesThePricesThatAVoidTookBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.Create(domain.Terms{}, time.Hour)
	w.Bid(id, "ann", 0, 5000)
	shill := w.Bid(id, "bob", 3000, 0)
	w.Bid(id, "cy", 1, 0)
	w.Do(id, domain.Void{BidSequence: shill, Cause: because})
	w.Commit()

	lines := func(q projections.BidQuery) (text []string) {
		for _, b := range must(w.Bids(t.Context(), &w.state(id).Auction, q)) {
			text = append(text, fmt.Sprint(b.Sequence, " ", b.Kind, " ", b.Alias, b.Price, b.Void, b.Voids, b.Code))
		}
		return text
	}
	require.Equal(t, []string{"2 bid 1 1000 false []", "3 bid 2 0 true []", "5 void 2 1000 false [3]"},
		lines(projections.BidQuery{Limit: 9}))
	require.Equal(t, []string{"4 refusal 0 0 false []BID_TOO_LOW"},
		lines(projections.BidQuery{Limit: 1, Newest: true, After: 5, Refusals: true}))

	points, sampled, err := w.PriceCurve(t.Context(), &w.state(id).Auction)
	require.NoError(t, err)
	require.False(t, sampled)
	require.Equal(t, []projections.PricePoint{{Sequence: 2, Time: w.Now, Price: 1000}}, points)
}

func TestALongPriceCurveIsSampledFromEndToEnd(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.Create(domain.Terms{Preset: domain.PresetFixed}, time.Hour)
	for i := range 10_100 {
		w.Bid(id, bidders[i%2], w.state(id).MinNextBid(), 0)
	}
	w.Commit()
	points, sampled, err := w.PriceCurve(t.Context(), &w.state(id).Auction)
	require.NoError(t, err)
	require.True(t, sampled)
	require.Len(t, points, 401)
	require.EqualValues(t, 1000, points[0].Price)
	require.Equal(t, w.state(id).Lead.Price, points[400].Price)
}

// Bob's raise reaches the reserve in one auction and not in the other. Once it is void, they must read alike.
func TestHistoryDoesNotTellWhetherAVoidBidMovedThePrice(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	var histories [][]projections.Bid
	for _, reserve := range []domain.Money{4000, 6000} {
		id := w.Create(domain.Terms{ReservePrice: reserve}, time.Hour)
		w.Bid(id, "bob", 0, 2000)
		raise := w.Bid(id, "bob", 0, 5000)
		w.Bid(id, "cy", 1, 0)
		w.Do(id, domain.Void{BidSequence: raise, Cause: because})
		w.Commit()
		query := projections.BidQuery{Limit: 9, Refusals: true}
		histories = append(histories, must(w.Bids(t.Context(), &w.state(id).Auction, query)))
	}
	require.Equal(t, histories[0], histories[1])
	require.EqualValues(t, 1000, histories[0][0].Price, "a price from before the void bid stays")
}
