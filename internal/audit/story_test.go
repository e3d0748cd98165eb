package audit_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/audit"
	"outcry/internal/domaintest"
	"outcry/internal/eventlog"
	"outcry/internal/pgtest"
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

func exported(t require.TestingT, s *domaintest.Story) string {
	var file bytes.Buffer
	exporter := audit.NewExporter(&file)
	for _, r := range chained(t, s) {
		require.NoError(t, exporter.Add(r))
	}
	require.NoError(t, exporter.Finish())
	return file.String()
}

// A shelf stores stories in a database on which no node runs.
type shelf struct {
	t      testing.TB
	pool   *pgxpool.Pool
	log    *eventlog.Log
	writer *eventlog.Writer
}

func newShelf(t testing.TB) *shelf {
	s, lease := &shelf{t: t, pool: pgtest.Pool(t)}, eventlog.Lease{Node: uuid.New()}
	require.NoError(t, s.pool.QueryRow(t.Context(), `
		WITH node AS (INSERT INTO nodes (id, url, joined_at, heartbeat_at, eligible, committed_at, seen_commit, watermarks)
			VALUES ($1, '', now(), now(), false, 0, 0, '{}') RETURNING id)
		INSERT INTO leases (node) SELECT id FROM node RETURNING epoch`, lease.Node).Scan(&lease.Epoch))
	var err error
	s.log, err = eventlog.Open(t.Context(), s.pool.Config())
	require.NoError(t, err)
	t.Cleanup(s.log.Close)
	s.writer, err = s.log.NewWriter(t.Context(), lease)
	require.NoError(t, err)
	t.Cleanup(func() { s.writer.Close(t.Context()) })
	return s
}

func (s *shelf) commit(id uuid.UUID, steps ...domaintest.Step) {
	stream, err := s.log.LoadAt(s.t.Context(), id, eventlog.Latest)
	require.NoError(s.t, err)
	var group eventlog.Group
	for _, step := range steps {
		_, err := group.Append(stream, step.Event, step.Time)
		require.NoError(s.t, err)
	}
	_, err = s.writer.Commit(s.t.Context(), &group)
	require.NoError(s.t, err)
}

// store commits a story under a fresh id.
func (s *shelf) store(story *domaintest.Story) *audit.History {
	story.ID = eventlog.NewID()
	s.commit(story.ID, story.Steps...)
	history, err := audit.Open(s.t.Context(), s.log, story.ID)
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
