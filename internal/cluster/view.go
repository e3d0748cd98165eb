package cluster

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// A Node is one live process, as its last heartbeat described it.
type Node struct {
	ID          uuid.UUID
	URL         string
	JoinedAt    time.Time
	HeartbeatAt time.Time
	Eligible    bool // to own partitions: neither joining nor draining
	SeenCommit  int64
	Watermarks  []int64
}

// A View is the cluster as one heartbeat saw it. It is never changed.
type View struct {
	Nodes      []Node
	Owners     [eventlog.Partitions]uuid.UUID // Nil while a partition has none
	Outages    []Outage                       // all of them, by id
	Voidings   []domain.Voiding               // the blocks whose voids are under way, the earliest first
	LastCommit int64                          // Member.Blocked is current up to this outbox number

	others       Watermarks // the lowest of the other nodes', and of any that may have joined since
	free         eventlog.PartitionSet
	assigned     eventlog.PartitionSet
	databaseTime time.Time

	read        time.Time // this and the next two are on the monotonic clock
	joined      time.Time
	steadySince time.Time // heartbeats have worked without a gap since then
	known       bool      // every owner has had time to learn of this node
}

// Node returns the live node with this id.
func (v *View) Node(id uuid.UUID) (Node, bool) {
	for _, node := range v.Nodes {
		if node.ID == id {
			return node, true
		}
	}
	return Node{}, false
}

// Vouches reports whether a node's watermark still covers a request that it stamped. It
// does not once the node has given the request up or has been declared dead. A deadline
// may then have passed the request by, so it must not be decided with that stamp.
func (v *View) Vouches(id uuid.UUID, partition int, stamp domain.Instant) bool {
	node, alive := v.Node(id)
	return alive && stamp >= domain.InstantOf(node.JoinedAt) && int64(stamp) >= node.Watermarks[partition]
}

// OwnedBy returns the partitions of a node, or those without an owner for uuid.Nil.
func (v *View) OwnedBy(node uuid.UUID) eventlog.PartitionSet {
	var owned eventlog.PartitionSet
	for partition, owner := range v.Owners {
		if owner == node {
			owned = owned.With(partition)
		}
	}
	return owned
}

// Free returns the partitions that have no owner.
func (v *View) Free() eventlog.PartitionSet { return v.free }

// Assigned returns the partitions that this node should own.
func (v *View) Assigned() eventlog.PartitionSet { return v.assigned }

// Complete works out what a view means for the node that read it at an instant.
func (v *View) Complete(self uuid.UUID, draining bool, readAt domain.Instant) {
	v.assign(self, draining)
	v.free = v.OwnedBy(uuid.Nil)
	for partition := range v.others {
		v.others[partition] = readAt.Add(JoinDelay)
		for _, node := range v.Nodes {
			if node.ID != self {
				v.others[partition] = min(v.others[partition], domain.Instant(node.Watermarks[partition]))
			}
		}
	}
}

// Lowest returns the lowest watermarks of all the nodes, given this node's own. Any outage that
// ended some node's claim on them is in the same view.
func (v *View) Lowest(own Watermarks) Watermarks {
	for partition := range own {
		own[partition] = min(own[partition], v.others[partition])
	}
	return own
}

// assign gives each partition to the eligible node that draws the highest number for it and
// has less than an even share, so a node's coming or going moves little more than its own.
// With no eligible node, a draining one goes on serving whatever nobody else has.
func (v *View) assign(self uuid.UUID, draining bool) {
	eligible := slices.DeleteFunc(slices.Clone(v.Nodes), func(n Node) bool { return !n.Eligible })
	shares := make([]int, len(eligible))
	for partition, owner := range v.Owners {
		var best uuid.UUID
		var highest uint64
		var winner int
		for i, node := range eligible {
			if number := draw(node.ID, partition); number >= highest && shares[i]*len(eligible) < len(v.Owners) {
				best, highest, winner = node.ID, number, i
			}
		}
		if best != uuid.Nil {
			shares[winner]++
		}
		if best == self || best == uuid.Nil && (owner == self || owner == uuid.Nil && draining) {
			v.assigned = v.assigned.With(partition)
		}
	}
}

// draw scrambles a node's random id with a partition, by SplitMix64's finaliser.
func draw(node uuid.UUID, partition int) uint64 {
	n := binary.BigEndian.Uint64(node[:]) ^ binary.BigEndian.Uint64(node[8:]) + uint64(partition)*0x9e3779b97f4a7c15
	n = (n ^ n>>30) * 0xbf58476d1ce4e5b9
	n = (n ^ n>>27) * 0x94d049bb133111eb
	return n ^ n>>31
}

// OutagesOf returns the outages that concern a stream's partition.
func (v *View) OutagesOf(stream uuid.UUID) (outages []domain.Outage) {
	for _, outage := range v.Outages {
		if outage.Partitions.Has(eventlog.PartitionOf(stream)) {
			outages = append(outages, outage.Outage)
		}
	}
	return outages
}
