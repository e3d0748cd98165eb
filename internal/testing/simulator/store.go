package simulator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// A store is the database as one node's tasks reach it, through that node's faults.
type store struct {
	*node
	lease eventlog.Lease
}

var errConnection = errors.New("the connection broke")

// write runs a transaction. When its verdict is lost it may have happened, or never will, or happens later.
func (s *store) write(work func() error) error {
	switch {
	case s.cut():
		return errConnection
	case !s.chance(s.weather.lostVerdict):
		return work()
	}
	s.count("lost verdict", s.node)
	switch s.random.IntN(3) {
	case 0:
		_ = work()
	case 1:
		s.after(s.delay(2*time.Millisecond), func() { _ = work() })
	}
	return errConnection
}

// change is write for a fenced change to the cluster.
func (s *store) change(work func()) error {
	lease := s.lease
	err := s.write(func() error {
		err := s.db.holdLease(lease)
		if err == nil {
			work()
			s.checker.noteProof(s.id)
		}
		return err
	})
	if err == nil {
		s.beat()
	}
	return err
}

func (s *store) read() error {
	if s.cut() || s.chance(s.weather.failedRead) {
		return errConnection
	}
	return nil
}

func (s *store) Renew(context.Context) (eventlog.PartitionSet, error) {
	row := s.db.row(s.id)
	if s.cut() || row == nil {
		return 0, errConnection
	}
	s.db.epochs++
	row.epoch, s.lease = s.db.epochs, eventlog.Lease{Node: s.id, Epoch: s.db.epochs}
	s.beat()
	return s.db.ownedBy(s.id), nil
}

func (s *store) Commit(_ context.Context, g *eventlog.Group) (number int64, _ error) {
	if g.Len() > 0 && s.chance(s.weather.rejected) {
		s.count("rejected commit", s.node)
		return 0, fmt.Errorf("%w: by chance", eventlog.ErrRejected)
	}
	t := transactionOf(s.lease, g)
	err := s.write(func() (err error) {
		number, err = s.db.commit(t)
		return err
	})
	return number, err
}

func (s *store) Claim(_ context.Context, wanted eventlog.PartitionSet) (claimed eventlog.PartitionSet, _ error) {
	err := s.change(func() { claimed = s.db.claim(s.node, wanted) })
	s.tracef("node %.4s claims %x", s.id, claimed)
	return claimed, err
}

func (s *store) Release(_ context.Context, partitions eventlog.PartitionSet, servedUntil domain.Instant) error {
	s.count("hand-over", s.node)
	return s.change(func() { s.db.release(partitions&s.db.ownedBy(s.id), servedUntil) })
}

func (s *store) ReportGap(_ context.Context, partitions eventlog.PartitionSet, start domain.Instant) error {
	return s.change(func() { s.db.storeGap(cluster.KindCommitGap, partitions, start, s.clock()) })
}

func (s *store) Hasten(_ context.Context, partitions eventlog.PartitionSet, now, until domain.Instant, _ int) error {
	// Each seed either hastens always or never, as happens to timers that are far off or too many.
	for id, due := range s.db.timers {
		if s.workload.hastens && partitions.Has(eventlog.PartitionOf(id)) && due > now && due <= until {
			s.db.setTimer(id, now)
		}
	}
	return s.read()
}

func (s *store) Load(_ context.Context, ids []uuid.UUID, saw eventlog.Saw) ([]*eventlog.Stream, error) {
	streams := make([]*eventlog.Stream, len(ids))
	for i, id := range ids {
		streams[i] = &eventlog.Stream{ID: id}
		if kept := s.db.streams[id]; kept != nil {
			for n, r := range kept.records {
				_ = streams[i].Apply(r) // it has been applied before
				saw(i, r, kept.keys[n])
			}
		}
	}
	s.report["loads"] += int64(len(ids))
	return streams, s.read()
}

func (s *store) ScanEach(_ context.Context, ids []uuid.UUID, through []int32, visit func(int, eventlog.Record)) error {
	for i, id := range ids {
		records := s.db.records(id)
		for _, r := range records[:min(len(records), int(through[i]))] {
			visit(i, r)
		}
	}
	return s.read()
}

func (s *store) FindKeys(_ context.Context, keys []eventlog.Key) (map[eventlog.Key]eventlog.Record, error) {
	found := map[eventlog.Key]eventlog.Record{}
	for _, key := range keys {
		if r := s.db.keys[key]; r != nil {
			found[key] = *r
		}
	}
	return found, s.read()
}

func (s *store) FindEffects(_ context.Context, requests []uuid.UUID) ([]eventlog.Effect, error) {
	effects := make([]eventlog.Effect, len(requests))
	for i, request := range requests {
		effects[i] = s.db.effects[request]
	}
	return effects, s.read()
}

func (s *store) TakenExternalIDs(_ context.Context, ids []string) ([]string, error) {
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return s.db.externalIDs[id] == uuid.Nil
	}), s.read()
}

func (s *store) Holds(_ context.Context, r eventlog.Record) (bool, error) {
	records := s.db.records(r.Stream)
	return int64(len(records)) >= r.Sequence && records[r.Sequence-1].Hash == r.Hash, s.read()
}

func (s *store) Due(_ context.Context, by *[eventlog.Partitions]domain.Instant, limit int) ([]uuid.UUID, error) {
	due := slices.DeleteFunc(s.db.due(slices.Max(by[:])), func(id uuid.UUID) bool {
		return s.db.timers[id] > by[eventlog.PartitionOf(id)]
	})
	return due[:min(len(due), limit)], s.read()
}

func (s *store) Stagings(_ context.Context, partitions eventlog.PartitionSet) (stagings []eventlog.Staging, _ error) {
	for _, sale := range s.workload.allSales {
		if staging, found := s.db.staging(sale); found && partitions.Has(eventlog.PartitionOf(sale)) {
			stagings = append(stagings, staging)
			s.report[fmt.Sprintf("resumed staging, sealed: %t", staging.Sealed)]++
		}
	}
	return stagings, s.read()
}

func (s *store) ReadSlice(_ context.Context, key eventlog.SliceKey) (eventlog.Slice, error) {
	data, found := s.db.staged[key]
	if err := s.read(); err != nil || !found {
		return eventlog.Slice{}, errConnection
	}
	return eventlog.Unpack(data)
}
