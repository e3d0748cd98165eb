package simulator

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// The workload plays bidders and operators. It looks at the database to choose commands that stand
// a chance, and draws from a source of its own, so that twins get the same commands.
type workload struct {
	w       *world
	random  *rand.Rand
	crowd   int  // about how many auctions are of interest at once
	hastens bool // whether timers are brought forward after an outage

	auctions []uuid.UUID // of interest, lots among them
	sales    []uuid.UUID
	allSales []uuid.UUID
	bids     []sentBid // the latest, to be sent again
	serial   int
	sent     int
}

type sentBid struct {
	auction uuid.UUID
	bid     domain.Bid
}

var bidders = []string{"ann", "ben", "cyd", "dee", "eli", "fay", "gus", "hal"}

func newWorkload(w *world, seed uint64) *workload {
	l := &workload{w: w, random: rand.New(rand.NewPCG(seed, 2))}
	l.crowd, l.hastens = one(l.random, 10, 30, 80), l.random.IntN(3) > 0
	return l
}

// send draws one command and sends it.
func (l *workload) send() {
	if l.sent++; l.sent%l.crowd == 0 {
		l.retire()
	}
	bids := 920 // of 1000
	if l.w.lockstep {
		bids = 450
	}
	switch draw := l.random.IntN(1000); {
	case len(l.auctions) < l.crowd/2:
		l.sendToAuction(domain.Create{})
	case draw < bids:
		l.bid()
	case l.random.IntN(400) < 1 || l.w.lockstep && l.random.IntN(30) < 1:
		l.declareOutage()
	case l.random.IntN(100) < 2:
		l.block()
	case l.random.IntN(4) < 1:
		l.sendToSale(one(l.random, domain.SaleCommands...))
	default:
		l.sendToAuction(one(l.random, domain.Commands...))
	}
}

// retire loses interest in some auctions that have ended, and in sales whose lots all have.
func (l *workload) retire() {
	db := l.w.db
	ended := func(id uuid.UUID) bool { a := db.auction(id); return a == nil || !a.Status.Open() }
	l.auctions = slices.DeleteFunc(l.auctions, func(id uuid.UUID) bool {
		a := db.auction(id)
		pending := a != nil && (hasParty(a) || a.AwaitsOperator() || a.Relisted() && db.auction(a.RelistedAs) == nil)
		return ended(id) && l.random.IntN(3) == 0 && (!pending || l.random.IntN(30) == 0)
	})
	l.sales = slices.DeleteFunc(l.sales, func(id uuid.UUID) bool {
		s := db.sale(id)
		over := s == nil ||
			s.PublishedAt != 0 && !slices.ContainsFunc(s.Lots, func(lot uuid.UUID) bool { return !ended(lot) })
		return (over || len(s.Lots) > 60) && l.random.IntN(20) == 0
	})
}

// pick returns an auction, preferring one for which a condition holds. It is nil if it is yet to be stored.
func (l *workload) pick(wanted func(*domain.State) bool) (id uuid.UUID, a *domain.State) {
	for try := 0; try < 6 && (a == nil || !wanted(a)); try++ {
		id = one(l.random, l.auctions...)
		a = l.w.db.auction(id)
	}
	return id, a
}

func (l *workload) next() string {
	l.serial++
	return strconv.Itoa(l.serial)
}

// newID returns an id in one of a few partitions, so that auctions share their watermarks.
func (l *workload) newID() uuid.UUID {
	id := randomID(l.random)
	id[15] %= 8
	return id
}

func (l *workload) in(seconds ...float64) domain.Instant {
	return l.w.now().Add(time.Duration(one(l.random, seconds...) * float64(time.Second)))
}

func (l *workload) bid() {
	if len(l.bids) > 0 && l.random.IntN(30) == 0 {
		l.sendBid(one(l.random, l.bids...), 0)
		return
	}
	urgent := l.random.IntN(3) == 0
	id, a := l.pick(func(a *domain.State) bool {
		return a.Status == domain.StatusLive && (!urgent || a.EndsAt < l.in(0.3))
	})
	bid := domain.Bid{BidderID: one(l.random, bidders...), IdempotencyKey: l.next(), Amount: 100}
	if a != nil {
		bid.Amount = a.MinNextBid() + one[domain.Money](l.random, -1, 0, 0, 0, 50, 300)
		switch draw := l.random.IntN(60); {
		case draw == 0 && a.Terms.BuyNowPrice > 0:
			bid.Amount, bid.BuyNow = a.Terms.BuyNowPrice, true
		case draw < 40 && a.Terms.Format == domain.Sealed:
			bid.Amount += one[domain.Money](l.random, 500, 900, 2000, 6000)
		case draw < 20 && a.Terms.Rules.Proxy:
			bid.Amount, bid.MaxAmount = 0, bid.Amount+one[domain.Money](l.random, 0, 130, 1000)
		}
	}
	sent := sentBid{id, bid}
	if len(l.bids) < 200 {
		l.bids = append(l.bids, sent)
	}
	l.bids[l.random.IntN(len(l.bids))] = sent
	l.sendBid(sent, 2)
}

// sendBid sends a bid again, as a client would, when it gets no answer.
func (l *workload) sendBid(sent sentBid, retries int) {
	w := l.w
	w.submit(sent.auction, core.Command{Bid: sent.bid}, func(answer *core.Job) {
		w.checker.bidAnswered(sent, answer)
		if errors.Is(answer.Err, core.ErrUnavailable) && retries > 0 {
			w.open++
			w.after(milliseconds(w.random, 5, 100, 1000), func() {
				l.sendBid(sent, retries-1)
				w.open--
			})
		}
	})
}

func (l *workload) cause() domain.Cause { return domain.Cause{Actor: l.next(), Reason: "asked"} }

func (l *workload) submit(kind any, stream uuid.UUID, command core.Command, cause domain.Cause, then func(*core.Job)) {
	name := reflect.TypeOf(kind).Name()
	if l.w.report["commands"]%4 != 0 { // it has an idempotency key
		command.Request = uuid.NewSHA1(stream, []byte(cause.Actor))
	}
	l.w.submitUntilDecided(stream, command, 2, func(answer *core.Job) {
		if l.w.tracef("%s %s on %s, stamped %s: %v", name, cause.Actor, stream, answer.ReceivedAt.Sub(epoch),
			answer.Err); answer.Err == nil {
			l.w.report[name+" accepted"]++
		}
		if l.w.checker.commandAnswered(stream, cause, answer); then != nil {
			then(answer)
		}
	})
}

func (l *workload) declareOutage() {
	w := l.w
	outage := domain.Outage{Start: l.in(-4, -2, -0.5, 0)}
	outage.End = max(outage.Start.Add(cluster.ShortestOutage), l.in(0, 0, 1, 3))
	n := w.receiver()
	if n == nil {
		return
	}
	ticket := n.stamps.Issue()
	w.open++
	w.after(w.delay(time.Millisecond), func() {
		if !n.dead && !n.cut() && n.view.Vouches(n.id, 0, ticket.ReceivedAt) && w.db.row(n.id) != nil {
			w.db.storeOutage(
				cluster.Outage{
					Outage:     outage,
					Partitions: eventlog.AllPartitions,
					Kind:       cluster.KindDeclared,
					KnownAt:    ticket.ReceivedAt,
				},
			)
		}
		n.releaseOnceSeen(ticket)
		w.open--
	})
}

func (l *workload) block() {
	block := domain.SetBlock{BidderID: one(l.random, bidders[:3]...), Cause: l.cause()}
	block.Blocked = !l.w.db.blocked[block.BidderID]
	block.VoidBids = block.Blocked && l.random.IntN(4) > 0
	l.submit(
		block,
		eventlog.BidderStream(block.BidderID),
		core.Command{Block: &block},
		block.Cause,
		func(answer *core.Job) {
			if answer.Err == nil && block.VoidBids {
				l.w.checker.blockAnswered(block)
			}
			// Often the visits come late, so that closes get there first.
			wait := one(l.w.random, 0, time.Second, 3*time.Second)
			if l.w.lockstep {
				wait = 0
			}
			l.visitAfter(wait, block.BidderID)
		},
	)
}

// visitAfter models the corrections package: once every owner has the block, it has each of the bidder's
// auctions catch up, and then ends the voiding.
func (l *workload) visitAfter(wait time.Duration, bidderID string) {
	w, commit := l.w, l.w.db.lastCommit
	w.open++
	var try func()
	try = func() {
		i := slices.IndexFunc(w.db.voidings, func(v domain.Voiding) bool { return v.BidderID == bidderID })
		behind := func(row *nodeRow) bool { return row.SeenCommit < commit }
		switch {
		case i < 0:
		case len(w.db.rows) == 0 || slices.ContainsFunc(w.db.rows, behind):
			w.after(50*time.Millisecond, try)
			return
		case w.checker.blockCommits[w.db.voidings[i].Cause.Actor] > commit:
			l.visitAfter(0, bidderID)
		default:
			l.visit(w.db.voidings[i])
		}
		w.open--
	}
	w.after(wait, try)
}

func (l *workload) visit(voiding domain.Voiding) {
	w, left, failed := l.w, 1, false
	done := func(answer *core.Job) {
		failed = failed || answer.Err != nil
		switch left--; {
		case left > 0 || !slices.Contains(w.db.voidings, voiding):
		case failed:
			l.visitAfter(time.Second, voiding.BidderID)
		default:
			w.checker.voidingEnded(voiding)
			w.db.endVoiding(voiding.BidderID)
		}
	}
	for _, id := range w.db.ids {
		if a := w.db.auction(id); a != nil && a.Status.Open() && a.Ledger[voiding.BidderID].Ceiling > 0 {
			left++
			w.submit(id, core.Command{CatchUp: true}, done)
		}
	}
	done(&core.Job{})
}

func unknown(command any) failure {
	return failure(fmt.Sprintf("the workload cannot draw a %T: add it to draw.go", command))
}
