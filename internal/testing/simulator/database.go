package simulator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// The database is a model of the tables that the core uses. Each of its methods is one transaction.
type database struct {
	*world

	streams     map[uuid.UUID]*stored
	ids         []uuid.UUID // in the order of their creation
	keys        map[eventlog.Key]*eventlog.Record
	effects     map[uuid.UUID]eventlog.Effect
	externalIDs map[string]uuid.UUID
	timers      map[uuid.UUID]domain.Instant
	earliest    domain.Instant // no timer is before it
	staged      map[eventlog.SliceKey][]byte
	blocked     map[string]bool  // replaced, never changed
	voidings    []domain.Voiding // likewise
	outages     []cluster.Outage
	lastCommit  int64
	events      int64

	rows        []*nodeRow
	owners      [eventlog.Partitions]uuid.UUID
	servedUntil [eventlog.Partitions]domain.Instant
	epochs      int64
}

// stored is one stream, with the state that its records give.
type stored struct {
	eventlog.Stream
	records []eventlog.Record
	keys    []eventlog.Key // beside the records
}

func newDatabase(w *world) *database {
	return &database{
		world: w, blocked: map[string]bool{}, effects: map[uuid.UUID]eventlog.Effect{},
		streams: map[uuid.UUID]*stored{}, keys: map[eventlog.Key]*eventlog.Record{},
		externalIDs: map[string]uuid.UUID{}, timers: map[uuid.UUID]domain.Instant{},
		staged: map[eventlog.SliceKey][]byte{},
	}
}

func (db *database) records(id uuid.UUID) []eventlog.Record {
	if s := db.streams[id]; s != nil {
		return s.records
	}
	return nil
}

func (db *database) auction(id uuid.UUID) *domain.State {
	if s := db.streams[id]; s != nil {
		return s.Auction
	}
	return nil
}

func (db *database) sale(id uuid.UUID) *domain.Sale {
	if s := db.streams[id]; s != nil {
		return s.Sale
	}
	return nil
}

// A transaction is a group as it was when it was sent.
type transaction struct {
	lease   eventlog.Lease
	records []eventlog.Record // in the order of their deciding
	keys    []eventlog.Key
	eventlog.Rows
}

func transactionOf(lease eventlog.Lease, g *eventlog.Group) *transaction {
	t := &transaction{lease: lease, Rows: g.Rows}
	for r, key := range g.Decided {
		t.records, t.keys = append(t.records, r), append(t.keys, key)
	}
	return t
}

// commit refuses only what a sound core can meet: an old epoch, or an external id that another node
// has taken. Anything else that PostgreSQL would refuse is a failure of the run.
func (db *database) commit(t *transaction) (int64, error) {
	if err := db.holdLease(t.lease); err != nil {
		return 0, err
	}
	for _, wanted := range t.ExternalIDs {
		if has, taken := db.externalIDs[wanted.ID]; taken && has != wanted.Stream {
			return 0, fmt.Errorf("%w: an external id is taken", eventlog.ErrRejected)
		}
	}
	db.checker.beforeCommit(t)
	for i, r := range t.records {
		db.append(r, t.keys[i])
	}
	db.writeRows(&t.Rows)
	db.checker.afterCommit(t)
	if len(t.records) == 0 {
		return 0, nil
	}
	db.lastCommit++
	return db.lastCommit, nil
}

func (db *database) append(r eventlog.Record, key eventlog.Key) {
	s := db.streams[r.Stream]
	if s == nil {
		s = &stored{Stream: eventlog.Stream{ID: r.Stream}}
		db.streams[r.Stream], db.ids = s, append(db.ids, r.Stream)
	}
	if db.trace != nil {
		db.tracef("%s #%d %s", r.Stream, r.Sequence, describe(r))
	}
	db.checker.beforeEvent(s, r)
	if err := s.Apply(r); err != nil {
		db.failf("an append does not follow its stream's last event: %v", err)
	}
	s.records, s.keys, db.events = append(s.records, r), append(s.keys, key), db.events+1
	if key != (eventlog.Key{}) {
		if db.keys[key] != nil {
			db.failf("event %d of %s has an idempotency key that was decided before", r.Sequence, r.Stream)
		}
		db.keys[key] = &s.records[len(s.records)-1]
	}
	switch e := r.Event.(type) {
	case *domain.AuctionErased:
		s.scrub()
	case *domain.BidderBlocked:
		db.setBlock(e.BidderID, true)
		if e.VoidBids {
			db.endVoiding(e.BidderID)
			db.voidings = append(db.voidings, domain.Voiding{BidderID: e.BidderID, Cause: e.Cause})
			slices.SortStableFunc(db.voidings, func(a, b domain.Voiding) int {
				return cmp.Compare(a.Cause.ReceivedAt, b.Cause.ReceivedAt)
			})
		}
	case *domain.BidderUnblocked:
		db.setBlock(e.BidderID, false)
		db.endVoiding(e.BidderID)
	}
}

func (db *database) setBlock(bidderID string, blocked bool) {
	db.blocked = maps.Clone(db.blocked)
	db.blocked[bidderID] = blocked
}

func (db *database) endVoiding(bidderID string) {
	db.voidings = slices.DeleteFunc(slices.Clone(db.voidings), func(v domain.Voiding) bool {
		return v.BidderID == bidderID
	})
}

func (db *database) writeRows(rows *eventlog.Rows) {
	for id, due := range rows.Timers {
		db.setTimer(id, due)
	}
	for _, wanted := range rows.ExternalIDs {
		db.externalIDs[wanted.ID] = wanted.Stream
	}
	for request, effect := range rows.Effects {
		if _, found := db.effects[request]; found {
			db.failf("the request %s was carried out twice", request)
		}
		db.effects[request] = effect
	}
	for _, freed := range rows.Freed {
		delete(db.externalIDs, freed.ID)
	}
	for _, slice := range rows.Staged {
		if _, found := db.staged[slice.SliceKey]; found {
			db.failf("slice %d of %s is staged twice", slice.Number, slice.Sale)
		}
		db.staged[slice.SliceKey] = slice.Data
	}
	for _, key := range rows.Unstaged {
		delete(db.staged, key)
	}
}

func (db *database) setTimer(id uuid.UUID, due domain.Instant) {
	if due == 0 {
		delete(db.timers, id)
	} else {
		db.timers[id], db.earliest = due, min(db.earliest, due)
	}
}

// due returns the streams whose timers have come by an instant, the longest overdue first.
func (db *database) due(by domain.Instant) (ids []uuid.UUID) {
	if by < db.earliest {
		return nil
	}
	db.earliest = 1 << 62
	for id, due := range db.timers {
		if db.earliest = min(db.earliest, due); due <= by {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b uuid.UUID) int {
		return cmp.Or(cmp.Compare(db.timers[a], db.timers[b]), domain.CompareIDs(a, b))
	})
	return ids
}

func (db *database) overdue(by domain.Instant) bool {
	return len(db.due(by)) > 0
}

func (db *database) staging(sale uuid.UUID) (staging eventlog.Staging, found bool) {
	for key := range db.staged {
		switch {
		case key.Sale != sale:
		case key.Number == eventlog.SealNumber:
			staging.Sealed = true
		default:
			staging.First = min(cmp.Or(staging.First, key.Number), key.Number)
			staging.Last = max(staging.Last, key.Number)
		}
	}
	staging.Sale = sale
	return staging, staging.Last > 0
}
