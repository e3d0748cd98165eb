package domain

import (
	"bytes"
	"math/big"
	"slices"

	"github.com/google/uuid"
)

// A Roster is what the rules need to know of all a sale's lots without reading each: which are
// linked, and what each bidder stands to pay. It follows from the lots' states alone.
type Roster struct {
	linked    map[string][]uuid.UUID // by link group, sorted
	committed commitments
}

// commitments are sums by bidder. One can pass 64 bits.
type commitments map[string]*big.Int

func (c commitments) add(bidderID string, amount Money) {
	if c[bidderID] == nil {
		c[bidderID] = new(big.Int)
	}
	c[bidderID].Add(c[bidderID], big.NewInt(int64(amount)))
}

// NewRoster returns the roster of a sale with these lots.
func NewRoster(lots []*State) *Roster {
	r := &Roster{linked: map[string][]uuid.UUID{}, committed: commitments{}}
	for _, lot := range lots {
		r.Add(lot, nil)
	}
	return r
}

// Remove takes a lot out of the roster before a change, and Add puts it back afterwards. Both are given the change's
// first event, so that a bid costs the same however many bidders and linked lots there are.
func (r *Roster) Remove(lot *State, first Event) {
	if r.count(lot, first, -1) {
		group := lot.Terms.Lot.LinkGroup
		i, _ := slices.BinarySearchFunc(r.linked[group], lot.ID, CompareIDs)
		r.linked[group] = slices.Delete(r.linked[group], i, i+1)
	}
}

// Add follows Remove, or takes in a new lot.
func (r *Roster) Add(lot *State, first Event) {
	if r.count(lot, first, +1) {
		group := lot.Terms.Lot.LinkGroup
		i, _ := slices.BinarySearchFunc(r.linked[group], lot.ID, CompareIDs)
		r.linked[group] = slices.Insert(r.linked[group], i, lot.ID)
	}
}

// count adds the stakes that a change can move, times a sign, and reports whether it can move the lot's link.
func (r *Roster) count(lot *State, first Event, sign Money) (relinks bool) {
	var bidderID string
	switch e := first.(type) {
	case *BidRejected:
		return false
	case *BidPlaced:
		bidderID = e.BidderID
	}
	if lot.Status.Open() {
		lot.Terms.format().commit(r.committed, lot, bidderID, sign)
	} else if buyer, price := lot.Buyer(); buyer != "" {
		r.committed.add(buyer, sign*lot.Terms.Hammer(price))
	}
	return bidderID == "" && lot.Terms.Lot.LinkGroup != ""
}

// CompareIDs orders ids by their bytes, as PostgreSQL does.
func CompareIDs(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) }

// Linked returns the lots of a link group. The slice is the roster's own.
func (r *Roster) Linked(linkGroup string) []uuid.UUID { return r.linked[linkGroup] }

// CommittedBesides returns what a bidder stands to pay on all lots but one, up to MaxMoney,
// which uses up any limit.
func (r *Roster) CommittedBesides(lot *State, bidderID string) Money {
	switch sum := r.committed[bidderID]; {
	case sum == nil:
		return 0
	case !sum.IsInt64():
		return MaxMoney
	default:
		return min(Money(sum.Int64())-lot.StakeOf(bidderID), MaxMoney)
	}
}

// StakeOf returns the highest hammer that the auction can cost a bidder, which counts against their spending limit.
func (s *State) StakeOf(bidderID string) Money {
	if s.Status.Open() {
		return s.Terms.Hammer(s.Terms.format().stakeOf(s, bidderID))
	}
	if buyer, price := s.Buyer(); buyer == bidderID {
		return s.Terms.Hammer(price)
	}
	return 0
}
