package auditor

import (
	"cmp"
	"slices"

	"outcry/domain"
)

// useOutage checks how far an outage moved a deadline: by what it adds to the time that the
// earlier ones cover, and by the grace if it meets none of them.
func (a *Auditor) useOutage(outage domain.Outage, revision int, moved domain.Instant) {
	if outage.ID == 0 {
		return
	}
	a.require(revision > 0 || !slices.Contains(a.outages, outage), "one outage was made up for twice")
	right := -covered(a.outages)
	meets := func(o domain.Outage) bool { return o.Start <= outage.End && outage.Start <= o.End }
	if !slices.ContainsFunc(a.outages, meets) {
		right += micros(a.terms.Rules.OutageGrace)
	}
	a.outages = append(a.outages, outage)
	right += covered(a.outages)
	// Format 1 compared an outage only with the one before it.
	a.require(revision == 0 || moved == right, "an outage did not give back its own time exactly once")
}

// forgetOutagesOver drops the outages that a deadline has been moved back into, with those that meet them.
func (a *Auditor) forgetOutagesOver(deadline domain.Instant) {
	slices.SortFunc(a.outages, func(x, y domain.Outage) int { return cmp.Compare(y.End, x.End) })
	from := deadline - micros(a.terms.Rules.OutageGrace) + 1
	for len(a.outages) > 0 && a.outages[0].End >= from {
		from, a.outages = min(from, a.outages[0].Start), a.outages[1:]
	}
}

// covered returns the time that lies in at least one of the outages, which it sorts.
func covered(outages []domain.Outage) (total domain.Instant) {
	slices.SortFunc(outages, func(x, y domain.Outage) int { return cmp.Compare(x.Start, y.Start) })
	var reached domain.Instant
	for _, o := range outages {
		total += max(0, o.End-max(o.Start, reached))
		reached = max(reached, o.End)
	}
	return total
}
