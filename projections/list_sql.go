package projections

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
)

// A list must cost what its page does, however large the table. PostgreSQL would take the
// rows that a filter wants to be spread evenly, walk any index that has the right order,
// and so read all the live auctions to reach the first closed one. The queries here, run
// by askByIndex, leave it one index to choose.

// A listing is a query on its way to SQL.
type listing struct {
	AuctionQuery
	after place
	among [][16]byte // if not nil, only these
}

// A place is an auction's values of the columns that lists sort by.
type place struct {
	id       uuid.UUID
	endsAt   time.Time
	lotOrder string
}

func (p Position) place() place { return place{p.ID, p.EndsAt.Time(), lotOrder(p.Lot)} }

const listColumns = `id, ends_at, lot_order, state`

// rows returns the query for listColumns of the next auctions, in order.
func (l listing) rows(limit int) (*filter, string) {
	f := new(filter)
	if l.Order.start(f, l.after); l.among != nil || l.ExternalID != "" || l.SaleID != uuid.Nil {
		return f, l.fromFew(f, ` LIMIT `+f.arg(limit))
	}
	return f, l.byStatus(f, ` LIMIT `+f.arg(limit))
}

// fromFew reads a set of auctions whose size is bounded, and only then filters it.
func (l listing) fromFew(f *filter, limit string) string {
	indexOrder := ""
	switch {
	case l.among != nil:
		if f.add(`id = ANY (?)`, l.among); !l.Order.byClose() {
			indexOrder = l.Order.orderBy()
		}
	case l.ExternalID != "":
		f.add(`external_id = ? AND external_id <> ''`, l.ExternalID)
	default:
		f.add(`sale_id = ? AND `+inASale, l.SaleID)
		if indexOrder = l.Order.orderBy(); !l.Order.byClose() {
			indexOrder = ByEnding.orderBy()
		}
	}
	few := `SELECT * FROM auctions a` + f.where() + indexOrder + ` OFFSET 0`

	f.conditions = nil
	f.add(`status = ANY (?)`, l.statuses())
	if l.ExternalID != "" {
		f.add(`external_id = ?`, l.ExternalID)
	}
	if l.SaleID != uuid.Nil {
		f.add(`sale_id = ?`, l.SaleID)
	}
	l.filterRest(f)
	return `SELECT ` + listColumns + ` FROM (` + few + `) a` + f.where() + l.Order.orderBy() + limit
}

// byStatus merges a page from each status. A column that is bounded from both sides, and
// not equated, stays part of the order, which only the index on that column then gives.
func (l listing) byStatus(f *filter, limit string) string {
	leading := "status"
	switch {
	case l.AwaitsOperator:
		f.add(`status = wanted`)
		l.Status = cmp.Or(l.Status, domain.StatusClosed)
		leading = "awaits_operator"
	case l.SellerID != "":
		f.add(`status = wanted AND seller_id BETWEEN ? AND ?`, l.SellerID, l.SellerID)
		leading, l.SellerID = "seller_id", ""
	case l.Category != "":
		f.add(`status = wanted AND category BETWEEN ? AND ? AND category <> ''`, l.Category, l.Category)
		leading, l.Category = "category", ""
	default:
		f.add(`status BETWEEN wanted AND wanted`)
	}
	l.filterRest(f)
	page := `SELECT ` + listColumns + ` FROM auctions a` + f.where() + l.Order.orderBy(leading) + limit
	statuses := `unnest(` + f.arg(l.statuses()) + `::text[]) wanted`
	return `SELECT a.* FROM ` + statuses + `, LATERAL (` + page + `) a` + l.Order.orderBy() + limit
}

func (l listing) filterRest(f *filter) {
	f.add(notStaged)
	if l.SellerID != "" {
		f.add(`seller_id = ?`, l.SellerID)
	}
	if l.Category != "" {
		f.add(`category = ?`, l.Category)
	}
	if l.EndsAfter != 0 {
		f.add(`ends_at >= ?`, l.EndsAfter.Time())
	}
	if l.EndsBefore != 0 {
		f.add(`ends_at < ?`, l.EndsBefore.Time())
	}
	if l.AwaitsOperator {
		f.add(`awaits_operator BETWEEN true AND true AND awaits_operator`)
	}
	if !l.Drafts {
		f.add(`published`)
	}
}

func (l listing) statuses() []domain.Status {
	return slices.DeleteFunc([]domain.Status{
		domain.StatusDraft, domain.StatusScheduled, domain.StatusLive, domain.StatusPaused,
		domain.StatusClosed, domain.StatusSettled, domain.StatusUnsold, domain.StatusWithdrawn, domain.StatusCancelled,
	}, func(s domain.Status) bool {
		wanted := l.Status == "" || l.Status == s ||
			l.Status == AnyOpen && s.Open() && s != domain.StatusDraft || l.Status == AnyEnded && !s.Open()
		return !wanted || s == domain.StatusDraft && !l.Drafts
	})
}

func (o Order) byClose() bool { return o == ByEnding || o == ByEnded }

// orderBy returns the clause for rows named a, which sorts first by any leading columns.
func (o Order) orderBy(leading ...string) string {
	columns, direction := []string{"id"}, " DESC"
	if o.byClose() {
		columns = []string{"ends_at", "lot_order", "id"}
	}
	if o == ByEnding {
		direction = ""
	}
	return ` ORDER BY a.` + strings.Join(append(leading, columns...), direction+", a.") + direction
}

// start adds the condition that starts a page.
func (o Order) start(f *filter, after place) {
	switch {
	case after.id == uuid.Nil:
	case o == ByEnding:
		f.add(`(ends_at, lot_order, id) > (?, ?, ?)`, after.endsAt, after.lotOrder, after.id)
	case o == ByEnded:
		f.add(`(ends_at, lot_order, id) < (?, ?, ?)`, after.endsAt, after.lotOrder, after.id)
	default:
		f.add(`id < ?`, after.id)
	}
}
