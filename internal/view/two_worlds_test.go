package view_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/domaintest"
	"outcry/internal/testing/logtest"
	"outcry/internal/view"
)

// TestTwoWorldsThatDifferInASecretLookAlike tells one random story twice, with a secret changed in the second telling.
// Whoever may not know the secret must be shown the same in both, until the rules reveal it.
//
// A new command joins through domaintest.Random, a new secret through secrets, and a new channel through live or
// onRecord. api/secrets_test.go asks the same of every route.
func TestTwoWorldsThatDifferInASecretLookAlike(t *testing.T) {
	t.Parallel()
	for name, kind := range secrets {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reached, db := coverage{commands: map[string]bool{}}, logtest.New(t)
			domaintest.Check(t, func(t *rapid.T) {
				for i := range 30 {
					w := newWorlds(t, db, kind(t), &reached)
					w.voidsTheTeller = i%8 == 1
					if i == 0 {
						w.storesIn = rapid.IntRange(1, 20).Draw(t, "steps")
					}
					w.tell(domaintest.Random(t).Asked)
				}
			})
			if !t.Failed() {
				reached.require(t, name)
			}
		})
	}
}

// worlds are the two tellings of a story.
type worlds struct {
	t       *rapid.T
	db      *logtest.History
	a, b    *world
	secret  secret
	reached *coverage

	differ bool // the secret has been changed
	told   bool // the rules have revealed it at some time

	// The database is the slow part, so a few stories are chosen for it.
	storesIn       int  // after so many more steps with the secret kept
	voidsTheTeller bool // the bid that reveals the secret is voided at once
}

func newWorlds(t *rapid.T, db *logtest.History, s secret, reached *coverage) *worlds {
	a, b := &world{Story: domaintest.Blank(t)}, &world{Story: domaintest.Blank(t)}
	return &worlds{t: t, db: db, a: a, b: b, secret: s, reached: reached}
}

func (w *worlds) tell(asked []domaintest.Ask) {
	for _, ask := range asked {
		secretBefore := !w.told
		if !w.step(ask) {
			return
		}
		if _, isBid := ask.Command.(domain.PlaceBid); isBid && secretBefore && w.told && w.differ && w.voidsTheTeller {
			teller := w.a.Sequence - int64(len(w.a.events)) + 1
			ask.Command = domain.Void{BidSequence: teller, Cause: domain.Cause{Reason: "a probe"}}
			if !w.step(ask) {
				return
			}
		}
	}
}

// step makes one request in both worlds, and reports whether they still differ in nothing but the secret.
func (w *worlds) step(ask domaintest.Ask) bool {
	w.a.do(ask)
	changed := w.secret.change(ask, w.a.events)
	w.b.do(changed)
	w.differ = w.differ || w.a.err == nil && !reflect.DeepEqual(ask, changed)
	revealed := w.a.Sequence > 0 && w.b.Sequence > 0 && w.secret.revealed(&w.a.Auction, &w.b.Auction)
	w.told = w.told || revealed

	after := fmt.Sprintf("after %T at event %d", ask.Command, w.a.Sequence)
	switch {
	case w.a.course() != w.b.course() && (w.told || w.secret.insider(ask.Command)):
		return false
	case !w.differ:
	case !w.told:
		w.reached.commands[reflect.TypeOf(ask.Command).Name()] = true
		w.compare(after, w.a.live(ask.Command), w.b.live(ask.Command))
		w.probe(ask)
		if w.storesIn--; w.storesIn == 0 {
			w.compareRecords(after)
		}
	case !revealed && w.a.voided() && w.a.Correction == nil && w.samePublicView():
		// Those who watched have seen it. Those who come now must not. But what was charged or offered after the
		// close stays on record.
		w.reached.hiddenAgain++
		w.compareRecords(after)
	}
	return true
}

func (w *worlds) samePublicView() bool {
	public := view.Audience{}
	return reflect.DeepEqual(view.Of(&w.a.Auction, public, 0), view.Of(&w.b.Auction, public, 0))
}

func (w *worlds) compareRecords(when string) {
	w.reached.stored++
	w.compare(when, w.a.onRecord(w.t, w.db, w.secret.owner), w.b.onRecord(w.t, w.db, w.secret.owner))
}

func (w *worlds) compare(when string, a, b []sight) {
	require.Len(w.t, b, len(a), when)
	for i, seen := range a {
		switch {
		case reflect.DeepEqual(seen, b[i]):
		case w.secret.knownTo(seen.to):
			w.reached.shown++
		default:
			require.JSONEq(w.t, asJSON(w.t, seen.value), asJSON(w.t, b[i].value),
				"%s, %s as shown to %+v", when, seen.channel, seen.to)
		}
	}
}

// probe tries, without keeping them, the bids that would find the secret: those at and beside it, with and without a
// limit that refuses them anyway. Two refusals must be alike. So must any two answers, unless the bid reveals it.
func (w *worlds) probe(last domaintest.Ask) {
	if !w.a.Public() || !w.a.Status.Open() {
		return
	}
	for _, bidderID := range []string{w.a.Lead.BidderID, "eve"} {
		for _, near := range []domain.Money{
			w.a.Terms.ReservePrice, w.b.Terms.ReservePrice, w.a.Lead.Ceiling, w.b.Lead.Ceiling, w.a.MinNextBid(),
		} {
			for _, bid := range []domain.Bid{
				{MaxAmount: near}, {MaxAmount: near - 1}, {Amount: near}, {Amount: near, BuyNow: true},
			} {
				bid.BidderID, bid.IdempotencyKey = bidderID, "probe"
				if bid.Validate() == nil && !w.secret.insider(domain.PlaceBid{Bid: bid}) {
					facts := domain.Facts{ReceivedAt: last.Now, DecidedAt: last.Now}
					w.tryBid(bid, facts)
					facts.Account.Limit = 1
					w.tryBid(bid, facts)
				}
			}
		}
	}
}

func (w *worlds) tryBid(bid domain.Bid, facts domain.Facts) {
	var after [2]domain.Auction
	var answers [2]view.Decision
	for i, in := range []*world{w.a, w.b} {
		events, err := domain.Decide(in.State, domain.PlaceBid{Bid: bid}, facts)
		require.NoError(w.t, err)
		after[i], answers[i] = in.Auction, decisionOf(events[0])
		after[i].Evolve(events[0], facts.DecidedAt)
	}
	if !w.secret.revealed(&after[0], &after[1]) && !reflect.DeepEqual(answers[0], answers[1]) {
		require.Equal(w.t, answers[0], answers[1], "the answers to %+v with %+v", bid, facts.Account)
	}
}

func decisionOf(event domain.Event) view.Decision {
	var code domain.Code
	if refused, ok := event.(*domain.BidRejected); ok {
		code = refused.Code
	}
	return view.DecisionOf(eventlog.AttemptOf(event), code, 0, domain.Digest{})
}

// coverage keeps the test from passing because its stories never came near a secret.
type coverage struct {
	commands                   map[string]bool // that ran while the worlds differed in a secret
	shown, stored, hiddenAgain int
}

func (c *coverage) require(t *testing.T, name string) {
	t.Logf("%d sights showed it to an insider; %d pairs were stored, %d of them after a void hid it again",
		c.shown, c.stored, c.hiddenAgain)
	require.Positive(t, c.shown, "the comparison sees the secret where it is shown")
	require.Positive(t, c.stored)
	if name == unmetReserve || name == unreachedMaximum {
		require.Positive(t, c.hiddenAgain)
	}
	if name == unmetReserve { // the one secret that an auction can have from its first event
		unsent := []domain.Command{domain.PlaceBid{}, domain.Publish{}, domain.ApplyOutage{}, domain.FollowLink{}}
		for _, command := range slices.Concat(domain.Commands, unsent) {
			name := reflect.TypeOf(command).Name()
			require.True(t, c.commands[name], "domaintest.Random never ran %s", name)
		}
	}
}
