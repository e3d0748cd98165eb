package api_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// hidden are the values in which two worlds differ. Bidding reaches none of them.
type hidden struct {
	maximum int // the leader's, who is ann
	refused int // an amount that is too low
	reserve int // 0 for none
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

// TestSecretsReachNobodyElse runs one seeded auction on servers that differ only in its secrets. After each move, all that
// any channel shows to those who may not know must be the same. It finds the GET routes itself, so it covers a new one.
func TestSecretsReachNobodyElse(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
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

			worlds := []*world{newWorld(t, base, inSale), newWorld(t, bids, inSale)}
			if reserved {
				worlds = append(worlds, newWorld(t, reserve, inSale))
			}
			for _, m := range secretMoves(random, reserved) {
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
					require.Equal(t, differs, worlds[0].sights["audit"] != other.sights["audit"], "the comparison sees the secrets when they are shown")
				}
				for _, w := range worlds {
					clear(w.sights)
				}
			}
		})
	}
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

func secretMoves(random *rand.Rand, reserved bool) []move {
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
		{"a pause", func(w *world) { w.write("support", w.path+"/pause", object{"reason": "a query"}).Expect(http.StatusOK) }},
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
	return slices.Concat(opening, middle, []move{late}, secretEnding(reserved))
}

func secretEnding(reserved bool) []move {
	closing := move{"the close", func(w *world) { w.Advance(w.untilDeadline("ends_at")) }}
	if reserved {
		return []move{
			{"a lower reserve", func(w *world) {
				w.write("host", w.path+"/lower-reserve", object{"reserve_price": betweenMaxima - w.secret.reserve/1000}).Expect(http.StatusOK)
			}},
			closing,
			{"offers after the sale", func(w *world) {
				for _, terms := range []object{{"bidder_id": "ann"}, {"bidder_id": "ann", "amount": betweenMaxima}} {
					w.write("host", w.path+"/offer", terms)
				}
			}},
		}
	}
	return []move{
		closing,
		{"a lapse", func(w *world) { w.Advance(w.untilDeadline("offer.expires_at")) }},
		{"a second chance", func(w *world) { w.write("host", w.path+"/offer", object{}).Expect(http.StatusOK) }},
		{"a payment", func(w *world) { w.write("host", w.path+"/offer/pay", object{"bidder_id": "bob"}).Expect(http.StatusOK) }},
	}
}
