package domain_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	. "outcry/domain"
	"outcry/internal/testing/domaintest"
)

const grace = 2 * time.Minute

// makeUp applies all that the outages owe the auction.
func makeUp(s *story, outages Outages) {
	for outage, owed := outages.OwedTo(s.State); owed; outage, owed = outages.OwedTo(s.State) {
		s.Do(ApplyOutage{Outage: outage})
	}
}

func TestOutagesThatOverlapGiveBackTheirTimeOnceInAnyOrder(t *testing.T) {
	domaintest.Check(t, func(t *rapid.T) {
		// Each starts within those before it, and the first holds the deadline.
		from, to := deadline.Add(-time.Minute), deadline
		spans := []Outage{{Start: from, End: to}}
		for range rapid.IntRange(1, 5).Draw(t, "more") {
			inside := Instant(rapid.Int64Range(int64(from), int64(to)).Draw(t, "inside"))
			reach := rapid.Int64Range(1, 600e6)
			span := Outage{
				Start: inside - Instant(reach.Draw(t, "before")), End: inside + Instant(reach.Draw(t, "after")),
			}
			spans, from, to = append(spans, span), min(from, span.Start), max(to, span.End)
		}
		s, oneByOne := domaintest.New(t, domaintest.Terms(PresetStandard)), rapid.Bool().Draw(t, "one by one")
		var outages Outages
		for i, outage := range rapid.Permutation(spans).Draw(t, "order") {
			outage.ID = int64(i + 1)
			if outages.Add(outage); oneByOne {
				makeUp(s, outages)
			}
		}
		makeUp(s, outages)

		// Outages that were apart until a later one joined them have each given their grace.
		graces := s.EndsAt.Sub(deadline) - to.Sub(from)
		require.Zero(t, graces%grace)
		require.True(t, grace <= graces && graces <= grace*time.Duration(max(1, len(spans)-1)), graces)
	})
}

func TestADeadlineIsOwedAnOutageHoweverItGotThere(t *testing.T) {
	outage := Outage{ID: 1, Start: start.Add(time.Minute), End: start.Add(11 * time.Minute)}
	var outages Outages
	outages.Add(outage)
	inside := outage.End.Add(-time.Minute)
	for name, moveInside := range map[string]func(*story){
		"by resuming": func(s *story) {
			s.Do(Reschedule{EndsAt: start.Add(10 * time.Second)})
			s.Do(Pause{})
			s.Now = inside.Add(-10 * time.Second)
			s.Do(Resume{})
		},
		"by rescheduling": func(s *story) { s.Do(Reschedule{EndsAt: inside}) },
		"by rescheduling after it was made up for": func(s *story) {
			s.Do(Reschedule{EndsAt: inside})
			makeUp(s, outages)
			s.Do(Reschedule{EndsAt: inside})
		},
		"by a command that the outage itself held up": func(s *story) {
			s.Delay = 20 * time.Minute
			s.Do(Reschedule{EndsAt: inside})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := given(t, PresetStandard)
			moveInside(s)
			makeUp(s, outages)
			require.Equal(t, inside.Add(10*time.Minute+grace), s.EndsAt)
		})
	}
}

func TestFormat1CountedOnlyTheLastOutage(t *testing.T) {
	s := given(t, PresetStandard)
	s.Do(ApplyOutage{Outage: Outage{ID: 1, Start: deadline.Add(-time.Minute), End: deadline}, Format1: true})
	s.Do(ApplyOutage{
		Outage: Outage{ID: 2, Start: deadline.Add(-2 * time.Minute), End: deadline.Add(time.Minute)}, Format1: true,
	})
	require.Equal(t, deadline.Add(time.Minute+3*time.Minute+2*grace), s.EndsAt)
}

func TestLinkedLotsWithDifferentGracesStillCloseTogether(t *testing.T) {
	linked := func(id byte, grace Millis) *State {
		s := given(t, PresetStandard, func(terms *Terms) {
			terms.Lot, terms.Rules.OutageGrace = Lot{SaleID: uuid.UUID{9}, Number: "1", LinkGroup: "pair"}, grace
		})
		s.ID = uuid.UUID{id}
		return s.State
	}
	lots := []*State{linked(1, 1000), linked(2, 600_000)}
	var outages Outages
	outages.Add(Outage{ID: 1, Start: deadline.Add(-time.Minute), End: deadline})
	now := deadline.Add(5 * time.Minute) // past all that the shorter grace gives

	changes, _ := Ripple(nil, lots, ReachSale, outages, Facts{ReceivedAt: now, DecidedAt: now})

	for _, change := range changes {
		lots[change.Stream[0]-1].Evolve(change.Events[0], now)
	}
	require.Equal(t, []Instant{deadline.Add(11 * time.Minute), deadline.Add(11 * time.Minute)},
		[]Instant{lots[0].EndsAt, lots[1].EndsAt})
}
