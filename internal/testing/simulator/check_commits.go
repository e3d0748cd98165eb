package simulator

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// facts are what the checker remembers of one stream's history.
type facts struct {
	ranOutAt  domain.Instant // the deadline at which time closed it
	commandAt domain.Instant // the latest stamp of an operator's command
	lastActor string
	lastTime  domain.Instant
	bought    bool
	outages   []domain.Outage // that moved its deadline
	lots      []uuid.UUID     // of a sale, as they are created
}

// following is a sale of which one lot has moved for an outage.
type following struct {
	sale   uuid.UUID
	outage domain.Outage
	at     domain.Instant
}

func (c *checker) factsOf(id uuid.UUID) *facts {
	if c.facts[id] == nil {
		c.facts[id] = &facts{}
	}
	return c.facts[id]
}

func (c *checker) beforeCommit(t *transaction) {
	for _, r := range t.records {
		if owner := c.db.owners[eventlog.PartitionOf(r.Stream)]; owner != t.lease.Node {
			c.failf("node %.4s commits to %s, which belongs to %.4s", t.lease.Node, r.Stream, owner)
		}
	}
	for _, key := range t.Unstaged {
		if key.Number == eventlog.SealNumber {
			continue
		}
		slice, _ := eventlog.Unpack(c.db.staged[key])
		staging, _ := c.db.staging(key.Sale)
		appended := slices.ContainsFunc(t.records, func(r eventlog.Record) bool {
			return r.Stream == slice.Changes[0].Stream
		})
		if c.report["slices"]++; appended != staging.Sealed {
			c.failf("slice %d of %s: sealed is %t, and appended is %t", key.Number, key.Sale, staging.Sealed, appended)
		}
	}
}

func (c *checker) beforeEvent(s *stored, r eventlog.Record) {
	f, a := c.factsOf(r.Stream), s.Auction
	if cause := domain.CauseOf(r.Event); cause.Actor != "" {
		c.noteCommand(f, r, cause)
	}
	c.noteResult(a, r.Event)
	switch e := r.Event.(type) {
	case *domain.AuctionCreated:
		if e.InSale() {
			c.factsOf(e.Lot.SaleID).lots = append(c.factsOf(e.Lot.SaleID).lots, r.Stream)
		}
	case *domain.BidPlaced:
		f.bought = e.BuyNow
		c.checkBid(a, f, &e.Attempt)
	case *domain.BidRejected:
		c.checkBid(a, f, &e.Attempt)
	case *domain.BidVoided:
		if a.Status.Open() { // a correction binds nobody anew, so no limit bears on it
			c.checkVoid(a, e)
		}
	case *domain.AuctionExtended:
		if c.report["extensions: "+string(e.Reason)]++; e.Reason == domain.ReasonOutage {
			f.outages = append(f.outages, e.Outage)
			if next := (following{a.Terms.Lot.SaleID, e.Outage, r.Time}); a.Terms.InSale() &&
				!slices.Contains(c.following, next) {
				c.following = append(c.following, next)
			}
		}
	case *domain.AuctionClosed:
		if c.report["closes"]++; !f.bought {
			f.ranOutAt = a.EndsAt
			c.checkDeadline(a, a.EndsAt, r)
		}
	case *domain.OfferExpired:
		c.checkDeadline(a, a.Offer.ExpiresAt, r)
	case *domain.BidderBlocked:
		c.blockCommits[e.Actor] = c.db.lastCommit + 1
	}
}

func (c *checker) noteCommand(f *facts, r eventlog.Record, cause domain.Cause) {
	c.stored[cause.Actor]++
	switch r.Event.(type) {
	case *domain.BidVoided: // a block's void is made long after its stamp
		return
	case *domain.AuctionCreated, *domain.AuctionPublished: // nobody could bid before
	default:
		f.commandAt = max(f.commandAt, cause.ReceivedAt)
	}
	if cause.Actor == f.lastActor && r.Time != f.lastTime {
		c.failf("command %s was carried out twice on %s", cause.Actor, r.Stream)
	}
	f.lastActor, f.lastTime = cause.Actor, r.Time
}

// checkBid requires that nothing overtook a bid, and that it met its bidder's true standing with the sale.
func (c *checker) checkBid(a *domain.State, f *facts, bid *domain.Attempt) {
	switch {
	case bid.ReceivedAt < f.ranOutAt:
		c.failf("a bid that came at %s was decided after %s had closed for a later deadline", bid.ReceivedAt.Sub(epoch),
			a.ID)
	case bid.ReceivedAt < f.commandAt && a.CreatedAt < bid.ReceivedAt && a.StartsAt < bid.ReceivedAt:
		c.failf("a bid that came at %s on %s was overtaken by a later command", bid.ReceivedAt.Sub(epoch), a.ID)
	}
	if right := c.accountOf(a, bid.BidderID); bid.Account != right {
		c.failf("a bid on %s met the account %+v, not %+v", a.ID, bid.Account, right)
	}
}

// checkVoid requires that a void takes nobody over their limit, and that it met their true standing with the sale.
func (c *checker) checkVoid(a *domain.State, e *domain.BidVoided) {
	account := c.accountOf(a, e.Lead.BidderID)
	stake := a.Terms.Hammer(e.Lead.Ceiling)
	if e.Lead.BidderID != a.Lead.BidderID && account.Limit > 0 && stake+account.Committed > account.Limit {
		c.failf("a void on %s takes %s over their limit", a.ID, e.Lead.BidderID)
	}
	rises := a.Terms.Hammer(e.Remaining.Ceiling) > a.StakeOf(e.BidderID)
	if rises && a.Terms.Format == domain.Sealed {
		if _, met := e.Accounts[e.BidderID]; !met && c.accountOf(a, e.BidderID).Limit > 0 {
			c.failf("a void on %s raises the bid of %s without a look at their limit", a.ID, e.BidderID)
		}
	}
	for _, bidderID := range bidders {
		if met, asked := e.Accounts[bidderID]; asked && met != c.accountOf(a, bidderID) {
			c.failf("a void on %s met the account %+v, not %+v", a.ID, met, c.accountOf(a, bidderID))
		}
	}
	if c.report["maximums lowered for a limit"] += int64(len(e.Lowered)); e.OverLimit {
		c.report["voids for a limit"]++
	}
}

// accountOf works out a bidder's standing with an auction's sale from what is stored.
func (c *checker) accountOf(a *domain.State, bidderID string) domain.Account {
	if !a.Terms.InSale() {
		return domain.Account{}
	}
	sale := c.db.sale(a.Terms.Lot.SaleID)
	approval, approved := sale.Approvals[bidderID]
	limit := approval.Limit
	account := domain.Account{Unapproved: sale.Terms.RequireApproval && !approved, Limit: limit}
	if account.TaxExempt = approval.TaxExempt; limit > 0 {
		for _, id := range c.facts[sale.ID].lots {
			if id != a.ID {
				account.Committed += c.db.auction(id).StakeOf(bidderID)
			}
		}
	}
	return account
}

// checkDeadline requires that a deadline which has passed was in no outage, stored or not.
func (c *checker) checkDeadline(a *domain.State, deadline domain.Instant, r eventlog.Record) {
	grace, partition := a.Terms.Rules.OutageGrace.Duration(), eventlog.PartitionOf(a.ID)
	if grace == 0 {
		return
	}
	for i := range c.db.outages {
		o := &c.db.outages[i]
		inside := o.Start <= deadline && deadline < o.End && a.RunsFrom < o.End
		nearEnd := o.End <= deadline && deadline < o.End.Add(grace) && a.RunsFrom < o.End &&
			len(c.facts[a.ID].outages) == 0
		if (inside || nearEnd) && o.Partitions.Has(partition) && o.Bound(deadline, r.Time) {
			c.failf("the deadline of %s passed at %s, within outage %d", a.ID, deadline.Sub(epoch), o.ID)
		}
	}
	for _, gap := range c.gaps[partition] {
		if gap.Start < deadline && deadline < gap.End && a.RunsFrom < gap.Start {
			c.failf("the deadline of %s passed at %s, though nothing was committed from %s to %s",
				a.ID, deadline.Sub(epoch), gap.Start.Sub(epoch), gap.End.Sub(epoch))
		}
	}
}

func (c *checker) afterCommit(t *transaction) {
	c.noteProof(t.lease.Node)
	var sales []uuid.UUID
	for _, r := range t.records {
		s := c.db.streams[r.Stream]
		if due := s.Due(); due != 0 && (c.db.timers[s.ID] == 0 || c.db.timers[s.ID] > due) && !c.putOff(s.ID) {
			c.failf("the timer of %s is late", s.ID)
		}
		if s.Auction != nil && s.Auction.Terms.InSale() && eventlog.AttemptOf(r.Event) == nil {
			if sale := s.Auction.Terms.Lot.SaleID; !slices.Contains(sales, sale) {
				sales = append(sales, sale)
			}
		} else if s.Sale != nil {
			sales = append(sales, s.ID)
		}
	}
	for _, sale := range sales {
		if _, busy := c.db.staging(sale); !busy {
			c.checkLinks(sale)
			c.checkFollowing(sale)
		}
	}
}

// putOff reports whether a timer was set far off, as it is after its commits were rejected again and again.
func (c *checker) putOff(id uuid.UUID) bool {
	return c.report["rejected commit"] > 0 && c.db.timers[id] > c.now().Add(30*time.Second)
}

// noteProof remembers the long times in which a partition had no commit, less a margin at each end.
func (c *checker) noteProof(node uuid.UUID) {
	const margin = 700 * time.Millisecond
	now := c.now()
	for partition := range 8 { // those that the workload uses
		if c.db.owners[partition] != node || c.lockstep {
			continue
		}
		if last := c.lastProof[partition]; last != 0 && now.Sub(last) > cluster.ShortestOutage+2*margin {
			c.gaps[partition] = append(c.gaps[partition], domain.Outage{Start: last.Add(margin), End: now.Add(-margin)})
		}
		c.lastProof[partition] = now
	}
}

// checkLinks requires that linked lots are paused together, and close together.
func (c *checker) checkLinks(sale uuid.UUID) {
	first := map[string]*domain.State{}
	for _, id := range c.factsOf(sale).lots {
		lot := c.db.auction(id)
		group, paused := lot.Terms.Lot.LinkGroup, lot.Status == domain.StatusPaused
		if group == "" || !lot.Status.Open() || lot.Status == domain.StatusDraft ||
			lot.Status == domain.StatusScheduled {
			continue
		}
		other := first[group]
		if other == nil {
			first[group] = lot
			continue
		}
		// A command may link a lot to one whose time has run out, and that is about to close.
		ranOut := min(lot.EndsAt, other.EndsAt) <= max(c.facts[id].commandAt, c.facts[other.ID].commandAt)
		if !ranOut && (paused != (other.Status == domain.StatusPaused) || !paused && lot.EndsAt != other.EndsAt) {
			c.failf("the linked lots %s and %s are %s until %s and %s until %s", lot.ID, other.ID,
				lot.Status, lot.EndsAt.Sub(epoch), other.Status, other.EndsAt.Sub(epoch))
		}
	}
}

// checkFollowing requires that an outage which moved one lot of a sale moved all the later ones.
func (c *checker) checkFollowing(sale uuid.UUID) {
	c.following = slices.DeleteFunc(c.following, func(f following) bool {
		if f.sale != sale {
			return false
		}
		for _, id := range c.facts[sale].lots {
			lot := c.db.auction(id)
			moved := slices.ContainsFunc(c.facts[id].outages, func(o domain.Outage) bool {
				return o.Start <= f.outage.End && f.outage.Start <= o.End
			})
			if lot.Status == domain.StatusLive && lot.EndsAt > f.outage.End && lot.DeadlineSetAt < f.at && !moved {
				c.failf("the lot %s did not follow its sale's earlier lots for outage %d", id, f.outage.ID)
			}
		}
		return true
	})
}
