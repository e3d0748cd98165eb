package auditor

import "outcry/domain"

// clock is when bids may be taken.
type clock struct {
	startsAt, endsAt    domain.Instant
	pausedAt, resumedAt domain.Instant
	paused, ended       bool
	extensions          int
	owed                domain.Instant  // the deadline to which the next event must extend
	outages             []domain.Outage // those that have been made up for
}

func (a *Auditor) timeOf(receivedAt domain.Instant) domain.Instant {
	if a.terms.Rules.Clock == domain.ClockAuthority {
		return a.now
	}
	return receivedAt
}

func (c *clock) takesBidsAt(t domain.Instant) bool {
	inPause := c.pausedAt <= t && (c.paused || t < c.resumedAt)
	return !c.ended && !inPause && c.startsAt <= t && t < c.endsAt
}

func (a *Auditor) oweExtension(t domain.Instant) {
	rules := &a.terms.Rules
	left := a.endsAt - t
	if rules.SoftCloseWindow > 0 && left <= micros(rules.SoftCloseWindow) && left < micros(rules.SoftCloseExtension) &&
		a.extensions < rules.MaxExtensions {
		a.owed = t + micros(rules.SoftCloseExtension)
	}
}

func (a *Auditor) checkOwedExtension(event domain.Event) {
	var given domain.Instant
	if e, ok := event.(*domain.AuctionExtended); ok && e.Reason == domain.ReasonSoftClose {
		given = e.EndsAt
		a.extensions++
	}
	a.require(given == a.owed, "the soft close did not extend as the rules say")
	a.owed = 0
}

func (a *Auditor) checkClock(event domain.Event) {
	switch e := event.(type) {
	case *domain.AuctionCreated:
		a.startsAt, a.endsAt = e.StartsAt, e.EndsAt
	case *domain.AuctionPublished:
		a.require(a.endsAt == 0 && !a.ended, "it was published twice, or after its end")
		a.startsAt, a.endsAt = e.StartsAt, e.EndsAt
	case *domain.AuctionAmended:
		if !a.mendsBill(e.Changed) {
			a.requireOpen(e.Cause)
		}
		a.startsAt = e.StartsAt
	case *domain.ReserveLowered:
		a.requireOpen(e.Cause)
	case *domain.AuctionExtended:
		a.require(!a.ended && e.From == a.endsAt && e.EndsAt > e.From,
			"an extension does not move the deadline in force later")
		a.useOutage(e.Outage, e.Revision, e.EndsAt-e.From)
		a.endsAt = e.EndsAt
	case *domain.AuctionRescheduled:
		a.requireOpen(e.Cause)
		a.require(e.EndsAt > a.endsAt || len(a.standing) == 0, "the deadline came earlier under standing bids")
		a.forgetOutagesOver(e.EndsAt)
		a.endsAt = e.EndsAt
	case *domain.AuctionPaused:
		a.requireOpen(e.Cause)
		a.require(!a.paused, "it was paused twice")
		a.paused, a.pausedAt = true, e.ReceivedAt
	case *domain.AuctionResumed:
		a.resumedAt = e.ReceivedAt
		a.require(a.paused && !a.ended, "it was resumed while not paused")
		a.require(e.EndsAt-max(a.resumedAt, a.pausedAt) == a.endsAt-a.pausedAt,
			"the pause changed the time that was left")
		a.paused, a.endsAt = false, e.EndsAt
	case *domain.AuctionWithdrawn:
		a.requireOpen(e.Cause)
		a.ended = true
	case *domain.AuctionClosed:
		a.require(!a.ended, "it was closed twice, or after its withdrawal")
		a.require(a.bought != 0 || !a.paused && a.endsAt != 0 && a.endsAt <= a.now, "it was closed before its deadline")
		a.ended = true
	case *domain.OfferExtended:
		a.useOutage(e.Outage, e.Revision, e.ExpiresAt-e.From)
	case *domain.OfferMade:
		a.outages = nil
	}
}

func (a *Auditor) requireOpen(cause domain.Cause) {
	clockStands := a.paused || a.endsAt == 0
	a.require(!a.ended && (clockStands || cause.ReceivedAt < a.endsAt), "an operator changed it after its deadline")
}
