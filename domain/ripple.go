package domain

import (
	"cmp"
	"slices"

	"github.com/google/uuid"
)

// A Reach says which auctions a decision must be able to read.
type Reach int

// Each reach includes those before it.
const (
	ReachAuction   Reach = iota // the auction itself
	ReachLinkGroup              // the lots that are linked to it
	ReachSale                   // all the lots of its sale
)

// Ripple returns a command's changes followed by all that they cause: linked lots stop, start
// and close together, and no deadline is left inside an outage. With no changes, it returns
// what the outages alone cause.
//
// The auctions are all those within a reach, as they were before the changes. If that is too few,
// Ripple returns only the wider reach that it needs. The result is the same for any reach that is
// wide enough, and the auctions are left as they are.
func Ripple(changes []Change, auctions []*State, reach Reach, outages Outages, f Facts) ([]Change, Reach) {
	r := ripple{facts: f, auctions: slices.Clip(auctions), changes: slices.Clip(changes)}
	for _, change := range changes {
		r.note(change)
	}
	for {
		if reach < r.needs {
			return nil, r.needs
		}
		r.keepGroupsTogether()
		outage, leader := r.firstOwed(&outages)
		switch {
		case leader == nil:
			return r.changes, reach
		case leader.Terms.InSale() && leader.Offer == nil && reach < ReachSale:
			return nil, ReachSale
		}
		r.giveBack(outage, leader)
	}
}

// A ripple tries changes out on copies of the auctions that they concern.
type ripple struct {
	facts    Facts
	auctions []*State
	changes  []Change
	places   map[uuid.UUID]int    // into auctions; nil until the first change
	copied   []bool               // beside auctions; nil while they are still the caller's
	groups   map[string]groupMove // the link groups that are out of step
	needs    Reach
}

// A groupMove is what the lots of a link group must do because one of them has changed.
type groupMove struct {
	resume bool
	pause  bool // if any of them is paused
	cause  Cause
}

// note applies a change to a copy of its auction.
func (r *ripple) note(change Change) {
	if len(change.Events) == 0 {
		return
	}
	_, created := change.Events[0].(*AuctionCreated)
	s := r.copyOf(change.Stream, created)
	if s == nil { // the sale's own stream
		return
	}
	for _, event := range change.Events {
		s.evolveCopy(event, r.facts.DecidedAt)
		if group := s.Terms.Lot.LinkGroup; group != "" && s.hasClose() {
			r.noteMove(group, event)
		}
	}
}

func (r *ripple) copyOf(id uuid.UUID, created bool) *State {
	if r.copied == nil {
		r.auctions, r.copied = slices.Clone(r.auctions), make([]bool, len(r.auctions))
		r.places = make(map[uuid.UUID]int, len(r.auctions))
		for i, s := range r.auctions {
			r.places[s.ID] = i
		}
	}
	i, found := r.places[id]
	switch {
	case !found && !created:
		return nil
	case !found:
		i, r.places[id] = len(r.auctions), len(r.auctions)
		r.auctions, r.copied = append(r.auctions, &State{Auction: Auction{ID: id}}), append(r.copied, true)
	case !r.copied[i]:
		r.auctions[i], r.copied[i] = new(*r.auctions[i]), true
	}
	return r.auctions[i]
}

func (r *ripple) noteMove(group string, event Event) {
	move := r.groups[group]
	switch e := event.(type) {
	case *AuctionResumed:
		move = groupMove{resume: true, cause: e.Cause}
	case *AuctionAmended:
		if !slices.Contains(e.Changed, "link_group") {
			return
		}
		move, r.needs = groupMove{pause: true, cause: e.Cause}, ReachSale // its new group was out of reach
	case *AuctionPaused, *AuctionCreated:
		move = groupMove{pause: true, cause: CauseOf(e)}
	case *AuctionExtended, *AuctionRescheduled:
	default:
		return
	}
	if r.groups == nil {
		r.groups = map[string]groupMove{}
	}
	r.groups[group], r.needs = move, max(r.needs, ReachLinkGroup)
}

// try adds what a command gives an auction. One that is in no state to take it is passed over.
func (r *ripple) try(s *State, command Command) {
	id := s.ID
	if i, found := r.places[id]; found {
		s = r.auctions[i]
	}
	if events, err := Decide(s, command, r.facts); err == nil && len(events) > 0 {
		r.changes = append(r.changes, Change{id, events})
		r.note(Change{id, events})
	}
}

// keepGroupsTogether brings each link group that was disturbed back into step.
func (r *ripple) keepGroupsTogether() {
	if len(r.groups) == 0 {
		return
	}
	var names []string
	members := map[string][]*State{}
	for i, lot := range r.auctions {
		name := lot.Terms.Lot.LinkGroup
		// A lot whose time has run out is left to close, unless an outage has just moved it.
		ranOut := lot.clockRuns() && lot.EndsAt <= r.facts.ReceivedAt && !r.copied[i]
		if _, disturbed := r.groups[name]; disturbed && lot.hasClose() && !ranOut {
			if members[name] = append(members[name], lot); len(members[name]) == 1 {
				names = append(names, name)
			}
		}
	}
	for _, name := range names {
		r.stopOrStart(members[name], r.groups[name])
		r.closeTogether(members[name])
	}
	r.groups = nil
}

func (r *ripple) stopOrStart(lots []*State, move groupMove) {
	anyPaused := slices.ContainsFunc(lots, func(lot *State) bool { return lot.Status == StatusPaused })
	for _, lot := range lots {
		switch {
		case move.resume:
			r.try(lot, Resume{Cause: move.cause})
		case move.pause && anyPaused:
			r.try(lot, Advance{To: r.facts.ReceivedAt}) // a start that is due
			r.try(lot, Pause{move.cause})
		}
	}
}

func (r *ripple) closeTogether(lots []*State) {
	var last FollowLink
	for _, lot := range lots {
		lot = r.auctions[r.places[lot.ID]]
		if lot.clockRuns() && cmp.Or(cmp.Compare(lot.EndsAt, last.EndsAt), CompareIDs(last.LotID, lot.ID)) > 0 {
			last = FollowLink{LotID: lot.ID, EndsAt: lot.EndsAt}
		}
	}
	for _, lot := range lots {
		r.try(lot, last)
	}
}

// firstOwed returns the first outage that any auction is owed, and the auction that leads the move:
// of the lots that it threatens the first to close, or else one with an offer.
func (r *ripple) firstOwed(outages *Outages) (first Outage, leader *State) {
	for _, s := range r.auctions {
		outage, owed := outages.OwedTo(s)
		if owed && (leader == nil || cmp.Or(cmp.Compare(outage.ID, first.ID), compareLeaders(s, leader)) < 0) {
			first, leader = outage, s
		}
	}
	return first, leader
}

func compareLeaders(a, b *State) int {
	switch {
	case a.Offer == nil && b.Offer != nil:
		return -1
	case a.Offer != nil && b.Offer == nil:
		return 1
	}
	return cmp.Or(cmp.Compare(a.Deadline(), b.Deadline()), CompareIDs(a.ID, b.ID))
}

// giveBack moves the deadlines that an outage threatens. The sale's later lots follow, to keep their order.
func (r *ripple) giveBack(outage Outage, leader *State) {
	leads := leader.Offer == nil
	for _, s := range r.auctions {
		command := ApplyOutage{Outage: outage}
		if leads && s.lostTo(outage, false) == 0 {
			command.FollowsID = leader.ID
		}
		r.try(s, command)
	}
}
