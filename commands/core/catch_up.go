package core

import (
	"errors"
	"slices"

	"outcry/domain"
)

// catchUp does all that is due on an auction by a job's stamp, in the order in which it fell due:
// outages move the deadline, blocks void bids, and the auction starts or closes or its offer expires.
// A timer does the same, so it makes no difference which comes first.
func (c *Core) catchUp(j *Job, s *stream) error {
	for {
		if err := c.makeUpOutages(j, s, true); err != nil {
			return err
		}
		voided, err := c.voidBlocked(j, s)
		if err != nil {
			return err
		}
		due := s.Due()
		if voided {
			continue
		} else if due == 0 || due > j.ReceivedAt {
			return nil
		}
		if err := c.await(j, s, due); err != nil {
			return err
		}
		if err := c.run(j, s, domain.Advance{To: j.ReceivedAt}, c.facts(j, s), false); err != nil {
			return err
		}
	}
}

// catchUpForBid is the least of catchUp that can matter to a bid. So an ordinary bid waits for nothing.
func (c *Core) catchUpForBid(j *Job, s *stream) error {
	a, f := s.Auction, c.facts(j, s)
	at := a.Terms.Rules.TimeOf(f.ReceivedAt, f.DecidedAt)
	if err := c.makeUpOutages(j, s, a.NearsEnd(at)); err != nil || !a.Status.Open() {
		return err
	}
	if a.Status == domain.StatusScheduled && a.StartsAt <= at {
		if err := c.run(j, s, domain.Advance{To: at}, f, false); err != nil {
			return err
		}
	}
	late := func() bool { return a.Status.Open() && a.Deadline() != 0 && at >= a.Deadline() }
	if j.Bid.BuyNow && j.Bid.Amount == a.BuyNowPrice() { // it closes the auction, so nothing earlier may be on its way
		if err := c.await(j, s, j.ReceivedAt); err != nil {
			return err
		}
	} else if !late() {
		return nil
	}
	// A bid that looks late waits for those in time: one of them may extend the auction.
	if err := c.catchUp(j, s); err != nil || !late() {
		return err
	}
	return c.await(j, s, a.Deadline())
}

// catchUpSale catches up every lot of a job's sale, a slice of them for each group.
func (c *Core) catchUpSale(j *Job) error {
	lots, err := c.gatherSale(j)
	if err != nil {
		return err
	}
	var outcome error
	onlyTime := len(c.now.View.Voidings)+c.outages[j.Partition()].Len() == 0
	for _, lot := range lots {
		if onlyTime && (lot.Due() == 0 || lot.Due() > j.ReceivedAt) {
			continue
		}
		err := c.catchUp(j, lot)
		if _, waits := errors.AsType[wait](err); err != nil && (!waits || c.memory.holds[j.sale] != nil) {
			return err
		} else if waits { // the others go on, so that they ask for what they need at the same time
			outcome = waitFor(c.isLarge(lots))
		}
	}
	return outcome
}

// makeUpOutages gives an auction back the time that outages took from it. A lot also follows the
// earlier lots of its sale, so where its exact deadline matters, all of them are looked at.
func (c *Core) makeUpOutages(j *Job, s *stream, exact bool) error {
	outages := &c.outages[j.Partition()]
	if outages.Len() == 0 {
		return nil
	}
	if _, owed := outages.OwedTo(s.Auction); owed {
		return c.carryOut(j, s, ownEvents(s, nil, c.facts(j, s), false))
	}
	if !exact || !s.Auction.Terms.InSale() || !s.Auction.Status.Open() {
		return nil
	}
	sale, err := c.saleOf(j)
	if err != nil || sale.outagesMade == outages.Len() || outages.LatestEnd() <= sale.Sale.CreatedAt {
		return err
	}
	lots, err := c.gatherSale(j)
	if err != nil {
		return err
	}
	for _, lot := range lots {
		if _, owed := outages.OwedTo(lot.Auction); owed {
			d := ownEvents(s, nil, c.facts(j, s), false)
			d.reach = domain.ReachSale
			return c.carryOut(j, s, d)
		}
	}
	// Every later decision leaves its lots owed nothing, so only a new outage can change this.
	sale.outagesMade = outages.Len()
	return nil
}

// voidBlocked makes the voids that blocks are owed, and reports whether it made any.
func (c *Core) voidBlocked(j *Job, s *stream) (voided bool, err error) {
	voidings := c.now.View.Voidings
	if len(voidings) == 0 || !s.Auction.Status.Open() {
		return false, nil
	}
	lots, err := c.voidedTogether(j, s)
	if err != nil {
		return false, err
	}
	for _, lot := range lots {
		f := c.facts(j, lot)
		voiding, owed := lot.Auction.OwedVoiding(voidings, j.ReceivedAt, f)
		switch f.ReceivedAt = voiding.Cause.ReceivedAt; {
		case !owed:
		case err != nil:
			_, _ = c.recount(j, lot) // it will be needed next
		default:
			if err = c.await(j, lot, f.ReceivedAt); err == nil {
				voided, err = true, c.run(j, lot, voiding.Void(), f, false)
			}
		}
	}
	return voided, err
}

// voidedTogether returns the lots that are owed a void which may bear on an auction's own, in one order whichever
// of them asks. A void can extend a whole link group. And where it can give the lead to a bidder with a spending
// limit, it may use up room that the sale's other lots need.
func (c *Core) voidedTogether(j *Job, s *stream) (lots []*stream, err error) {
	if lots = []*stream{s}; s.Auction.Terms.Lot.LinkGroup != "" {
		lots, err = c.gather(j, s, domain.ReachLinkGroup)
	}
	if lots = c.owedVoids(j, lots); err != nil || len(lots) == 0 || !s.Auction.Terms.InSale() {
		return lots, err
	}
	sale, err := c.saleOf(j)
	limited := func(lot *stream) bool { return sale.Sale.LimitsAnyOf(lot.Auction.Ledger) }
	if err != nil || !slices.ContainsFunc(lots, limited) {
		return lots, err
	}
	lots, err = c.gatherSale(j)
	lots = c.owedVoids(j, lots)
	slices.SortFunc(lots, byID)
	return lots, err
}

func (c *Core) owedVoids(j *Job, lots []*stream) (owed []*stream) {
	for _, lot := range lots {
		if _, is := lot.Auction.OwedVoiding(c.now.View.Voidings, j.ReceivedAt, c.facts(j, lot)); is {
			owed = append(owed, lot)
		}
	}
	return owed
}
