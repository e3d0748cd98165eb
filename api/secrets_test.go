package api_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// hidden are the values in which two worlds differ. Bidding reaches none of them.
type hidden struct {
	maximum int    // the leader's, who is ann
	refused int    // an amount that is too low
	reserve int    // 0 for none
	pays    string // if the bids are sealed
}

// A move is done alike in every world.
type move struct {
	name string
	do   func(*world)
}

// Rivals stay under rivalsReach. The worlds' maxima lie either side of betweenMaxima, and their reserves above both.
const (
	rivalsReach   = 100_000
	betweenMaxima = 5_000_000
)

// TestSecretsReachNobodyElse runs one seeded auction on servers that differ only in its secrets. After each move, all
// that any channel shows to those who may not know must be the same. It finds the GET routes itself, and fails if any
// route that an outsider may call is never answered with success. internal/view has the dense half of this test.
func TestSecretsReachNobodyElse(t *testing.T) {
	t.Parallel()
	const seeds = 4
	var covered routeCoverage
	var finished atomic.Int32
	t.Cleanup(func() {
		if finished.Load() == seeds {
			covered.check(t)
		}
	})
	for seed := range uint64(seeds) {
		inSale, reserved := seed&1 != 0, seed&2 != 0
		t.Run(fmt.Sprintf("seed %d, in a sale %v, under its reserve %v", seed, inSale, reserved), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, seed))
			base := hidden{maximum: 2*rivalsReach + random.IntN(rivalsReach), refused: 1 + random.IntN(9)}
			if reserved {
				base.reserve = 10*betweenMaxima + random.IntN(betweenMaxima)
			}
			bids, reserve := base, base
			bids.maximum, bids.refused = betweenMaxima+1000+random.IntN(betweenMaxima), 100+random.IntN(800)
			reserve.reserve *= 19

			worlds := []*world{newWorld(t, base, inSale, &covered), newWorld(t, bids, inSale, &covered)}
			if reserved {
				worlds = append(worlds, newWorld(t, reserve, inSale, &covered))
			}
			for _, m := range secretMoves(random, inSale, reserved) {
				for _, w := range worlds {
					m.do(w)
				}
				for _, w := range worlds {
					w.look()
				}
				requireSameSights(t, m.name+", with other bids", worlds[0], worlds[1], "audit")
				if reserved {
					requireSameSights(t, m.name+", with another reserve", worlds[0], worlds[2], "audit", "host")
				}
				for _, other := range worlds[1:] {
					differs := other.secret.reserve != base.reserve || strings.Contains(other.sights["audit"], `"ann"`)
					require.Equal(t, differs, worlds[0].sights["audit"] != other.sights["audit"],
						"the comparison sees the secrets when they are shown")
				}
				for _, w := range worlds {
					clear(w.sights)
				}
			}
			finished.Add(1)
		})
	}
}

// A bid that overtakes a maximum shows it, in the price. Once that bid is void, whoever was not watching cannot find
// it.
func TestAVoidHidesWhatItsBidRevealed(t *testing.T) {
	t.Parallel()
	var worlds []*world
	for _, maximum := range []int{5000, 7000} {
		w := newWorld(t, hidden{maximum: maximum}, false, &routeCoverage{})
		w.bid("ann", 201, object{"max_amount": maximum})
		w.bid("dan", 201, object{"max_amount": 9000})
		w.bid("bob", 409, object{"amount": 1})
		w.do("support", "POST "+w.voidPath(1), object{"reason": "a shill"})
		clear(w.sights)
		w.read()
		w.browse()
		worlds = append(worlds, w)
	}
	requireSameSights(t, "the void", worlds[0], worlds[1], "host") // whose feed has each price that was ever shown
}

func requireSameSights(t *testing.T, after string, one, other *world, entitled ...string) {
	t.Helper()
	require.Len(t, other.sights, len(one.sights), after)
	for what, sight := range one.sights {
		if who, _, _ := strings.Cut(what, " "); !slices.Contains(entitled, who) {
			require.Equal(t, sight, other.sights[what], "after %s: %s", after, what)
		}
	}
}

func secretMoves(random *rand.Rand, inSale, reserved bool) []move {
	opening := []move{
		{"a first bid", func(w *world) { w.bid("bob", 201, object{"amount": 1000}) }},
		{"a maximum", func(w *world) { w.bid("ann", 201, object{"max_amount": w.secret.maximum}) }},
	}
	challenge := 2000 + random.IntN(1000)
	challenger := func(bidder, field string) move {
		return move{"a challenge by " + bidder, func(w *world) {
			w.challenges++
			w.bid(bidder, 201, object{field: challenge * w.challenges})
		}}
	}
	middle := []move{
		challenger("bob", "max_amount"), challenger("cat", "amount"),
		{"a raise", func(w *world) {
			w.bid("ann", 201, object{"amount": rivalsReach, "max_amount": w.secret.maximum + w.secret.refused})
		}},
		{"refusals", func(w *world) {
			w.bid("ann", 409, object{"max_amount": w.secret.maximum - 1})
			w.bid("dan", 409, object{"amount": w.secret.refused})
			w.bid("dan", 409, object{"amount": 100*rivalsReach + w.secret.refused})
			w.bid("bob", 409, object{"amount": 1})
			w.write("rival", w.path+"/bids", object{"bidder_id": "ann", "max_amount": betweenMaxima})
			w.write("rival", w.path+"/buy-now", object{"amount": betweenMaxima})
		}},
		{"voids", func(w *world) {
			w.write("support", w.voidPath(1), object{"reason": "a preview", "dry_run": true})
			w.write("support", "/v1/bidders/ann/block-and-void", object{"reason": "a preview", "dry_run": true})
			w.write("support", w.voidPath(0), object{"reason": "a slip"}).Expect(http.StatusOK)
		}},
		{"housekeeping", housekeeping},
		{"a pause", func(w *world) {
			w.write("support", w.path+"/pause", object{"reason": "a query"}).Expect(http.StatusOK)
		}},
	}
	random.Shuffle(len(middle), func(i, j int) { middle[i], middle[j] = middle[j], middle[i] })
	middle = slices.Insert(middle, 1+slices.IndexFunc(middle, func(m move) bool { return m.name == "a pause" }), move{
		"a resumption", func(w *world) {
			w.write("support", w.path+"/resume", object{"reason": "answered"}).Expect(http.StatusOK)
		},
	})
	late := move{"a late bid", func(w *world) {
		w.Advance(w.untilDeadline("ends_at") - time.Minute)
		challenger("bob", "max_amount").do(w)
	}}
	if inSale {
		middle = append(middle, move{"commands on the whole sale", saleCommands})
	}
	return slices.Concat(opening, middle, []move{late}, secretEnding(inSale, reserved), removals)
}

func housekeeping(w *world) {
	w.do("host", "PATCH "+w.path, object{
		"category": "Clocks", "ends_at": w.In(w.untilDeadline("ends_at") + time.Minute),
	})
	w.do("support", "POST "+w.path+"/reschedule", object{"by_ms": 60_000})
	w.do("support", "POST /v1/outages", object{"started_at": w.In(-time.Minute), "reason": "a storm"})
	w.do("support", "PUT /v1/bidders/eve/block", nil)
	w.do("host", "POST /v1/bids", object{"bids": []object{
		{"auction_id": w.id, "bidder_id": "eve", "idempotency_key": "batch", "max_amount": w.secret.maximum},
	}})
	w.do("support", "DELETE /v1/bidders/eve/block", nil)
}

func saleCommands(w *world) {
	w.do("support", "POST "+w.sale("/pause"), nil)
	w.do("support", "POST "+w.sale("/resume"), nil)
	w.do("support", "POST "+w.sale("/reschedule"), object{"by_ms": 60_000})
	w.do("host", "POST "+w.sale("/lower-reserves"), object{"percent": 10})
	w.do("host", "DELETE "+w.sale("/approvals/eve"), nil)
	w.do("host", "POST "+w.others[1]+"/withdraw", nil)
	w.do("host", "PATCH "+w.others[2], object{"ends_at": w.In(24 * time.Hour)})
	w.do("rival", "POST "+w.others[3]+"/buy-now", object{"amount": 5000})
}

// probeTheReserve has the leader, who is over her limit, send a maximum that reaches only one world's reserve.
func probeTheReserve(w *world) {
	w.do("host", "POST "+w.path+"/lower-reserve", object{"reserve_price": 2*rivalsReach - w.secret.reserve/20_000})
	w.limit("ann", 1)
	w.bid("ann", 409, object{"max_amount": 2*rivalsReach - 10_000})
}

func secretEnding(inSale, reserved bool) (moves []move) {
	if reserved {
		moves = append(moves, move{"a lower reserve", func(w *world) {
			w.do("host", "POST "+w.path+"/lower-reserve", object{
				"reserve_price": betweenMaxima - w.secret.reserve/1000,
			})
		}})
	}
	if reserved && inSale {
		moves = append(moves, move{"a probe of the reserve", probeTheReserve})
	}
	moves = append(moves, move{"the close", func(w *world) {
		if w.Advance(w.untilDeadline("ends_at") + time.Minute); inSale {
			won := []string{path.Base(w.others[0])}
			w.do("host", "POST "+w.sale("/pay"), object{"bidder_id": "ann", "auction_ids": won})
			w.do("host", "POST "+w.sale("/withdraw"), nil)
		}
	}})
	if reserved {
		return append(moves, move{"offers after the sale", func(w *world) {
			for _, terms := range []object{{"bidder_id": "ann"}, {"bidder_id": "ann", "amount": betweenMaxima}} {
				w.do("host", "POST "+w.path+"/offer", terms)
				w.do("support", "POST "+w.path+"/offer/extend", object{"expires_at": w.In(10 * 24 * time.Hour)})
				w.do("host", "POST "+w.path+"/offer/cancel", nil)
			}
			w.do("host", "POST "+w.path+"/offer", object{"bidder_id": "bob"})
		}}, move{"a refusal of an offer", func(w *world) { w.do("rival", "POST "+w.path+"/offer/decline", nil) }})
	}
	moves = append(moves, move{"corrections that might find the winner's maximum", func(w *world) {
		for _, asked := range []object{{"price": betweenMaxima}, {"void_bidder_id": "bob"}, {"void_bidder_id": "ann"}} {
			asked["reason"], asked["dry_run"] = "a preview", true
			w.do("support", "POST "+w.path+"/correct", asked)
		}
	}}, move{"a lapse", func(w *world) {
		w.Advance(w.untilDeadline("offer.expires_at"))
		w.do("support", "POST "+w.path+"/strike/remove", nil)
	}})
	if inSale {
		return append(moves, move{"giving up", func(w *world) { w.do("host", "POST "+w.path+"/mark-unsold", nil) }})
	}
	return append(moves,
		move{"a second chance", func(w *world) { w.do("host", "POST "+w.path+"/offer", nil) }},
		move{"a payment", func(w *world) { w.do("host", "POST "+w.path+"/offer/pay", object{"bidder_id": "bob"}) }},
		move{"a lower price", func(w *world) {
			w.do("support", "POST "+w.path+"/correct", object{"price": 1500, "reason": "a slip"})
		}},
		move{"a reversal", func(w *world) {
			w.do("host", "POST "+w.path+"/payment/reverse", object{"reason": "a slip"})
		}},
		move{"a cancellation", func(w *world) {
			w.do("host", "POST "+w.path+"/cancel-sale", object{"reason": "broken"})
		}},
		move{"a relisting", func(w *world) {
			w.do("host", "POST "+w.path+"/relist", object{"reason": "mended", "ends_at": w.In(time.Hour)})
		}})
}
