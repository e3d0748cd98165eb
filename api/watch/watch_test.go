package watch_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"outcry/api/watch"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/view"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	object = outcrytest.JSON
	opener = func(outcrytest.Client, string) *outcrytest.Watcher
)

func path(id string) string { return "/v1/auctions/" + id + "/watch" }

// overBoth runs a test over each transport, against one server.
func overBoth(t *testing.T, s *outcrytest.Server, name string, test func(*testing.T, *outcrytest.Server, opener)) {
	for transport, open := range map[string]opener{
		"WebSocket": outcrytest.Client.Watch, "events": outcrytest.Client.Events,
	} {
		t.Run(name+" over "+transport, func(t *testing.T) {
			t.Parallel()
			test(t, s.For(t), open)
		})
	}
}

// bid places an accepted bid, and returns its sequence.
func bid(s *outcrytest.Server, id, bidder, field string, amount int) int {
	return s.Bid(id, object{"bidder_id": bidder, field: amount}).Expect(http.StatusCreated).Int("sequence")
}

func count(messages []outcrytest.Reply, kind string) (n int) {
	for _, m := range messages {
		if m.String("type") == kind {
			n++
		}
	}
	return n
}

func requireInOrder(t *testing.T, messages []outcrytest.Reply) {
	for i := 1; i < len(messages); i++ {
		require.GreaterOrEqual(t, messages[i].Int("auction.sequence"), messages[i-1].Int("auction.sequence"))
	}
}

func TestWatching(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)

	overBoth(t, s, "a snapshot comes first, and shows nobody more than the public view",
		func(t *testing.T, s *outcrytest.Server, open opener) {
			id := s.Auction(object{"reserve_price": 90_000, "external_id": uuid.NewString()})
			bid(s, id, "ann", "max_amount", 5000)
			ann := s.Bidder("ann")
			for path, pair := range map[string][2]outcrytest.Client{
				path(id):                              {s.Anonymous(), s.Anonymous()},
				path(id) + "?":                        {s.Client, s.Anonymous()},
				path(id) + "?token=" + ann.Credential: {s.Anonymous(), ann},
			} {
				shown, read := open(pair[0], path).Next("snapshot").Object("auction"), pair[1].Get("/v1/auctions/"+id).
					Object("")
				require.NotEmpty(t, shown["server_time"])
				shown["server_time"] = read["server_time"]
				require.Equal(t, read, shown)
			}
		})

	overBoth(t, s, "a burst of bids is at most five states a second, ending with the last",
		func(t *testing.T, s *outcrytest.Server, open opener) {
			id := s.Auction(object{"preset": "fixed"})
			w := open(s.Anonymous(), path(id))
			w.Next("snapshot")
			var last int
			for i, until := 0, time.Now().Add(time.Second); i < 20 || time.Now().Before(until); i++ {
				last = bid(s, id, fmt.Sprint("b", i%2), "amount", 1_000_000+25_000*i)
			}
			updates := w.UntilSequence(last)
			require.Equal(t, len(updates), count(updates, "update"))
			require.Greater(t, len(updates), 1)
			for i, update := range updates[1:] {
				require.Greater(t, update.Int("auction.sequence"), updates[i].Int("auction.sequence"))
				require.GreaterOrEqual(t,
					update.Time("auction.server_time").Sub(updates[i].Time("auction.server_time")),
					200*time.Millisecond)
			}
			require.Equal(t, s.Get("/v1/auctions/"+id).Int("price"), updates[len(updates)-1].Int("auction.price"))
		})

	overBoth(t, s, "refusals and unseen changes push nothing", func(t *testing.T, s *outcrytest.Server, open opener) {
		id := s.Auction(object{"reserve_price": 90_000})
		w := open(s.Anonymous(), path(id))
		w.Next("snapshot")
		var told atomic.Int32 // as the hub is
		source := watch.Local{Live: s.Live, Clock: s.Clock}
		stop, err := source.Follow(t.Context(), uuid.MustParse(id), func(view.Change) { told.Add(1) })
		require.NoError(t, err)
		defer stop()
		s.CatchUp()
		before := told.Load()
		s.Bid(id, object{"bidder_id": "ann", "amount": 1}).Expect(http.StatusConflict)
		s.Post("/v1/auctions/"+id+"/lower-reserve", object{"reserve_price": 80_000}).Expect(http.StatusOK)
		s.Do(http.MethodPatch, "/v1/auctions/"+id, object{"metadata": object{"shelf": 4}}).Expect(http.StatusOK)
		require.Equal(t, bid(s, id, "ann", "amount", 1000), w.Next("update").Int("auction.sequence"))
		outcrytest.Eventually(t, "the bid is told", func() bool { return told.Load() > before })
		s.CatchUp()
		require.Equal(t, before+1, told.Load(), "only the bid is a change")
	})

	overBoth(t, s, "only an amendment carries the listing", func(t *testing.T, s *outcrytest.Server, open opener) {
		id := s.Auction()
		w := open(s.Anonymous(), path(id))
		w.Next("snapshot")
		s.Do(http.MethodPatch, "/v1/auctions/"+id, object{"title": "Two\n\ndata: lines"}).Expect(http.StatusOK)
		require.Equal(t, "Two\n\ndata: lines", w.Next("update").String("auction.title"))
		bid(s, id, "ann", "amount", 1000)
		require.Nil(t, w.Next("update").Value("auction.title"))
	})

	overBoth(t, s, "outbid goes once for each lost lead, to each of that bidder's connections alone",
		func(t *testing.T, s *outcrytest.Server, open opener) {
			id := s.Auction()
			watchers := map[*outcrytest.Watcher]int{
				open(s.Bidder("ann"), path(id)): 2, open(s.Bidder("ann"), "/v1/watch?auctions="+id): 2,
				open(s.Bidder("bob"), path(id)): 1, open(s.Bidder("cat"), path(id)): 0,
				open(s.Anonymous(), path(id)): 0,
			}
			for w := range watchers {
				w.Next("snapshot")
			}
			var bids []object
			// Cat is outbid at once, and so never led.
			for i, bidder := range []string{"ann", "bob", "ann", "cat", "bob"} {
				bids = append(bids, object{
					"auction_id": id, "idempotency_key": fmt.Sprint(i), "bidder_id": bidder,
					"max_amount": []int{2000, 3000, 6000, 4000, 9000}[i],
				})
			}
			last := s.Post("/v1/bids", object{"bids": bids}).Expect(http.StatusOK).Int("results.4.sequence")
			for w, lost := range watchers {
				messages := w.UntilSequence(last)
				require.Equal(t, lost, count(messages, "outbid"))
				requireInOrder(t, messages)
			}
		})

	overBoth(t, s, "a pause and a withdrawal are pushed", func(t *testing.T, s *outcrytest.Server, open opener) {
		id := s.Auction()
		w := open(s.Anonymous(), path(id))
		w.Next("snapshot")
		s.Post("/v1/auctions/"+id+"/pause", object{"reason": "a query"}).Expect(http.StatusOK)
		require.Equal(t, "paused", w.Next("update").String("auction.status"))
		s.Post("/v1/auctions/"+id+"/withdraw", object{"reason": "broken"}).Expect(http.StatusOK)
		require.Equal(t, "withdrawn", w.Next("closed").String("auction.status"))
	})
}

func TestExtensionsTheCloseAndOffersArePushedWithServerTime(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{
		"preset": "flash", "rules": object{"soft_close_window_ms": 600_000, "soft_close_extension_ms": 600_000},
	})
	bid(s, id, "ann", "amount", 1000)
	watchers := []*outcrytest.Watcher{s.Anonymous().Watch(path(id)), s.Anonymous().Events(path(id))}
	expect := func(kind, field string, value any) {
		t.Helper()
		for _, w := range watchers {
			messages := w.Until(func(m outcrytest.Reply) bool { return m.Value("auction."+field) == value })
			last := messages[len(messages)-1]
			require.Equal(t, kind, last.String("type"))
			require.Zero(t, count(messages[:len(messages)-1], "closed"))
			require.WithinDuration(t, s.Clock.Now().Time(), last.Time("auction.server_time"), 15*time.Minute)
		}
	}
	expect("snapshot", "status", "live")
	s.Advance(55 * time.Minute)
	bid(s, id, "bob", "amount", 2000)
	expect("update", "extensions", 1.0)
	s.Advance(10 * time.Minute)
	expect("closed", "offer.kind", "winner")
	s.Advance(3 * time.Minute)
	expect("update", "offer.kind", "runner_up")
	s.Post("/v1/auctions/"+id+"/offer/pay", object{"bidder_id": "ann"}).Expect(http.StatusOK)
	expect("update", "status", "settled")
}

func TestAWatcherOnOneNodeSeesBidsDecidedByAnother(t *testing.T) {
	t.Parallel()
	first := outcrytest.Start(t)
	second := first.Join()
	outcrytest.Eventually(t, "both nodes own partitions", func() bool {
		return slices.Contains(first.Engine.Cluster().View().Owners[:], second.Engine.Cluster().ID)
	})
	for range 4 { // Whichever node owns an auction, one of its two watchers is on the other.
		id := first.Auction()
		ann := first.Bidder("ann")
		watchers := []*outcrytest.Watcher{ann.Watch(path(id)), ann.At(second.URL).Watch(path(id))}
		for _, w := range watchers {
			w.Next("snapshot")
		}
		bid(first, id, "ann", "amount", 1000)
		last := bid(second, id, "bob", "amount", 2000)
		for _, w := range watchers {
			require.Equal(t, 1, count(w.UntilSequence(last), "outbid"))
		}
	}
}
