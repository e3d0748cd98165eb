package simulator

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/projections/audit"
)

// The checker sees everything: each answer, each commit and each event. This file has its checks of answers,
// and those at the end of a run. It does not call the rules that it checks.
type checker struct {
	*world
	facts map[uuid.UUID]*facts

	stored       map[string]int64 // by actor: how many events its command gave
	refused      map[string]error // by actor
	blockCommits map[string]int64 // by actor: the outbox number of its block
	voidings     []*voiding
	following    []following
	lastProof    [eventlog.Partitions]domain.Instant
	gaps         [eventlog.Partitions][]domain.Outage // in which no commit succeeded
}

func newChecker(w *world) *checker {
	return &checker{
		world: w, facts: map[uuid.UUID]*facts{},
		stored: map[string]int64{}, refused: map[string]error{}, blockCommits: map[string]int64{},
	}
}

func describe(r eventlog.Record) string {
	text, _ := json.Marshal(r.Event, json.Deterministic(true)) // it was stored, so it encodes
	return fmt.Sprintf("%s at %s %s", r.Event.Type(), r.Time.Sub(epoch), text)
}

// undecided reports whether an error promises nothing about its command.
func undecided(err error) bool {
	return errors.Is(err, core.ErrUnavailable) || errors.Is(err, core.ErrBusy)
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[*domain.Refusal](err)
	_, invalid := errors.AsType[*domain.Invalid](err)
	return refused || invalid || errors.Is(err, eventlog.ErrRejected)
}

// bidAnswered requires that the answer is in the log already, under the bid's key.
func (c *checker) bidAnswered(sent sentBid, answer *core.Job) {
	switch err := answer.Err; {
	case errors.Is(err, domain.ErrMismatch), err != nil && !undecided(err) && !isRefusal(err):
		c.failf("bid %s on %s failed: %v", sent.bid.IdempotencyKey, sent.auction, err)
	case err != nil:
		c.report["bids without a decision"]++
		return
	}
	d, records := answer.Decision, c.db.records(sent.auction)
	if d.Sequence > int64(len(records)) || records[d.Sequence-1].Hash != d.Hash || d.Attempt.Bid != sent.bid {
		c.failf("bid %s on %s was answered with event %d, which is not stored", sent.bid.IdempotencyKey, sent.auction,
			d.Sequence)
	}
	switch {
	case d.Replayed:
		c.report["bids replayed"]++
	case d.Code == "":
		c.report["bids accepted"]++
	default:
		c.report["bids refused: "+string(d.Code)]++
	}
}

// commandAnswered requires that an accepted command is wholly stored, and notes a refused one, which never may be.
func (c *checker) commandAnswered(stream uuid.UUID, cause domain.Cause, answer *core.Job) {
	switch err := answer.Err; {
	case undecided(err):
		return
	case isRefusal(err):
		c.refused[cause.Actor] = err
		return
	case err != nil:
		c.failf("command %s on %s failed: %v", cause.Actor, stream, err)
	}
	result := answer.Result
	if result.Replayed {
		c.report["commands replayed"]++
	}
	if int64(len(c.db.records(stream))) < result.Sequence || result.Commit > c.db.lastCommit {
		c.failf("command %s on %s was answered before it was stored", cause.Actor, stream)
	}
	for _, id := range result.Changed {
		if !slices.ContainsFunc(c.db.records(id),
			func(r eventlog.Record) bool { return domain.CauseOf(r.Event).Actor == cause.Actor }) {
			c.failf("command %s was answered, but %s lacks its event", cause.Actor, id)
		}
	}
}

// finish checks a world that has come to rest.
func (c *checker) finish() {
	db, externalIDs := c.db, 0
	for _, id := range db.ids {
		s := db.streams[id]
		if err := audit.VerifyRecords(s.records); err != nil {
			c.failf("%v", err)
		}
		missing := func(lot uuid.UUID) bool { return db.auction(lot) == nil }
		if s.Sale != nil && slices.ContainsFunc(s.Sale.Lots, missing) {
			c.failf("the sale %s lists a lot that was never created", id)
		}
		if a := s.Auction; a != nil {
			c.checkWhole(a)
			if a.Terms.Claim() != "" {
				externalIDs++
			}
		}
	}
	if externalIDs != len(db.externalIDs) {
		c.failf("%d external ids are taken, and %d auctions have one", len(db.externalIDs), externalIDs)
	}
	for actor, err := range c.refused {
		if c.stored[actor] > 0 {
			c.failf("command %s was refused with %q, and yet has events", actor, err)
		}
	}
	c.checkVoidings()
	c.report["events"] += db.events
}

// checkWhole finds what is left of a sale's command that went only part of the way.
func (c *checker) checkWhole(a *domain.State) {
	if !a.Terms.InSale() {
		return
	}
	sale := c.db.sale(a.Terms.Lot.SaleID)
	if c.checkCharges(a, sale); !slices.Contains(sale.Lots, a.ID) {
		c.failf("the lot %s is not listed by its sale", a.ID)
	}
	if draft := a.Status == domain.StatusDraft; a.Status.Open() && draft != (sale.PublishedAt == 0) {
		c.failf("the lot %s is %s, unlike its sale", a.ID, a.Status)
	}
}

// A voiding is a block that was answered, and so must hold from its stamp.
type voiding struct {
	domain.SetBlock
	from, until domain.Instant
}

func (c *checker) blockAnswered(block domain.SetBlock) {
	for _, r := range c.db.records(eventlog.BidderStream(block.BidderID)) {
		if e, ok := r.Event.(*domain.BidderBlocked); ok && e.Actor == block.Actor {
			c.voidings = append(c.voidings, &voiding{SetBlock: block, from: e.ReceivedAt})
		}
	}
}

// checkVoidings requires that no auction whose deadline came after a block's stamp closed with that bidder's
// bids, unless the block was lifted or replaced first.
func (c *checker) checkVoidings() {
	for _, v := range c.voidings {
		v.until = 1 << 62
		later := false
		for _, r := range c.db.records(eventlog.BidderStream(v.BidderID)) {
			if later {
				v.until = min(v.until, r.Time)
			} else if e, ok := r.Event.(*domain.BidderBlocked); ok {
				later = e.Actor == v.Actor
			}
		}
		for _, id := range c.db.ids {
			a, f := c.db.auction(id), c.facts[id]
			if a != nil && f.ranOutAt > v.from && a.Outcome.ClosedAt < v.until-1000 &&
				a.Ledger[v.BidderID].Ceiling > 0 {
				c.failf("%s closed with bids of %s, who was blocked at %s", id, v.BidderID, v.from.Sub(epoch))
			}
		}
	}
}

func (c *checker) voidingEnded(v domain.Voiding) {
	for _, id := range c.db.ids {
		if a := c.db.auction(id); a != nil && a.Status.Open() && a.Ledger[v.BidderID].Ceiling > 0 {
			c.failf("every auction of %s has been visited, and %s still has their bids", v.BidderID, id)
		}
	}
	c.report["voidings finished"]++
}
