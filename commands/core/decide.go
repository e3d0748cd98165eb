package core

import (
	"cmp"
	"fmt"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// decide gives a job its answer, and records its events in the open group. It returns the
// command's refusal, or a reason to wait.
func (c *Core) decide(j *Job) error {
	if j.chore == slicesChore {
		return c.finishSlices(j)
	}
	s := c.memory.load(&j.needs, j.Stream, QuickLane)
	if s == nil {
		return errWait
	}
	var first eventlog.Record
	var effect eventlog.Effect
	var unknown error
	if j.IsBid() { // asked now, so that the jobs in a queue share one query
		first, unknown = c.firstUse(j, s)
	} else {
		effect, unknown = c.earlierEffect(j)
	}
	j.sale = s.saleID()
	if h := c.memory.holds[j.sale]; h != nil {
		return c.conclude(j, s, c.meetHold(j, h))
	}
	if j.behind = earlier(c.waiting.first, j, s.ID); j.behind != nil {
		return waitFor(j.behind.adopted)
	}
	switch {
	case j.chore == timerChore:
		return c.decideTimer(j, s)
	case s.Err != nil || unknown != nil:
		return cmp.Or(s.Err, unknown)
	case first.Event != nil:
		return replay(j, first)
	case effect.Request != uuid.Nil:
		j.Result = &Result{Effect: effect, Replayed: true}
		return nil
	case j.IsBid():
		return c.decideBid(j, s)
	case j.seal != unsealed:
		return c.conclude(j, s, nil)
	case j.Sale != nil:
		return c.conclude(j, s, c.decideSale(j, s))
	case j.Block != nil:
		return c.conclude(j, s, c.decideBlock(j, s))
	}
	return c.conclude(j, s, c.decideAuction(j, s))
}

// conclude completes the result of a command whose events have all been recorded.
func (c *Core) conclude(j *Job, s *stream, err error) error {
	if err != nil || j.Result == nil {
		return err
	}
	if j.Result.Sequence = s.Sequence; s.Auction != nil {
		j.Result.Auction = s.Auction.Auction
	}
	if j.seal == unsealed { // or else the seal's group had it
		c.recordEffect(j)
	}
	return nil
}

func (c *Core) decideBlock(j *Job, s *stream) error {
	f := c.facts(j, s)
	events, err := domain.DecideBlock(s.Blocked, *j.Block, f)
	if j.Result = resultAfter(s); err != nil {
		return err
	}
	return c.record(j, s, events, f.DecidedAt)
}

func (c *Core) decideBid(j *Job, s *stream) error {
	if s.Auction == nil {
		return domain.ErrNoAuction
	}
	if err := s.Auction.RoomForBid(j.Bid.BidderID); err != nil {
		return err
	}
	if err := c.catchUpForBid(j, s); err != nil {
		return err
	}
	f := c.facts(j, s)
	var err error
	if f.Account, err = c.account(j, s, j.Bid.BidderID); err != nil {
		return err
	}
	events, err := domain.Decide(s.Auction, domain.PlaceBid{Bid: j.Bid}, f)
	switch {
	case err != nil:
		return err
	case len(events) == 1: // it moves no deadline, so it concerns no other lot
		return c.record(j, s, events, f.DecidedAt)
	}
	return c.carryOut(j, s, ownEvents(s, events, f, true))
}

// account returns a bidder's standing with a lot's sale. One core decides all the sale's
// lots in turn, so parallel bids on different lots cannot beat a limit.
func (c *Core) account(j *Job, lot *stream, bidderID string) (domain.Account, error) {
	if !lot.Auction.Terms.InSale() {
		return domain.Account{}, nil
	}
	sale, err := c.saleOf(j)
	if err != nil {
		return domain.Account{}, err
	}
	account := sale.Sale.Account(bidderID)
	if account.Limit == 0 {
		return account, nil
	}
	roster, err := c.roster(j)
	if err == nil {
		account.Committed = roster.CommittedBesides(lot.Auction, bidderID)
	}
	return account, err
}

func (c *Core) decideAuction(j *Job, s *stream) error {
	_, creating := j.Auction.(domain.Create)
	switch {
	case creating && s.Sequence > 0:
		return domain.ErrExists
	case creating:
	case s.Auction == nil:
		return domain.ErrNoAuction
	default:
		if err := c.await(j, s, j.ReceivedAt); err != nil {
			return err
		}
		if err := c.catchUp(j, s); err != nil {
			return err
		}
	}
	if j.Result = resultAfter(s); j.CatchUp {
		j.Result.Voids = j.voids
		return nil
	}
	return c.run(j, s, j.Auction, c.facts(j, s), true)
}

// run decides a command on an auction, and carries it out. It is final if it is the job's own.
func (c *Core) run(j *Job, s *stream, command domain.Command, f domain.Facts, final bool) (err error) {
	if !final && c.commits.open.caughtUp >= timersPerGroup {
		return errWait
	}
	if s.state().NeedsRecount(command) {
		if f.Recount, err = c.recount(j, s); err != nil {
			return err
		}
	}
	var unknown error // why an account that the command asked for is not at hand
	f.Accounts = func(bidderID string) (account domain.Account) {
		if unknown == nil {
			account, unknown = c.account(j, s, bidderID)
		}
		return account
	}
	events, err := domain.Decide(s.state(), command, f)
	switch {
	case unknown != nil:
		return unknown
	case err != nil && !final:
		return fmt.Errorf("%w: %w", errFaulty, err)
	case err != nil || len(events) == 0:
		return err
	case !final:
		c.commits.open.caughtUp++
	}
	return c.carryOut(j, s, ownEvents(s, events, f, final))
}

func (c *Core) decideSale(j *Job, s *stream) error {
	_, creating := j.Sale.(domain.CreateSale)
	switch {
	case creating && s.Sequence > 0:
		return domain.ErrExists
	case !creating && s.Sale == nil:
		return domain.ErrNoSale
	case !creating:
		if err := c.await(j, s, j.ReceivedAt); err != nil {
			return err
		}
	}
	sale, command := cmp.Or(s.Sale, &domain.Sale{ID: s.ID}), j.Sale
	d := decision{facts: c.facts(j, s), final: true, large: j.IsLarge()}
	d.decide = func(lots []*domain.State, f domain.Facts) ([]domain.Change, error) {
		return domain.DecideSale(sale, lots, command, f)
	}
	if sale.NeedsLots(command) {
		if err := c.catchUpSale(j); err != nil {
			return err
		}
		d.reach = domain.ReachSale
	}
	j.Result = resultAfter(s)
	return c.carryOut(j, s, d)
}

// facts keeps decided_at from running backwards in a stream, whatever the clocks of the nodes
// that owned it say.
func (c *Core) facts(j *Job, s *stream) domain.Facts {
	return domain.Facts{
		ReceivedAt: j.ReceivedAt, DecidedAt: max(c.now.Now, j.ReceivedAt, s.Time),
		Blocked: c.config.Blocked, Secret: c.config.Secret,
	}
}
