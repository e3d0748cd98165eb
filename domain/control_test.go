package domain_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "outcry/domain"
)

func TestAPauseStopsTheClock(t *testing.T) {
	s := given(t, PresetProxy)
	requireRefused(t, s, Resume{}, CodeNotPaused)
	s.Now = deadline.Add(-time.Minute)
	s.Do(Pause{})
	requireRefused(t, s, Pause{}, CodeAuctionNotLive)
	require.Empty(t, s.RunTo(deadline.Add(time.Hour)))
	require.Equal(t, CodeAuctionNotLive, codeOf(s.Bid("ann", 1000, 0)),
		"not closed, though the old deadline has passed")

	s.Do(Resume{})
	require.Equal(t, s.Now.Add(time.Minute), s.EndsAt)
	require.Empty(t, codeOf(s.Bid("ann", 1000, 0)))
	s.Now--
	require.Equal(t, CodeAuctionNotLive, codeOf(s.Bid("ben", 2000, 0)), "it arrived during the pause")
}

func TestTheCloseComesEarlierOnlyWithoutBids(t *testing.T) {
	s := given(t, PresetStandard)
	requireInvalid(t, errorOf(s.Try(Reschedule{EndsAt: start})), "ends_at")
	s.Do(Reschedule{By: -60_000})
	require.Equal(t, deadline.Add(-time.Minute), s.EndsAt)
	s.Bid("ann", 1000, 0)
	requireRefused(t, s, Reschedule{By: -1}, CodeUnfairToBidders)
	s.Do(Reschedule{EndsAt: deadline})
	require.Equal(t, deadline, s.EndsAt)
	require.Empty(t, s.Do(Reschedule{EndsAt: deadline}))
}

func TestNothingReopensAnAuction(t *testing.T) {
	withdrawn := given(t, PresetStandard, withReserve(5000))
	withdrawn.Bid("ann", 1000, 0)
	withdrawn.Do(Withdraw{})
	require.Equal(t, CodeAuctionClosed, codeOf(withdrawn.Bid("ben", 2000, 0)))
	require.Empty(t, withdrawn.RunTo(deadline))
	require.Nil(t, withdrawn.Outcome)

	for _, s := range []*story{withdrawn, sold(t, PresetStandard, withReserve(2000))} {
		for _, command := range []Command{
			Pause{}, Resume{}, Withdraw{}, Reschedule{By: 1}, LowerReserve{},
			Amend{Patch: Patch{Category: new("clocks")}},
		} {
			requireRefused(t, s, command, CodeAuctionClosed)
		}
	}
}

func TestEveryCauseIsCheckedAndStamped(t *testing.T) {
	s := given(t, PresetStandard)
	requireInvalid(t, errorOf(s.Try(Pause{Cause{Actor: "ann@example.com"}})), "actor")
	requireInvalid(t, errorOf(s.Try(Withdraw{Cause{Reason: strings.Repeat("x", MaxReasonLength+1)}})), "reason")
	require.Equal(t, Cause{Key: "desk", Actor: "staff-7", Reason: "asked", ReceivedAt: start},
		CauseOf(s.Do(Pause{asked})[0]))
}

func TestAmending(t *testing.T) {
	for name, c := range map[string]struct {
		patch Patch
		fair  bool
	}{
		"the title":             {Patch{Title: new("Pine clock")}, false},
		"the starting price":    {Patch{StartingPrice: new(Money(500))}, false},
		"a higher reserve":      {Patch{ReservePrice: new(Money(6000))}, false},
		"the rules":             {Patch{Preset: new(PresetFlash)}, false},
		"the currency":          {Patch{Currency: new("EUR")}, false},
		"the start":             {Patch{StartsAt: new(start + 1)}, false},
		"an earlier close":      {Patch{EndsAt: new(deadline - 1)}, false},
		"another description":   {Patch{Description: new("Chipped.")}, false},
		"fewer images":          {Patch{Images: &[]string{}}, false},
		"a longer description":  {Patch{Description: new("Working. Chipped.")}, true},
		"more images":           {Patch{Images: &[]string{"https://example.com/2", "https://example.com/1"}}, true},
		"a lower reserve":       {Patch{ReservePrice: new(Money(4000))}, true},
		"a later close":         {Patch{EndsAt: new(deadline + 1)}, true},
		"category and metadata": {Patch{Category: new("clocks"), Metadata: json.RawMessage(`{"a":1}`)}, true},
	} {
		t.Run(name, func(t *testing.T) {
			listed := func(t *Terms) {
				t.Description, t.Images, t.ReservePrice = "Working.", []string{"https://example.com/1"}, 5000
			}
			s := given(t, PresetStandard, listed)
			require.NotEmpty(t, s.Do(Amend{Patch: c.patch}), "anything goes before the first bid")
			require.Empty(t, s.Do(Amend{Patch: c.patch}), "the same again changes nothing")

			s = given(t, PresetStandard, listed)
			s.Bid("ann", 0, 4500)
			if c.fair {
				require.NotEmpty(t, s.Do(Amend{Patch: c.patch}))
				requireLead(t, s, "ann", 1000)
			} else {
				requireRefused(t, s, Amend{Patch: c.patch}, CodeUnfairToBidders)
			}
		})
	}
}

func TestMetadataThatIsOnlySpelledDifferentlyIsNoChange(t *testing.T) {
	s := given(t, PresetStandard, func(t *Terms) { t.Metadata = json.RawMessage(`{ "shelf": "\u0041" }`) })
	require.Empty(t, s.Do(Amend{Patch: Patch{Metadata: json.RawMessage(`{"shelf":"A"}`)}}))
}
