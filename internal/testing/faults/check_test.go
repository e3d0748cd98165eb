//go:build slow

package faults

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/outcrytest"
)

// What a broken promise is reported as.
const (
	lostAnswer = "an answer is not in the log"
	twoOwners  = "a node committed to a partition that was not its own"
	lostInTime = "a bid received in time was refused as late"

	lostHistoryShown = "a node showed a lost history after it had taken bids in the new one"
)

// A checker holds the log against what the crowd was told.
type checker struct {
	*crowd
	stored       []outage
	closes, paid int
	fed          map[uuid.UUID]int64 // the last sequence of each auction that should have come by the feed
}

func check(c *crowd) *checker {
	log := c.openLog()
	defer log.Close()
	ch := &checker{crowd: c, fed: map[uuid.UUID]int64{}}
	for _, id := range c.audience.lots {
		last, err := log.Last(c.t.Context(), id)
		require.NoError(c.t, err)
		ch.fed[id] = last
	}
	c.audience.awaitFeed()
	c.audience.stop()
	c.problems = append(c.problems, c.audience.falseSightings(log)...)

	byAuction := map[uuid.UUID][]*bid{}
	for _, b := range c.answered {
		byAuction[b.AuctionID] = append(byAuction[b.AuctionID], b)
	}
	for id, bids := range byAuction {
		var records []eventlog.Record
		for record, err := range log.Scan(c.t.Context(), id, 0, eventlog.Latest) {
			require.NoError(c.t, err)
			records = append(records, record)
		}
		ch.orderAgreesWithRealTime(ch.answersAreStoredOnce(bids, records))
		ch.feedSkippedNothing(records)
		ch.oneOutcome(records)
	}
	if n := value[int](c.rig, `SELECT count(*) FROM rig.trespasses`); n > 0 {
		c.complain("%s, %d times", twoOwners, n)
	}
	if output, code := outcrytest.Run(c.t, "verify", "--database-url", c.url()); code != 0 {
		c.complain("outcry verify failed: %s", output)
	}
	return ch
}

// answersAreStoredOnce returns the bids whose answers are in the log.
func (c *checker) answersAreStoredOnce(bids []*bid, records []eventlog.Record) (kept []*bid) {
	stored := map[string]answer{}
	for _, r := range records {
		a := eventlog.AttemptOf(r.Event)
		if a == nil {
			continue
		}
		if _, twice := stored[a.IdempotencyKey]; twice {
			c.complain("key %s is in the log twice", a.IdempotencyKey)
		}
		want := answer{true, "", a.Leading, a.Price, int64(a.MinNextBid), a.EndsAt, r.Sequence, r.Hash, a.ReceivedAt}
		if rejected, ok := r.Event.(*domain.BidRejected); ok {
			want.Accepted, want.Code = false, rejected.Code
		}
		stored[a.IdempotencyKey] = want
	}
	for _, b := range bids {
		if stored[b.IdempotencyKey] == b.answer {
			kept = append(kept, b)
		} else if !c.mayBeLost(b.triedAt, b.answeredAt) {
			c.complain("%s: %+v, where it has %+v", lostAnswer, *b, stored[b.IdempotencyKey])
		}
	}
	if len(stored) > len(bids) {
		c.complain("auction %s has %d bids, and only %d were sent", records[0].Stream, len(stored), len(bids))
	}
	return kept
}

// orderAgreesWithRealTime checks that no bid comes after one that was sent only when it had
// been answered. As verify decides the log's order again, that makes the history linearizable.
func (c *checker) orderAgreesWithRealTime(bids []*bid) {
	slices.SortFunc(bids, func(a, b *bid) int { return cmp.Compare(a.answer.Sequence, b.answer.Sequence) })
	var latestSent time.Time
	for _, b := range bids {
		if b.answeredAt.Before(latestSent) {
			c.complain("bid %d of auction %s was answered before an earlier one was sent",
				b.answer.Sequence, b.AuctionID)
		}
		if b.sent.After(latestSent) {
			latestSent = b.sent
		}
	}
}

func (c *checker) oneOutcome(records []eventlog.Record) {
	closes, paid := 0, 0
	for _, r := range records {
		switch e := r.Event.(type) {
		case *domain.AuctionClosed:
			closes++
			if records[0].Event.(*domain.AuctionCreated).Rules.OutageGrace > 0 {
				c.closedOutsideOutages(r, e.EndsAt)
			}
		case *domain.OfferPaid:
			paid++
		case *domain.BidRejected:
			if e.Code == domain.CodeAuctionClosed && e.ReceivedAt < e.EndsAt {
				c.complain("%s: event %d of auction %s, by %v",
					lostInTime, r.Sequence, r.Stream, e.EndsAt.Sub(e.ReceivedAt))
			}
		}
	}
	if closes > 1 || paid > 1 {
		c.complain("auction %s has %d closes and %d payments", records[0].Stream, closes, paid)
	}
	c.closes, c.paid = c.closes+closes, c.paid+paid
}

func (c *checker) closedOutsideOutages(closed eventlog.Record, endsAt domain.Instant) {
	for _, o := range c.outages() {
		if eventlog.PartitionSet(o.Partitions).Has(eventlog.PartitionOf(closed.Stream)) &&
			endsAt.Time().After(o.Start) && endsAt.Time().Before(o.End) && closed.Time.Time().After(o.End) {
			c.complain("auction %s closed on a deadline within the outage %+v", closed.Stream, o)
		}
	}
}

type outage struct {
	Partitions int64
	Start, End time.Time
	Kind       string
}

func (c *checker) outages() []outage {
	if c.stored == nil {
		c.connected(c.url(), func(conn *pgx.Conn) (err error) {
			rows, _ := conn.Query(c.t.Context(), `SELECT partitions, started_at, ended_at, kind FROM outages`)
			c.stored, err = pgx.CollectRows(rows, pgx.RowToStructByPos[outage])
			return err
		})
	}
	return c.stored
}
