package view_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/domaintest"
	"outcry/internal/testing/logtest"
	"outcry/internal/view"
	"outcry/projections"
	"outcry/projections/audit"
	"outcry/projections/notices"
)

// A sight is what one channel shows to one caller.
type sight struct {
	to      auth.Caller
	channel string
	value   any
}

func asJSON(t require.TestingT, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

var (
	public, support = auth.Caller{}, auth.Caller{Role: auth.Support}
	host, analyst   = auth.Caller{Role: auth.Host}, auth.Caller{Role: auth.Analyst}
	auditor         = auth.Caller{Role: auth.Audit}
)

func bidder(id string) auth.Caller { return auth.Caller{Role: auth.Bidder, BidderID: id} }

// A world is one telling of a story, with what its last request gave.
type world struct {
	*domaintest.Story
	events  []domain.Event
	err     error
	records []eventlog.Record // the events, after those that fell due first
	notices []notices.Notice

	follower domain.State // as the notices' consumer has it
}

func (w *world) do(ask domaintest.Ask) {
	w.events, w.err = w.Repeat(ask)
	w.records, w.notices = nil, nil
	for _, step := range w.Steps[w.follower.Sequence:] {
		before := w.follower.Auction
		w.follower.Evolve(step.Event, step.Time)
		r := eventlog.Record{Sequence: w.follower.Sequence, Time: step.Time, Event: step.Event}
		w.records, w.notices = append(w.records, r), notices.Append(w.notices, &before, r, &w.follower)
	}
}

// course is what the last request did, without its amounts.
func (w *world) course() string {
	course := fmt.Sprint(w.err, w.Lead.BidderID)
	for _, r := range w.records {
		if course += string(r.Event.Type()); eventlog.AttemptOf(r.Event) != nil {
			course += string(decisionOf(r.Event).Code)
		}
	}
	return course
}

func (w *world) voided() bool {
	return slices.ContainsFunc(w.events, func(e domain.Event) bool { return e.Type() == "BidVoided" })
}

// live is all that is answered, pushed or sent because of the last request.
func (w *world) live(command domain.Command) []sight {
	sights := []sight{{public, "what happened", w.course()}}
	if bid, ok := command.(domain.PlaceBid); ok && w.err == nil {
		sights = append(sights, sight{host, "the decision", decisionOf(w.events[0])})
		sights = append(sights, sight{bidder(bid.BidderID), "the decision", decisionOf(w.events[0])})
	}
	for _, caller := range []auth.Caller{public, support, analyst, host} {
		sights = append(sights, sight{caller, "the auction", view.Of(&w.Auction, caller.Audience(), 0)})
	}
	for _, id := range domaintest.Bidders {
		sights = append(sights, sight{bidder(id), "their own part", view.YouOf(&w.Auction, id, w.Ledger[id])})
	}
	everything := view.Audience{IDs: true, Reserve: true, Ceiling: true}
	return append(sights,
		sight{support, "the notices", w.notices}, // who can read every inbox
		sight{host, "the feed", w.feed(host.Audience())},
		sight{support, "the events, to a reader without reserves", w.feed(support.Audience())},
		sight{auditor, "the feed", w.feed(everything)})
}

func (w *world) feed(to view.Audience) (events []any) {
	for _, r := range w.records {
		event, err := view.EventOf(r, to)
		events = append(events, event, err)
	}
	return events
}

// onRecord stores the story so far, and returns all that can be read back from it.
func (w *world) onRecord(t *rapid.T, db *logtest.History, owner string) []sight {
	ctx, id := t.Context(), eventlog.NewID()
	for _, step := range w.Steps {
		db.Now = step.Time
		db.Append(id, step.Event)
	}
	db.Commit()

	reader, auction := projections.NewReader(db.Pool, db.Log), &db.Streams[id].Auction.Auction
	bids, err := reader.Bids(ctx, auction, projections.BidQuery{Limit: 1000, Refusals: true})
	require.NoError(t, err)
	curve, _, err := reader.PriceCurve(ctx, auction)
	require.NoError(t, err)
	history, err := audit.Open(ctx, db.Log, id)
	require.NoError(t, err)
	timeline, err := history.Timeline(ctx, audit.Search{Limit: 1000}, false)
	require.NoError(t, err)
	sights := []sight{
		{analyst, "the bid history", bids}, {analyst, "the price curve", curve}, {support, "the timeline", timeline},
	}

	statement := func(to auth.Caller, about string) sight {
		s, err := history.Explain(ctx, about, nil, !to.IsKey())
		require.NoError(t, err)
		s.AuctionID, s.Text = uuid.Nil, strings.ReplaceAll(s.Text, id.String(), "")
		for i := range s.Bids {
			s.Bids[i].Hash = "" // which the chain's own secret covers
		}
		return sight{to, "the statement of " + about, s}
	}
	for _, id := range domaintest.Bidders {
		sights = append(sights, statement(bidder(id), id))
	}
	return append(sights, statement(support, cmp.Or(owner, domaintest.Bidders[0])))
}
