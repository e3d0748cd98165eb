package projections

import (
	"crypto/sha256"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/bulk"
	"outcry/internal/store/eventlog"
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
	bidScope
	span  Interval
	start domain.Instant
	code  domain.Code
}

type bidScope struct {
	scope
	currency string
}

func bidScopeOf(t *domain.Terms) bidScope { return bidScope{scopeOf(t), t.Currency} }

type bidCounts map[bidTotal]int64

// heldBids are an auction's accepted bids of one minute. With many sellers, adding each
// to the fine grain would write two more rows for nearly every bid. So they ride in the
// row that a bid writes anyway, until the minute ends or something else happens.
type heldBids struct {
	minute domain.Instant
	bids   int32
}

// countBids takes a record that has just been applied. Held bids count under the terms that they were made under.
func (c *changes) countBids(before *domain.Auction, r *eventlog.Record, a *auction) {
	minute := truncate(r.Time, time.Minute)
	if a.held.bids > 0 && (minute != a.held.minute || eventlog.AttemptOf(r.Event) == nil) {
		total := bidTotal{grainFine, bidScopeOf(before.Terms), Minutely, a.held.minute, codeAccepted}
		c.bids[total] += int64(a.held.bids)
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
	category := bidScope{scope{category: a.Terms.Category}, a.Terms.Currency}
	c.bids[bidTotal{grainCategory, category, Minutely, minute, code}] += bids
	if code != codeAccepted {
		c.bids[bidTotal{grainFine, bidScopeOf(a.Terms), Minutely, minute, code}] += bids
	}
}

type bidCount struct {
	bidTotal
	bids int64
}

// series stands for the scope and the code in bid_minutes. No text here can hold a NUL.
func (t *bidTotal) series() uuid.UUID {
	var buffer [256]byte
	name := append(buffer[:0], t.saleID[:]...)
	for _, text := range [...]string{t.sellerID, t.category, t.currency, string(t.code)} {
		name = append(append(name, text...), 0)
	}
	sum := sha256.Sum256(name)
	return uuid.UUID(sum[:16])
}

var (
	seriesColumn = bulk.UUID("series", func(c bidCount) uuid.UUID { return c.series() })
	startColumn  = bulk.Timestamp("start", func(c bidCount) domain.Instant { return c.start })
	bidsColumn   = bulk.Bigint("bids", func(c bidCount) int64 { return c.bids })
)

var bidMinutesTable = newTotalsTable("bid_minutes", bulk.Columns[bidCount]{seriesColumn, startColumn},
	bulk.Columns[bidCount]{bidsColumn})

var bidTotalsTable = newTotalsTable("bid_totals",
	append(scopeColumns(func(c bidCount) scope { return c.scope }),
		bulk.Integer("grain", func(c bidCount) grain { return c.grain }),
		bulk.Text("span", func(c bidCount) Interval { return c.span }),
		bulk.Text("code", func(c bidCount) domain.Code { return c.code }),
		bulk.Text("currency", func(c bidCount) string { return c.currency }),
		startColumn, seriesColumn),
	bulk.Columns[bidCount]{bidsColumn},
)

// writeBidTotals takes counts by the minute, and adds the coarser ones that follow from them.
func writeBidTotals(w writer, minutes bidCounts) {
	fine, coarse := make([]bidCount, 0, len(minutes)), bidCounts{}
	for total, bids := range minutes {
		start := truncate(total.start, day)
		coarse[bidTotal{total.grain, total.bidScope, Daily, start, total.code}] += bids
		if total.grain == grainFine {
			fine = append(fine, bidCount{total, bids})
			continue
		}
		all := bidScope{currency: total.currency}
		coarse[total] += bids
		coarse[bidTotal{grainAll, all, Minutely, total.start, total.code}] += bids
		coarse[bidTotal{grainAll, all, Daily, start, total.code}] += bids
	}
	totals := make([]bidCount, 0, len(coarse))
	for total, bids := range coarse {
		totals = append(totals, bidCount{total, bids})
	}
	bidMinutesTable.add(w, fine)
	bidTotalsTable.add(w, totals)
}
