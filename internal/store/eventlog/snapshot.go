package eventlog

import (
	"errors"

	"github.com/go-json-experiment/json"

	"outcry/domain"
)

const (
	// snapshotFormat must rise whenever Stream's JSON or the meaning of Evolve changes.
	// Snapshots of another format are ignored and, in time, overwritten.
	snapshotFormat = 3

	eraLength        = 1 << 16
	snapshotInterval = 2000
)

// wantsSnapshot spaces snapshots out as the state grows, so that their cost for each
// event stays constant. An erasure does away with the earlier ones.
func (s *Stream) wantsSnapshot(after domain.Event) bool {
	_, erased := after.(*domain.AuctionErased)
	return erased && !s.Whole() || s.Sequence-s.snapshotted >= int64(max(snapshotInterval, 4*s.entries()))
}

func (s *Stream) snapshot() ([]byte, error) {
	s.snapshotted = s.Sequence
	return json.Marshal(s)
}

// restore takes the state from a snapshot that was made at the given record.
func (s *Stream) restore(state []byte, at Record) error {
	s.snapshotted = at.Sequence
	if err := json.Unmarshal(state, s, strictly); err != nil {
		return err
	}
	if s.Chain.Last != at.Hash {
		return errors.New("the snapshot is of another history")
	}
	return nil
}
