package simulator

import (
	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/testing/anycommand"
)

// This file draws payments, the commands that put a result right, and the tokens of previews.

func hasParty(a *domain.State) bool {
	party, _ := a.Party()
	return party != ""
}

// total returns no total, the right one, or a wrong one.
func (l *workload) total(due domain.Money) *domain.Money {
	return one(l.random, nil, &due, &due, new(due-1))
}

func (l *workload) drawPay(cause domain.Cause) (uuid.UUID, domain.Command) {
	late := l.random.IntN(2) == 0
	id, a := l.pick(func(a *domain.State) bool { return hasParty(a) && a.Settlement == nil && a.Overdue() == late })
	if a == nil || !hasParty(a) {
		return uuid.Nil, nil
	}
	party, _ := a.Party()
	return id, domain.Pay{BidderID: party, Total: l.total(a.Charges().Total), Cause: cause}
}

func (l *workload) drawPayLots(sale *domain.Sale, cause domain.Cause) domain.SaleCommand {
	pay, naming := domain.PayLots{Cause: cause}, l.random.IntN(3) == 0
	var due domain.Money
	for _, id := range sale.Lots {
		lot := l.w.db.auction(id)
		if lot == nil {
			continue
		}
		if buyer, _ := lot.Buyer(); pay.BidderID == "" && lot.DueFrom(buyer) {
			pay.BidderID = buyer
		}
		if !lot.DueFrom(pay.BidderID) {
			continue
		}
		if due += lot.Charges().Total; naming {
			pay.Lots = append(pay.Lots, id)
		}
	}
	pay.Total = l.total(due)
	return pay
}

func (l *workload) drawCorrection(cause domain.Cause) (uuid.UUID, domain.Command) {
	id, a := l.pick(hasParty)
	if a == nil {
		return uuid.Nil, nil
	}
	var accepted []int64
	for _, r := range l.w.db.records(id) {
		if _, bid := r.Event.(*domain.BidPlaced); bid {
			accepted = append(accepted, r.Sequence)
		}
	}
	return id, domain.Correct{Amends: anycommand.Amends(a, bidders, accepted, l.random.IntN), Cause: cause}
}

// drawRelisting takes the next step of one: giving up the original, and then creating its successor or taking the
// first step back. Once there is a successor it tries for a second, which the claim must refuse.
func (l *workload) drawRelisting(cause domain.Cause) (uuid.UUID, domain.Command) {
	begun := l.random.IntN(3) > 0
	id, a := l.pick(func(a *domain.State) bool { return a.MayRelist() == nil && a.Relisted() == begun })
	if a == nil {
		return uuid.Nil, nil
	}
	successor := a.RelistedAs
	switch {
	case !a.Relisted():
		return id, domain.Relist{As: l.newID(), Cause: cause}
	case l.w.db.auction(successor) != nil:
		successor = l.newID()
	case l.random.IntN(4) == 0:
		return id, domain.Relist{Replaces: successor, Cause: cause}
	}
	create, err := a.Relisting(domain.Patch{EndsAt: new(l.in(1, 2))}, l.w.now())
	if create.Cause = cause; err != nil {
		return uuid.Nil, nil
	}
	l.auctions = append(l.auctions, successor)
	return successor, create
}

// promise gives some of the commands that have a dry run its token, which others may yet make stale, or a wrong one.
// It returns a check of the answer, if there is one to make.
func (l *workload) promise(id uuid.UUID, actor string, command domain.Command) (domain.Command, func(*core.Job)) {
	a := l.w.db.auction(id)
	if _, promises := anycommand.Promising(command, ""); !promises || a == nil || l.random.IntN(2) == 0 {
		return command, nil
	}
	facts := domain.Facts{ReceivedAt: l.w.now(), DecidedAt: l.w.now(), Recount: new(domain.Recount)}
	facts.Blocked = func(bidderID string) bool { return l.w.db.blocked[bidderID] }
	for _, r := range l.w.db.records(id) {
		facts.Recount.Add(r.Event)
	}
	events, _ := domain.Decide(a, command, facts) // a refusal previews as no effect
	token := domain.PreviewOf(&a.Auction, events)
	if l.random.IntN(5) == 0 {
		token = domain.NewPreview("another effect").Token()
	}
	command, _ = anycommand.Promising(command, token)
	return command, func(answer *core.Job) { l.w.checker.promiseAnswered(id, actor, token, answer) }
}
