package audit_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/domaintest"
	"outcry/projections/audit"
)

func explain(t testing.TB, history *audit.History, bidderID string, outages ...domain.Outage) *audit.Statement {
	statement, err := history.Explain(t.Context(), bidderID, outages, true)
	require.NoError(t, err)
	return statement
}

func TestTheUsualDisputes(t *testing.T) {
	t.Parallel()
	shelf := newShelf(t)
	down := domain.Outage{ID: 1, Start: deadline.Add(-time.Minute), End: deadline.Add(time.Minute)}
	for name, c := range map[string]struct {
		preset  domain.Preset
		story   func(s *domaintest.Story)
		outages []domain.Outage
		want    audit.Finding
	}{
		"I bid in time: accepted": {domain.PresetProxy, func(s *domaintest.Story) {
			s.Now, s.Delay = deadline-1, time.Second
			s.Bid("ann", 1000, 0)
		}, nil, audit.Finding{
			Topic: "timing", Code: audit.InTime,
			Text: "Your bid #2 reached us at 31 Jan 2030, 17:59:59 UTC, in time, and was accepted."},
		},

		"I bid in time: too low": {domain.PresetProxy, func(s *domaintest.Story) { s.Bid("ann", 999, 0) }, nil,
			audit.Finding{Topic: "timing", Code: audit.InTime,
				Text: "Your bid #2 reached us at 31 Jan 2030, 17:00:00 UTC. It was not late, and was refused for " +
					"another " +
					"reason: it was under the least that could be bid."}},

		"I bid in time: late against the extended deadline": {domain.PresetStandard, func(s *domaintest.Story) {
			s.Now = deadline.Add(-time.Minute)
			s.Bid("ben", 1000, 0)
			s.Now = s.EndsAt.Add(212 * time.Millisecond)
			s.Bid("ann", 2000, 0)
		}, nil, audit.Finding{Topic: "timing", Code: audit.Late,
			Text: "Your bid #6 reached us at 31 Jan 2030, 18:01:00 UTC, 0.21 seconds late. The deadline then " +
				"in force was 31 Jan 2030, 18:01:00 UTC."}},

		"I bid in time: held up by us": {domain.PresetFlash, func(s *domaintest.Story) {
			s.Now, s.Delay = deadline.Add(-40*time.Millisecond), 65*time.Millisecond
			s.Bid("ann", 1000, 0)
		}, nil, audit.Finding{Topic: "timing", Code: audit.HeldUp,
			Text: "Your bid #3 reached us at 31 Jan 2030, 17:59:59 UTC, 0.04 seconds before the deadline. It was " +
				"received " +
				"in time and held up by us for 0.065 seconds, " +
				"and bidding had ended when we took it up. Under this auction's rules, a bid counts from when we " +
				"take it up."}},

		"I bid in time: bought by another first": {domain.PresetProxy, func(s *domaintest.Story) {
			s.Do(domain.Amend{Patch: domain.Patch{BuyNowPrice: new(domain.Money(5000))}})
			s.Place(domain.Bid{BidderID: "ben", Amount: 5000, BuyNow: true})
			s.Bid("ann", 1000, 0)
		}, nil, audit.Finding{Topic: "timing", Code: audit.EndedEarly,
			Text: "Your bid #5 reached us at 31 Jan 2030, 17:00:00 UTC, but a purchase at the buy-now " +
				"price had ended the auction first."}},

		"I bid in time: no record": {domain.PresetProxy, func(s *domaintest.Story) { s.Bid("ben", 1000, 0) }, nil,
			audit.Finding{Topic: "timing", Code: audit.NoRecord,
				Text: "We have no record of a bid from you on this auction. That does not prove that you never " +
					"tried: " +
					"a request that did not reach us, or that we could not read or authenticate, or turned away as " +
					"too " +
					"busy, leaves no record."}},

		"I was bidding against myself": {domain.PresetProxy, func(s *domaintest.Story) {
			s.Bid("ann", 0, 2000)
			s.Bid("ben", 1200, 0)
			s.Bid("ann", 0, 5000)
			s.Bid("cyd", 0, 3000)
		}, nil, audit.Finding{Topic: "price", Code: audit.NotAgainstSelf,
			Text: "You never bid against yourself: while you lead, only another bidder's bid or the reserve lifts " +
				"the price. " +
				"Your maximum answered 2 bids from others. You raised your own maximum 1 time, which left the price " +
				"as it was."}},

		"I was bidding against myself: the reserve": {domain.PresetProxy, func(s *domaintest.Story) {
			s.Do(domain.Amend{Patch: domain.Patch{ReservePrice: new(domain.Money(4000))}})
			s.Bid("ann", 0, 2000)
			s.Bid("ann", 0, 5000)
		}, nil, audit.Finding{Topic: "price", Code: audit.NotAgainstSelf,
			Text: "You never bid against yourself: while you lead, only another bidder's bid or the reserve lifts " +
				"the price. " +
				"Your bid reached the reserve, which lifts the price to it at once."}},

		"I lost by less than a step": {domain.PresetProxy, func(s *domaintest.Story) {
			s.Bid("ann", 0, 2000)
			s.Bid("ben", 0, 2001)
		}, nil, audit.Finding{Topic: "margin", Code: audit.LessThanAStep,
			Text: "The price, 20.01 USD, is 0.01 USD above your highest bid of 20.00 USD, which is less than the " +
				"step of 1.00 USD. " +
				"The step is counted from the price on show when a bid is placed, not from a hidden maximum. " +
				"The higher of two maximums leads, by however little, and the price never passes it."}},

		"I bid as much as the winner": {domain.PresetProxy, func(s *domaintest.Story) {
			s.Bid("ben", 0, 2000)
			s.Bid("ann", 2000, 0)
		}, nil, audit.Finding{Topic: "margin", Code: audit.Tie,
			Text: "You and Bidder 1 both went to 20.00 USD. In a tie the earlier bid stands, and theirs came first."}},

		"the site was down: time given back": {domain.PresetStandard, func(s *domaintest.Story) {
			s.Now = down.End
			s.Do(domain.ApplyOutage{Outage: down})
		}, []domain.Outage{down}, audit.Finding{Topic: "outage", Code: audit.OutageMadeUp,
			Text: "An outage from 31 Jan 2030, 17:59:00 UTC to 31 Jan 2030, 18:01:00 UTC moved the deadline by " +
				"4 minutes, to 31 Jan 2030, 18:04:00 UTC."}},

		"the site was down: no grace": {domain.PresetFlash, func(*domaintest.Story) {}, []domain.Outage{down},
			audit.Finding{Topic: "outage", Code: audit.OutageNotMadeUp,
				Text: "We recorded an outage from 31 Jan 2030, 17:59:00 UTC to 31 Jan 2030, 18:01:00 UTC, " +
					"the last while the auction ran. " +
					"This auction's rules give no time back for an outage."}},

		"the site was down: on another day": {domain.PresetStandard, func(*domaintest.Story) {},
			[]domain.Outage{{ID: 1, Start: 1, End: 9e6}},
			audit.Finding{Topic: "outage", Code: audit.NoOutage,
				Text: "We recorded no outage while the auction ran. A fault between you and us, or one under two " +
					"seconds, would not show here."}},
	} {
		t.Run(name, func(t *testing.T) {
			s := given(t, c.preset, 0)
			c.story(s)
			s.RunTo(max(s.Now, s.EndsAt))
			require.Contains(t, explain(t, shelf.store(s), "ann", c.outages...).Findings, c.want)
		})
	}
}

func TestAStatementAsText(t *testing.T) {
	t.Parallel()
	s := given(t, domain.PresetStandard, 0)
	s.Now = deadline.Add(-20 * time.Minute)
	s.Bid("ann", 0, 20_000)
	s.Now = deadline.Add(-10 * time.Minute)
	s.Bid("ben", 0, 15_000)
	s.Now = deadline.Add(-30 * time.Second)
	s.Bid("ben", 0, 20_100)
	s.Now = s.EndsAt.Add(212 * time.Millisecond)
	s.Bid("ann", 0, 25_000)
	history := newShelf(t).store(s)

	require.Equal(t, `Your bids on "Oak clock"
Auction `+s.ID.String()+`, bidder ann (shown to others as Bidder 1)
`, strings.SplitAfter(explain(t, history, "ann").Text, ")\n")[0])
	_, record, _ := strings.Cut(explain(t, history, "ann").Text, "The record, by our clock:\n")
	require.Equal(t, `#2  2030-01-31 17:40:00 UTC  You set a maximum of 200.00 USD and opened the bidding at 10.00 USD.
#3  2030-01-31 17:50:00 UTC  Bidder 2 placed a bid; your earlier maximum answered at 155.00 USD.
#4  2030-01-31 17:59:30 UTC  Bidder 2 placed a bid and took the lead from you at 201.00 USD.
#5  2030-01-31 17:59:30 UTC  A late change in the bidding moved the deadline by 1 minute 30 seconds, `+
		`to 31 Jan 2030, 18:01:30 UTC.
#6  2030-01-31 18:01:30.212 UTC  The auction closed, and Bidder 2 won at 201.00 USD.
#8  2030-01-31 18:01:30.212 UTC  You set a maximum of 250.00 USD, which was refused: `+
		`it arrived 0.21 seconds after the deadline of 31 Jan 2030, 18:01:30 UTC.
`, record)
}

func TestTwoAuctionsThatDifferOnlyInSecretsReadAlike(t *testing.T) {
	t.Parallel()
	shelf := newShelf(t)
	seenByOthers := func(secret domain.Money, closed bool) (seen []string) {
		s := given(t, domain.PresetStandard, 2*secret)
		s.Bid("ann-id", 0, 2000)
		s.Bid("ben-id", 0, secret)
		s.Bid("ben-id", secret+1, secret+2)
		s.Bid("ben-id", 0, secret-1)
		s.Account = domain.Account{Limit: secret, Committed: secret - 5}
		s.Bid("cyd-id", 0, secret+3)
		s.Account = domain.Account{}
		s.Bid("ann-id", 3000, 0)
		s.Do(domain.LowerReserve{ReservePrice: 2*secret - 1})
		s.Do(domain.Void{BidSequence: 4, Cause: asked})
		if closed {
			s.RunTo(deadline)
			s.Do(domain.MakeOffer{BidderID: "ben-id"})
		}
		history := shelf.store(s)
		show := func(value any, err error) {
			require.NoError(t, err)
			text, err := json.Marshal(value)
			require.NoError(t, err)
			seen = append(seen, strings.ReplaceAll(string(text), s.ID.String(), "ID"))
		}
		statement := func(bidderID string, own bool) (*audit.Statement, error) {
			statement, err := history.Explain(t.Context(), bidderID, nil, own)
			for i := range statement.Bids {
				statement.Bids[i].Hash = ""
			}
			return statement, err
		}
		show(statement("ann-id", true))
		require.NotRegexp(t, "ben-id|cyd-id|key-3|staff-7|shill", seen[0])
		for _, bidderID := range []string{"ann-id", "ben-id", "cyd-id"} {
			show(statement(bidderID, false))
		}
		show(history.Timeline(t.Context(), audit.Search{Limit: 100}, false))
		require.Contains(t, explain(t, history, "ben-id").Text, fmt.Sprint(secret/100), "its owner does see it")
		return seen
	}
	for _, closed := range []bool{false, true} {
		require.Equal(t, seenByOthers(70_000, closed), seenByOthers(880_000, closed))
	}
}

func TestAStatementOfALongHistoryListsEveryBid(t *testing.T) {
	t.Parallel()
	s := longDuel(t, 12_000)
	statement := explain(t, newShelf(t).store(s), "ann")
	require.EqualValues(t, (s.BidCount+1)/2, len(statement.Bids))
	require.Equal(t, "You bid 10.00 USD and led at 10.00 USD.", statement.Bids[0].Text)
	require.Contains(t, statement.Bids[len(statement.Bids)-1].Text, "took the lead from Bidder 2")
	require.Contains(t, statement.Text, "The history is long")
}

func TestAStatementOfManyRefusalsIsBoundedAndKeepsTheFirstLateOne(t *testing.T) {
	t.Parallel()
	const refusals = 3000
	s := given(t, domain.PresetProxy, 0)
	s.Bid("ann", 1000, 0)
	s.Now = deadline.Add(212 * time.Millisecond)
	for range refusals {
		s.Bid("ann", 2000, 0)
		s.Now = s.Now.Add(time.Second)
	}
	history := newShelf(t).store(s)
	statement := explain(t, history, "ann")
	require.Len(t, statement.Bids, 1+1+2000)
	require.Equal(t, 1+refusals, len(statement.Bids)+statement.OmittedBids)
	require.Contains(t, statement.Text, "0.21 seconds late")
	require.Contains(t, statement.Text, "leaves out 999 of")

	latest, err := history.Timeline(t.Context(), audit.Search{BidderID: "ann", Newest: true, Limit: 2}, true)
	require.NoError(t, err)
	require.Equal(t, []int64{s.Sequence, s.Sequence - 1}, []int64{latest[0].Sequence, latest[1].Sequence})
}
