package domain

import (
	"cmp"
	"slices"

	"github.com/google/uuid"
)

// An Outage is a span in which bids could not be taken. IDs rise as outages are stored.
type Outage struct {
	ID    int64   `json:"id"`
	Start Instant `json:"start"`
	End   Instant `json:"end"`
}

// Outages are the outages that concern some auctions, in the order of their storing.
// The zero value is empty, and a copy is not affected by a later Add.
type Outages struct {
	list      []Outage
	latestEnd []Instant // of each outage and all before it, so that a search can stop early
}

// Add takes the next outage.
func (o *Outages) Add(outage Outage) {
	o.list, o.latestEnd = append(o.list, outage), append(o.latestEnd, max(o.LatestEnd(), outage.End))
}

// Len counts the outages.
func (o *Outages) Len() int { return len(o.list) }

// LatestEnd returns when the last of them ended or will end, or 0.
func (o *Outages) LatestEnd() Instant {
	if len(o.list) == 0 {
		return 0
	}
	return o.latestEnd[len(o.list)-1]
}

// OwedTo returns the first outage that must move the auction's deadline. It reads only the
// auction's state, so the answer is the same whenever and wherever it is asked.
func (o *Outages) OwedTo(s *State) (first Outage, owed bool) {
	deadline := s.Deadline()
	if len(o.list) == 0 || deadline == 0 {
		return first, false
	}
	earliestEnd := deadline.after(-s.Terms.Rules.OutageGrace)
	if len(s.GivenBack) > 0 {
		earliestEnd = min(earliestEnd, s.GivenBack[0].Start)
	}
	for i := len(o.list) - 1; i >= 0 && o.latestEnd[i] >= max(earliestEnd, s.RunsFrom); i-- {
		if s.lostTo(o.list[i], false) > 0 {
			first, owed = o.list[i], true
		}
	}
	return first, owed
}

// lostTo returns the time that an outage took from the deadline and that has not been given back.
// Outages that overlap count as one, so their order does not matter.
func (s *State) lostTo(outage Outage, following bool) Instant {
	deadline, grace := s.deadlineFor(following), s.Terms.Rules.OutageGrace
	shared, continues := s.GivenBack.overlap(outage)
	switch {
	case deadline == 0, !following && s.RunsFrom >= outage.End:
		return 0
	case continues:
		return outage.End - outage.Start - shared
	case deadline < outage.Start, !following && (grace == 0 || deadline > outage.End.after(grace)):
		return 0
	}
	return (outage.End - outage.Start).after(grace)
}

// deadlineFor returns the deadline that an outage may move. It takes nothing from a paused lot, but that
// must still follow the sale's others, to keep its place among them.
func (s *State) deadlineFor(following bool) Instant {
	if following && s.Status == StatusPaused {
		return s.EndsAt
	}
	return s.Deadline()
}

// lostInFormat1 is the rule that decided the histories of format 1. It compared an outage only with the last one.
func (s *State) lostInFormat1(outage Outage, following bool) Instant {
	deadline, grace, last := s.Deadline(), s.Terms.Rules.OutageGrace, s.LastOutage
	threatened := grace > 0 && deadline <= outage.End.after(grace) && s.DeadlineSetAt < outage.End
	if deadline < outage.Start || outage.ID <= last.ID || !following && !threatened {
		return 0
	}
	start := outage.Start
	if last.Start <= start && start < last.End {
		start = min(last.End, outage.End)
	}
	return (outage.End - start).after(grace)
}

// ApplyOutage gives back the time that an outage took from a deadline or an offer.
// Applying one twice, or one that is of no concern, gives no event.
type ApplyOutage struct {
	Outage    Outage
	FollowsID uuid.UUID // another lot of the sale that moved, so this one must too
	Format1   bool      // decide as that format did, to verify its histories
}

func (c ApplyOutage) decide(s *State, _ Facts) ([]Event, error) {
	rule, revision := s.lostTo, 1
	if c.Format1 {
		rule, revision = s.lostInFormat1, 0
	}
	following := c.FollowsID != uuid.Nil && s.Offer == nil
	from, lost := s.deadlineFor(following), rule(c.Outage, following)
	switch {
	case lost == 0:
		return nil, nil
	case s.Offer != nil:
		return []Event{&OfferExtended{From: from, ExpiresAt: from + lost, Outage: c.Outage, Revision: revision}}, nil
	}
	return []Event{&AuctionExtended{
		Reason: ReasonOutage, From: from, EndsAt: from + lost, Outage: c.Outage, FollowsID: c.FollowsID,
		Revision: revision,
	}}, nil
}

// evolveDeadline keeps what the outage rule needs to know of the present deadline.
func (s *State) evolveDeadline(event Event, at Instant) {
	switch e := event.(type) {
	case *AuctionExtended:
		s.GivenBack = s.GivenBack.with(e.Outage)
		return
	case *OfferExtended:
		s.GivenBack = s.GivenBack.with(e.Outage)
		return
	case *OfferMade:
		s.GivenBack = nil
	case *AuctionRescheduled: // a deadline that is moved back into an outage is owed it again
		s.GivenBack = s.GivenBack.endedBy(e.EndsAt.after(-s.Terms.Rules.OutageGrace))
	case *AuctionCreated, *AuctionPublished, *AuctionResumed:
	default:
		return
	}
	// The command's stamp counts, since an outage may be what kept it from being decided sooner.
	s.RunsFrom = cmp.Or(CauseOf(event).ReceivedAt, at)
}

// spans are stretches of time, in order and apart from each other. They are never changed in place.
type spans []span

type span struct {
	Start Instant `json:"start"`
	End   Instant `json:"end"`
}

func (s span) meets(o Outage) bool { return s.Start <= o.End && o.Start <= s.End }

// overlap returns how much of an outage the spans cover, and whether any of them meets it.
func (all spans) overlap(o Outage) (shared Instant, meets bool) {
	for _, s := range all {
		if s.meets(o) {
			shared, meets = shared+min(s.End, o.End)-max(s.Start, o.Start), true
		}
	}
	return shared, meets
}

func (all spans) with(o Outage) spans {
	if o.ID == 0 {
		return all
	}
	joined := span{o.Start, o.End}
	var before, after spans
	for _, s := range all {
		switch {
		case s.meets(o):
			joined = span{min(joined.Start, s.Start), max(joined.End, s.End)}
		case s.End < o.Start:
			before = append(before, s)
		default:
			after = append(after, s)
		}
	}
	return slices.Concat(before, spans{joined}, after)
}

func (all spans) endedBy(t Instant) spans {
	return slices.DeleteFunc(slices.Clone(all), func(s span) bool { return s.End > t })
}
