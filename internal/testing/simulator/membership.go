package simulator

import (
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// This file models what the cluster package does in SQL.

// A nodeRow is a node's rows in the tables of nodes and leases.
type nodeRow struct {
	cluster.Node
	beatAt      time.Duration
	servedUntil domain.Instant
	epoch       int64
}

var errFenced = errors.New("the lease is no longer at this epoch")

func (db *database) row(id uuid.UUID) *nodeRow {
	for _, row := range db.rows {
		if row.ID == id {
			return row
		}
	}
	return nil
}

func (db *database) holdLease(lease eventlog.Lease) error {
	if row := db.row(lease.Node); row == nil || row.epoch != lease.Epoch {
		return errFenced
	}
	return nil
}

func (db *database) ownedBy(id uuid.UUID) (owned eventlog.PartitionSet) {
	for partition, owner := range db.owners {
		if owner == id {
			owned = owned.With(partition)
		}
	}
	return owned
}

func (db *database) storeOutage(outage cluster.Outage) {
	outage.ID = int64(len(db.outages) + 1)
	db.outages = append(slices.Clip(db.outages), outage)
	db.report["outages"]++
	db.tracef("outage %d, %s, from %s to %s", outage.ID, outage.Kind, outage.Start.Sub(epoch), outage.End.Sub(epoch))
}

func (db *database) storeGap(kind cluster.OutageKind, partitions eventlog.PartitionSet, start, end domain.Instant) {
	if end.Sub(start) >= cluster.ShortestOutage {
		db.storeOutage(cluster.Outage{
			Outage: domain.Outage{Start: start, End: end}, Partitions: partitions, Kind: kind, KnownAt: end,
		})
	}
}

// depart removes a node, and notes on its partitions until when they were served.
func (db *database) depart(row *nodeRow) {
	db.release(db.ownedBy(row.ID), row.servedUntil)
	db.rows = slices.DeleteFunc(db.rows, func(other *nodeRow) bool { return other == row })
}

func (db *database) release(partitions eventlog.PartitionSet, servedUntil domain.Instant) {
	for partition := range db.owners {
		if partitions.Has(partition) {
			db.owners[partition], db.servedUntil[partition] = uuid.Nil, servedUntil
		}
	}
}

func (db *database) claim(n *node, wanted eventlog.PartitionSet) eventlog.PartitionSet {
	claimed := wanted & db.ownedBy(uuid.Nil)
	var instants []domain.Instant
	shares := map[domain.Instant]eventlog.PartitionSet{}
	for partition, until := range db.servedUntil {
		if claimed.Has(partition) {
			if db.owners[partition] = n.id; until != 0 && shares[until] == 0 {
				instants = append(instants, until)
			}
			shares[until] = shares[until].With(partition)
		}
	}
	for _, until := range instants {
		db.storeGap(cluster.KindNoOwner, shares[until], until, n.clock())
	}
	return claimed
}

// beat publishes a node's row, buries the nodes that have been silent too long, and gives it a new view.
func (n *node) beat() {
	if n.dead {
		return
	}
	db, seen := n.db, n.unseen
	row := db.row(n.id)
	if row == nil { // new, or declared dead while it was cut off
		row = &nodeRow{Node: cluster.Node{ID: n.id, JoinedAt: n.now().Time()}}
		db.rows, n.joinedAt, n.known = append(db.rows, row), n.steady, false
	}
	if !n.known && (len(db.rows) == 1 || n.steady-n.joinedAt > cluster.JoinDelay) {
		n.known = true
		for _, other := range db.rows {
			n.stamps.NotBefore(domain.InstantOf(other.JoinedAt))
		}
	}
	marks, standing := n.stamps.Watermarks(), n.standing()
	row.Watermarks = make([]int64, len(marks))
	for partition, mark := range marks {
		row.Watermarks[partition] = int64(mark)
	}
	row.beatAt, row.Eligible = n.steady, n.known && !n.draining
	row.servedUntil, row.SeenCommit = standing.ServedUntil, standing.SeenCommit
	n.reap()

	view := &cluster.View{Owners: db.owners, Outages: db.outages, Voidings: db.voidings, LastCommit: db.lastCommit}
	for _, other := range db.rows {
		view.Nodes = append(view.Nodes, other.Node)
	}
	view.Complete(n.id, n.known && n.draining, n.clock())
	n.view, n.blocked, n.readAt, n.unseen = view, db.blocked, n.steady, nil
	for _, ticket := range seen {
		ticket.Release()
	}
}

func (n *node) reap() {
	for _, row := range slices.Clone(n.db.rows) {
		if n.steady-row.beatAt > cluster.LeaseLength {
			n.tracef("node %.4s declares %.4s dead", n.id, row.ID)
			n.db.depart(row)
			n.db.storeGap(cluster.KindNodeVanished, eventlog.AllPartitions, domain.Instant(slices.Min(row.Watermarks)),
				n.clock())
		}
	}
}
