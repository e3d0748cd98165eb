package projections

import (
	"time"

	"github.com/jackc/pgx/v5"

	"outcry/domain"
	"outcry/internal/eventlog"
)

// Bids are counted by the minute and by the day in which they were decided. A void is
// counted when it is made, so a past minute never changes.

// These stand beside the codes of refusals.
const (
	codeAccepted domain.Code = "ACCEPTED"
	codeVoided   domain.Code = "VOIDED"
)

// A bidTotal names one count.
type bidTotal struct {
	grain grain
	scope
	minute domain.Instant
	code   domain.Code
}

// heldBids are an auction's accepted bids of one minute. With many sellers, adding each
// to the fine grain would write two more rows for nearly every bid. So they ride in the
// row that a bid writes anyway, until the minute ends or something else happens.
type heldBids struct {
	minute domain.Instant
	bids   int32
}

// countBids takes a record that is about to be applied.
func (c *changes) countBids(a *auction, r *eventlog.Record) {
	minute := truncate(r.Time, time.Minute)
	if a.held.bids > 0 && (minute != a.held.minute || eventlog.AttemptOf(r.Event) == nil) {
		c.bids[bidTotal{grainFine, scopeOf(a.Terms), a.held.minute, codeAccepted}] += int64(a.held.bids)
		a.held = heldBids{}
	}
	code, bids := codeAccepted, int64(1)
	switch e := r.Event.(type) {
	case *domain.BidPlaced:
		a.held = heldBids{minute, a.held.bids + 1}
	case *domain.BidRejected:
		code = e.Code
	case *domain.BidVoided:
		code, bids = codeVoided, int64(len(e.BidSequences))
	default:
		return
	}
	c.bids[bidTotal{grainCategory, scope{category: a.Terms.Category}, minute, code}] += bids
	if code != codeAccepted {
		c.bids[bidTotal{grainFine, scopeOf(a.Terms), minute, code}] += bids
	}
}

type bidCount struct {
	bidTotal
	bids int64
}

var bidColumns = append(scopeColumns(func(c bidCount) scope { return c.scope }),
	col("grain", "integer", func(c bidCount) int32 { return int32(c.grain) }),
	col("minute", "timestamptz", func(c bidCount) time.Time { return c.minute.Time() }),
	col("code", "text", func(c bidCount) string { return string(c.code) }),
	col("bids", "bigint", func(c bidCount) int64 { return c.bids }),
)

var addBids = `
	INSERT INTO bid_totals AS t (grain, seller_id, sale_id, category, span, start, code, bids)
	SELECT grain, seller_id, sale_id, category, span, date_bin(length, minute, 'epoch'), code, sum(bids)
	FROM (` + bidColumns.rows() + `) changes, (VALUES ('minute', interval '1 minute'), ('day', '24 hours')) spans (span, length)
	GROUP BY 1, 2, 3, 4, 5, 6, 7
	ON CONFLICT (grain, seller_id, sale_id, category, span, start, code) DO UPDATE SET bids = t.bids + excluded.bids`

func writeBidTotals(batch *pgx.Batch, totals map[bidTotal]int64) {
	var counts []bidCount
	for total, bids := range totals {
		if counts = append(counts, bidCount{total, bids}); total.grain == grainCategory {
			counts = append(counts, bidCount{bidTotal{grainAll, scope{}, total.minute, total.code}, bids})
		}
	}
	if len(counts) > 0 {
		batch.Queue(addBids, bidColumns.arrays(counts)...)
	}
}
