package domaintest

import "outcry/domain"

// Erasure returns the command that erases the story so far. A story has no hashes, so the digests are left at zero.
func (s *Story) Erasure(cause domain.Cause) domain.Erase {
	erase := domain.Erase{Cause: cause}
	for i, step := range s.Steps {
		if domain.HoldsContent(step.Event) {
			erase.Events = append(erase.Events, domain.ErasedEvent{Sequence: int64(i + 1)})
		}
	}
	return erase
}
