package core

import (
	"slices"

	"github.com/google/uuid"

	"outcry/domain"
)

// mostGathered bounds the lots of large sales that are held in memory at once. It leaves room for
// smaller sales beside the largest.
const mostGathered = domain.MaxLots * 6 / 5

// lotsPerStep bounds how many lots of a large sale one Step looks up, so that bids get their turns.
const lotsPerStep = 2000

// A gathering keeps all the lots of a large sale in memory, for as long as any job needs them.
type gathering struct {
	memory *memory
	sale   uuid.UUID
	size   int // its share of mostGathered
	users  int

	needs needs     // one for each lot that has been looked up, in the sale's order
	lots  []*stream // those of the first needs that have been met, if they can be read
}

func (g *gathering) met() bool { return true }

func (g *gathering) use(by int) {
	if g.users += by; g.users == 0 {
		g.needs.release()
		delete(g.memory.gathering, g.sale)
	}
}

// join returns the gathering for a job's sale, or nil if there is no room for one yet.
func (m *memory) join(j *Job, size int) *gathering {
	g := m.gathering[j.sale]
	if g == nil {
		taken := 0
		for _, other := range m.gathering {
			taken += other.size
		}
		if taken+size > mostGathered {
			return nil
		}
		g = &gathering{memory: m, sale: j.sale, size: size}
		put(&m.gathering, j.sale, g)
	}
	if !slices.Contains(j.needs.list, need(g)) {
		j.needs.add(g)
	}
	return g
}

// gatherLarge does a part of the work in each Step.
func (c *Core) gatherLarge(j *Job, ids []uuid.UUID) ([]*stream, error) {
	g := c.memory.join(j, len(ids))
	if g == nil {
		return nil, errWaitLong
	}
	asked := len(g.needs.list)
	for _, id := range ids[asked:min(len(ids), asked+lotsPerStep)] {
		if lot := c.memory.load(&g.needs, id, BulkLane); lot != nil {
			c.memory.pin(&g.needs, lot)
		}
	}
	before := g.needs.met
	g.needs.pending()
	for _, id := range ids[before:g.needs.met] {
		if lot, _ := c.memory.streams.peek(id); lot.readable() {
			g.lots = append(g.lots, lot)
		}
	}
	if g.needs.met < len(ids) {
		c.waiting.stirred = c.waiting.stirred || len(g.needs.list) < len(ids)
		return nil, errWaitLong
	}
	return slices.Clip(g.lots), nil
}

func (s *stream) readable() bool { return s.Err == nil && s.Auction != nil }

// saleOf returns the stream of a job's sale.
func (c *Core) saleOf(j *Job) (*stream, error) {
	switch sale := c.memory.load(&j.needs, j.sale, QuickLane); {
	case sale == nil:
		return nil, errWait
	case sale.Err != nil:
		return nil, sale.Err
	case sale.Sale == nil:
		return nil, domain.ErrNoSale
	default:
		return sale, nil
	}
}

// roster returns the roster of a job's sale, which record keeps up from then on.
func (c *Core) roster(j *Job) (*domain.Roster, error) {
	sale, err := c.saleOf(j)
	if err != nil {
		return nil, err
	}
	if sale.roster == nil {
		lots, err := c.gatherSale(j)
		if err != nil {
			return nil, err
		}
		sale.roster = domain.NewRoster(statesOf(lots))
	}
	return sale.roster, nil
}

// gather returns the readable auctions within a reach of a stream, once all are in memory.
func (c *Core) gather(j *Job, s *stream, reach domain.Reach) ([]*stream, error) {
	switch {
	case reach == domain.ReachAuction && s.Auction != nil:
		return []*stream{s}, nil
	case reach == domain.ReachAuction || j.sale == uuid.Nil:
		return nil, nil
	case reach == domain.ReachSale:
		return c.gatherSale(j)
	}
	roster, err := c.roster(j)
	if err != nil {
		return nil, err
	}
	group := s.Auction.Terms.Lot.LinkGroup
	if linked := roster.Linked(group); len(linked) <= c.config.SliceEvents {
		return c.gatherFew(j, linked)
	}
	lots, err := c.gatherSale(j)
	unlinked := func(lot *stream) bool { return lot.Auction.Terms.Lot.LinkGroup != group }
	lots = slices.DeleteFunc(slices.Clone(lots), unlinked)
	slices.SortFunc(lots, byID) // as the roster has them
	return lots, err
}

func (c *Core) gatherSale(j *Job) ([]*stream, error) {
	sale, err := c.saleOf(j)
	if err != nil {
		return nil, err
	}
	if len(sale.Sale.Lots) > c.config.SliceEvents {
		return c.gatherLarge(j, sale.Sale.Lots)
	}
	return c.gatherFew(j, sale.Sale.Lots)
}

func (c *Core) gatherFew(j *Job, ids []uuid.UUID) (lots []*stream, err error) {
	for _, id := range ids {
		if lot := c.memory.load(&j.needs, id, QuickLane); lot == nil {
			err = errWait
		} else if lot.readable() {
			lots = append(lots, lot)
		}
	}
	return lots, err
}

func (c *Core) isLarge(lots []*stream) bool { return len(lots) > c.config.SliceEvents }

func waitFor(large bool) error {
	if large {
		return errWaitLong
	}
	return errWait
}

func statesOf(lots []*stream) []*domain.State {
	states := make([]*domain.State, len(lots))
	for i, lot := range lots {
		states[i] = lot.Auction
	}
	return states
}

func byID(a, b *stream) int { return domain.CompareIDs(a.ID, b.ID) }
