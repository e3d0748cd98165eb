//go:build slow

package faults

import (
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/internal/store/eventlog"
	"outcry/internal/view"
)

// notInTheLog is how a false sighting is reported.
func (c channel) notInTheLog() string { return string(c) + " told of something that is not in the log" }

// falseSightings holds all that the audience has been told against the log, and returns one complaint for each channel
// that was wrong.
func (a *audience) falseSightings(log *eventlog.Log) []string {
	a.mu.Lock()
	sightings := maps.Clone(a.sightings)
	a.mu.Unlock()
	complaints := map[channel]string{}
	for id, seen := range sightings {
		truth := a.truthOf(log, id)
		for _, s := range seen {
			if want := truth[s.sequence][s.channel]; want != s.claim && !a.mayBeLost(s.at.Add(-noticeTime), s.at) {
				complaints[s.channel] = fmt.Sprintf("%s: event %d of %s as %s, where the log has %q",
					s.channel.notInTheLog(), s.sequence, id, s.claim, want)
			}
		}
	}
	return slices.Collect(maps.Values(complaints))
}

// truthOf returns what each channel should say of each event of an auction.
func (a *audience) truthOf(log *eventlog.Log, id uuid.UUID) map[int64]map[channel]string {
	truth, stream := map[int64]map[channel]string{}, &eventlog.Stream{ID: id}
	for r, err := range log.Scan(a.t.Context(), id, 0, eventlog.Latest) {
		require.NoError(a.t, err)
		require.NoError(a.t, stream.Apply(r))
		progress := claimOf(view.ProgressOf(&stream.Auction.Auction, view.Audience{}, 0))
		truth[r.Sequence] = map[channel]string{
			byWebhook: r.Time.String(), byFeed: r.Hash.String(), byWatch: progress, byRead: progress,
		}
	}
	return truth
}

// feedSkippedNothing checks that the feed gave each of an auction's events, through every failover and restore.
func (c *checker) feedSkippedNothing(records []eventlog.Record) {
	given := map[string]bool{}
	for _, s := range c.audience.sightings[records[0].Stream] {
		given[s.claim] = true
	}
	for _, r := range records {
		if r.Sequence <= c.fed[r.Stream] && !given[r.Hash.String()] {
			c.complain("the feed skipped event %d of %s", r.Sequence, r.Stream)
			return
		}
	}
}

func (a *audience) count(by channel) (n int) {
	for _, seen := range a.sightings {
		for _, s := range seen {
			if s.channel == by {
				n++
			}
		}
	}
	return n
}
