package simulator

import (
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// drawTakeDown spares most auctions, so that they reach their close.
func (l *workload) drawTakeDown(cause domain.Cause) (uuid.UUID, domain.Command) {
	open := l.random.IntN(10) == 0
	id, a := l.pick(func(a *domain.State) bool { return a.Status.Open() == open })
	if a == nil || a.Status.Open() != open {
		return uuid.Nil, nil
	}
	return id, domain.TakeDown{Cause: cause}
}

// drawErase plans an erasure from the stored events, as a node does.
func (l *workload) drawErase(cause domain.Cause) (uuid.UUID, domain.Command) {
	id, a := l.pick(func(a *domain.State) bool { return a.TakenDownAt != 0 && a.ErasedAt == 0 })
	if a == nil || a.TakenDownAt == 0 || a.ErasedAt != 0 {
		return uuid.Nil, nil
	}
	erase := domain.Erase{Cause: cause}
	var chain eventlog.Chain
	for _, r := range l.w.db.records(id) {
		if domain.HoldsContent(r.Event) {
			entry, err := chain.Vouch(r)
			if err != nil {
				l.w.failf("%v", err)
			}
			erase.Events = append(erase.Events, entry)
		}
		_, _ = chain.Link(r) // it was stored, so it encodes
	}
	return id, erase
}

// scrub leaves a stream's records as a finished erasure does. Later loads and the final verification meet those.
func (s *stored) scrub() {
	for i := range s.records {
		s.records[i].Event = domain.Erased(s.records[i].Event)
	}
}
