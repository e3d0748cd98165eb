package domain

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// Place returns the text by which CompareLotNumbers puts a sale's lots in their running order. A lot without a
// running order has its number for one, so the two mix: an order of 12.5 comes between the lots 12 and 13.
func (l *Lot) Place() string {
	if l.RunningOrder == "" {
		return l.Number
	}
	const decimals = 9 // equal lengths make 12.25 less than 12.5
	whole, fraction, _ := strings.Cut(l.RunningOrder, ".")
	if fraction != "" && len(fraction) < decimals && strings.TrimFunc(whole+fraction, isDigit) == "" {
		return l.RunningOrder + strings.Repeat("0", decimals-len(fraction)) + " " + l.Number
	}
	return l.RunningOrder + " " + l.Number
}

func inRunningOrder(lots []*State) []*State {
	return slices.SortedFunc(slices.Values(lots), func(a, b *State) int {
		return CompareLotNumbers(a.Terms.Lot.Place(), b.Terms.Lot.Place())
	})
}

// A seat is an open lot of a published sale, as a ChangeLots leaves it.
type seat struct {
	lot      Lot
	closesAt Instant // 0 for a new lot
	stopped  Instant // how long its clock has stood still
	rank     int     // among the sale's open lots, before the change
	change   *LotChange
	moves    bool
}

// seated gives a close to each lot that the changes give a new place in a published sale: between the lots before and
// after it, which stay as they are. A lot whose place has passed gets none, and closes when it otherwise would.
func (s *Sale) seated(changes []LotChange, lots []*State, now Instant) []LotChange {
	reorders := func(c LotChange) bool { return c.Patch.RunningOrder != nil }
	if s.PublishedAt == 0 || !slices.ContainsFunc(changes, reorders) {
		return changes
	}
	changes = slices.Clone(changes)
	seats, after := seatsOf(changes, lots, now), Instant(0)
	for len(seats) > 0 {
		moving := slices.IndexFunc(seats, func(s seat) bool { return !s.moves })
		if moving < 0 {
			s.spread(seats, after, 0, now)
			break
		}
		s.spread(seats[:moving], after, seats[moving].closesAt, now)
		seats, after = seats[moving+1:], seats[moving].closesAt
	}
	return changes
}

// seatsOf returns the seats in their new order, with one for each link group.
func seatsOf(changes []LotChange, lots []*State, now Instant) (seats []seat) {
	byID := make(map[uuid.UUID]*LotChange, len(changes))
	for i := range changes {
		byID[changes[i].ID] = &changes[i]
	}
	for _, lot := range inRunningOrder(lots) {
		if closesAt := lot.closesAt(now); lot.hasClose() && closesAt > now {
			seats = append(seats, seat{lot.Terms.Lot, closesAt, closesAt - lot.EndsAt, len(seats), byID[lot.ID], false})
		}
		delete(byID, lot.ID)
	}
	for i, change := range changes {
		if byID[change.ID] != nil && *cmp.Or(change.Patch.RunningOrder, new("")) != "" {
			seats = append(seats, seat{change: &changes[i]})
		}
	}
	for i := range seats {
		seats[i].takeChange()
	}
	slices.SortStableFunc(seats, func(a, b seat) int { return CompareLotNumbers(a.lot.Place(), b.lot.Place()) })
	rank, seen := 0, map[string]bool{}
	for i := range seats {
		if s := &seats[i]; s.closesAt != 0 {
			s.moves, rank = s.moves && s.rank != rank, rank+1
		}
	}
	return slices.DeleteFunc(seats, func(s seat) bool {
		follows := seen[s.lot.LinkGroup]
		seen[s.lot.LinkGroup] = s.lot.LinkGroup != ""
		return follows || s.change != nil && s.change.Patch.EndsAt != nil
	})
}

func (s *seat) takeChange() {
	if s.change != nil {
		patch, was := &s.change.Patch, s.lot.RunningOrder
		set(&s.lot.Number, patch.LotNumber)
		set(&s.lot.RunningOrder, patch.RunningOrder)
		set(&s.lot.LinkGroup, patch.LinkGroup)
		s.moves = s.lot.RunningOrder != was
	}
}

// spread closes a run of lots evenly between two closes. Where one of those is 0, they are a stagger apart.
func (s *Sale) spread(run []seat, after, before, now Instant) {
	step, count := Instant(0).after(s.Terms.Stagger), Instant(len(run))
	switch {
	case after != 0 && before != 0:
		step = max(0, before-after) / (count + 1)
		step -= step % Instant(0).after(1)
	case before != 0:
		after = before - step*(count+1)
	case after == 0:
		for _, seat := range run {
			if seat.closesAt != 0 {
				after = min(cmp.Or(after, seat.closesAt-step), seat.closesAt-step)
			}
		}
	}
	if after == 0 || after+step <= max(now, s.Terms.StartsAt) {
		return
	}
	for i, seat := range run {
		seat.change.Patch.EndsAt = new(after + step*Instant(i+1) - seat.stopped)
	}
}
