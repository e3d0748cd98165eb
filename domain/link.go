package domain

import (
	"github.com/google/uuid"
)

// links keeps the lots of a link group closing together through a ChangeLots.
type links struct {
	now     Instant
	changed map[uuid.UUID]Auction // linked or once linked lots, as the command leaves them
	added   []uuid.UUID
	groups  map[string]*linkGroup // those that a lot joined, or of which one was moved
}

type linkGroup struct {
	index     int // of the change that concerns it
	closesAt  Instant
	pausedLot string // the number of a paused lot that joined it
	named     bool   // a change gave the close; otherwise it is the latest of its lots'
}

// closesAt returns the close that the auction would have if its clock ran from now on.
func (a *Auction) closesAt(now Instant) Instant { return a.EndsAt + max(0, now-a.clockAt(now)) }

func (a *Auction) hasClose() bool { return a.Status.Open() && a.Status != StatusDraft }

// note takes in the events that a change gave a lot.
func (l *links) note(index int, lot Auction, patch *Patch, events []Event, at Instant) error {
	was := ""
	if lot.Terms != nil {
		was = lot.Terms.Lot.LinkGroup
	} else {
		l.added = append(l.added, lot.ID)
	}
	if len(events) == 0 || was == "" && patch.LinkGroup == nil {
		return nil
	}
	for _, event := range events {
		lot.Evolve(event, at)
	}
	l.changed[lot.ID] = lot
	name, moved := lot.Terms.Lot.LinkGroup, patch.EndsAt != nil
	if name == "" || !lot.hasClose() || name == was && !moved {
		return nil
	}
	group, closesAt := l.groups[name], lot.closesAt(l.now)
	switch {
	case group == nil:
		group = &linkGroup{index: index, closesAt: closesAt, named: moved}
		l.groups[name] = group
	case moved && !group.named:
		group.index, group.closesAt, group.named = index, closesAt, true
	case moved && group.closesAt != closesAt:
		return invalid("ends_at", "must be the same for all the lots of the link group %q", name)
	}
	if name != was && lot.Status == StatusPaused {
		group.pausedLot = lot.Terms.Lot.Number
	}
	return nil
}

// align reschedules each open lot of the noted groups that does not close with its group.
func (l *links) align(lots []*State, cause Cause, f Facts) (changes []Change, failures LotErrors) {
	members := l.members(lots)
	for _, lot := range members {
		if group := l.groups[lot.Terms.Lot.LinkGroup]; !group.named {
			group.closesAt = max(group.closesAt, lot.closesAt(l.now))
		}
	}
	for _, lot := range members {
		group := l.groups[lot.Terms.Lot.LinkGroup]
		if group.pausedLot != "" && lot.Status == StatusLive { // linking would stop it, unasked
			err := invalid("link_group", "has lot %s, which is running; resume this lot, or pause that one",
				lot.Terms.Lot.Number)
			failures, group.pausedLot = append(failures, LotError{group.index, group.pausedLot, err}), ""
		}
		move := Reschedule{EndsAt: lot.EndsAt + group.closesAt - lot.closesAt(l.now), Cause: cause}
		if events, err := Decide(&State{Auction: lot}, move, f); err != nil {
			failures = append(failures, LotError{group.index, lot.Terms.Lot.Number, err})
		} else if len(events) > 0 {
			changes = append(changes, Change{lot.ID, events})
		}
	}
	return changes, failures
}

func (l *links) members(lots []*State) (members []Auction) {
	consider := func(lot Auction) {
		if lot.Terms != nil && lot.hasClose() && l.groups[lot.Terms.Lot.LinkGroup] != nil {
			members = append(members, lot)
		}
	}
	for _, lot := range lots {
		if changed, ok := l.changed[lot.ID]; ok {
			consider(changed)
		} else {
			consider(lot.Auction)
		}
	}
	for _, id := range l.added {
		consider(l.changed[id])
	}
	return members
}
