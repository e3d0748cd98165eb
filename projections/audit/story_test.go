package audit_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/domaintest"
	"outcry/internal/testing/logtest"
	"outcry/projections/audit"
)

var (
	deadline = domaintest.Start.Add(time.Hour)
	asked    = domain.Cause{Key: "desk", Actor: "staff-7", Reason: "shill for ben"}
)

func given(t require.TestingT, preset domain.Preset, reserve domain.Money) *domaintest.Story {
	terms := domaintest.Terms(preset)
	terms.ReservePrice = reserve
	return domaintest.New(t, terms)
}

// duel has the events: 1 created, 2 to 4 accepted bids, 5 a refusal, 6 closed, 7 offer.
func duel(t require.TestingT) *domaintest.Story {
	s := given(t, domain.PresetStandard, 0)
	s.Bid("ann", 0, 2000)
	s.Bid("ben", 1500, 0)
	s.Bid("ben", 0, 3000)
	s.Bid("cyd", 7, 0)
	s.RunTo(deadline)
	return s
}

// chained hashes a story's events afresh, whatever has been done to them.
func chained(t require.TestingT, s *domaintest.Story) []eventlog.Record {
	var chain eventlog.Chain
	records := make([]eventlog.Record, len(s.Steps))
	for i, step := range s.Steps {
		records[i] = eventlog.Record{Stream: s.ID, Sequence: int64(i + 1), Time: step.Time, Event: step.Event}
		var err error
		records[i].Hash, err = chain.Link(records[i])
		require.NoError(t, err)
	}
	return records
}

func exported(t require.TestingT, s *domaintest.Story) string { return exportOf(t, chained(t, s)) }

func exportOf(t require.TestingT, records []eventlog.Record) string {
	var file bytes.Buffer
	exporter := audit.NewExporter(&file)
	for _, r := range records {
		require.NoError(t, exporter.Add(r))
	}
	require.NoError(t, exporter.Finish())
	return file.String()
}

// A shelf stores stories in a database on which no node runs.
type shelf struct {
	*logtest.History
	t testing.TB
}

func newShelf(t testing.TB) *shelf { return &shelf{logtest.New(t), t} }

func (s *shelf) commit(id uuid.UUID, steps ...domaintest.Step) {
	for _, step := range steps {
		s.Now = step.Time
		s.Append(id, step.Event)
	}
	s.Commit()
}

// store commits a story under a fresh id.
func (s *shelf) store(story *domaintest.Story) *audit.History {
	story.ID = eventlog.NewID()
	s.commit(story.ID, story.Steps...)
	history, err := audit.Open(s.t.Context(), s.Log, story.ID)
	require.NoError(s.t, err)
	return history
}

// longDuel has two bidders take turns, with a refusal after every ninth bid.
func longDuel(t require.TestingT, events int) *domaintest.Story {
	s := given(t, domain.PresetProxy, 0)
	for turn := 0; len(s.Steps) < events; turn++ {
		s.Now++
		if s.Bid([]string{"ann", "ben"}[turn%2], s.MinNextBid(), 0); turn%9 == 8 {
			s.Bid("cyd", 1, 0)
		}
	}
	return s
}
