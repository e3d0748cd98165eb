package simulator

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/testing/anycommand"
)

// sendToAuction sends a command of the same type as kind.
func (l *workload) sendToAuction(kind domain.Command) {
	cause := l.cause()
	id, command := l.drawCommand(kind, cause)
	if command != nil {
		command, check := l.promise(id, cause.Actor, command)
		l.submit(command, id, core.Command{Auction: command}, cause, check)
	}
}

func (l *workload) drawCommand(kind domain.Command, cause domain.Cause) (uuid.UUID, domain.Command) {
	random := l.random
	switch kind.(type) {
	case domain.Create:
		if len(l.auctions) > l.crowd*2 {
			return uuid.Nil, nil
		}
		l.auctions = append(l.auctions, l.newID())
		create := domain.Create{
			Terms:    l.terms(),
			StartsAt: one(random, 0, 0, l.in(0.3)),
			EndsAt:   l.in(1, 2, 3, 5),
			Cause:    cause,
		}
		return l.auctions[len(l.auctions)-1], create
	case domain.Resume:
		id, _ := l.pick(func(a *domain.State) bool { return a.Status == domain.StatusPaused })
		return id, domain.Resume{Cause: cause}
	case domain.Pay:
		return l.drawPay(cause)
	case domain.Correct:
		return l.drawCorrection(cause)
	case domain.CancelSale:
		if id, _ := l.pick(hasParty); random.IntN(3) == 0 {
			return id, domain.CancelSale{Cause: cause}
		}
		return uuid.Nil, nil
	case domain.ReversePayment:
		if id, a := l.pick(func(a *domain.State) bool { return a.Settlement != nil }); a != nil && a.Settlement != nil {
			return id, domain.ReversePayment{Cause: cause}
		}
		return l.drawPay(cause)
	case domain.Relist:
		return l.drawRelisting(cause)
	case domain.Decline, domain.ExtendOffer, domain.CancelOffer:
		id, a := l.pick(func(a *domain.State) bool { return a.Offer != nil })
		if a == nil || a.Offer == nil || random.IntN(3) > 0 { // most are left to expire
			return uuid.Nil, nil
		}
		return id, drawForOffer(kind, a.Offer, cause)
	case domain.MakeOffer:
		id, _ := l.pick(func(a *domain.State) bool { return a.AwaitsOperator() || a.Status == domain.StatusUnsold })
		return id, domain.MakeOffer{
			BidderID: one(random, "", one(random, bidders...)), ExpiresAt: l.in(1), Cause: cause,
		}
	case domain.MarkUnsold:
		id, _ := l.pick((*domain.State).AwaitsOperator)
		return id, domain.MarkUnsold{Cause: cause}
	case domain.TakeDown:
		return l.drawTakeDown(cause)
	case domain.Erase:
		return l.drawErase(cause)
	case domain.RemoveStrike:
		id, _ := l.pick(func(a *domain.State) bool { return a.StruckID != "" })
		return id, domain.RemoveStrike{Cause: cause}
	}
	ended := random.IntN(8) == 0 // so that a command for after the close finds its auctions too
	id, a := l.pick(func(a *domain.State) bool { return a.Status.Open() != ended })
	if a == nil {
		return id, kind // it is refused, unless its auction is stored first
	}
	return id, l.drawForOpen(kind, a, cause)
}

func drawForOffer(kind domain.Command, offer *domain.Offer, cause domain.Cause) domain.Command {
	switch kind.(type) {
	case domain.Decline:
		return domain.Decline{BidderID: offer.BidderID, Cause: cause}
	case domain.ExtendOffer:
		return domain.ExtendOffer{ExpiresAt: offer.ExpiresAt + 300_000, Cause: cause}
	}
	return domain.CancelOffer{Cause: cause}
}

// drawForOpen returns nil for most commands that would keep an auction from reaching its close.
func (l *workload) drawForOpen(kind domain.Command, a *domain.State, cause domain.Cause) domain.Command {
	random := l.random
	rarely := func(odds int, command domain.Command) domain.Command {
		if random.IntN(odds) > 0 {
			return nil
		}
		return command
	}
	switch kind.(type) {
	case domain.Amend:
		patches := []domain.Patch{
			{Category: new(l.next())}, {ExternalID: new(l.externalID(10))},
			anycommand.RatesPatch(random.IntN),
			{Rules: &domain.Overrides{OutageGrace: new(domain.Millis(1500))}},
		}
		if a.Terms.InSale() {
			patches = append(patches, domain.Patch{LinkGroup: new(one(random, linkGroups...))})
		}
		return domain.Amend{Patch: one(random, patches...), Cause: cause}
	case domain.Pause:
		return rarely(3, domain.Pause{Cause: cause})
	case domain.Reschedule:
		return domain.Reschedule{By: one[domain.Millis](random, -2000, -300, 100), Cause: cause}
	case domain.Withdraw:
		return rarely(12, domain.Withdraw{Cause: cause})
	case domain.LowerReserve:
		return domain.LowerReserve{ReservePrice: one(random, 0, a.Terms.ReservePrice-100), Cause: cause}
	case domain.Void:
		ofOneBid := domain.Void{BidSequence: 1 + random.Int64N(a.Sequence), Cause: cause}
		return one(random, ofOneBid,
			domain.Void{BidderID: cmp.Or(a.Lead.BidderID, one(random, bidders...)), Cause: cause})
	}
	return anycommand.Fill(kind, a, cause, random.IntN)
}

var linkGroups = []string{"", "", "", "pair", "pair", "set"}

func (l *workload) rules() (domain.Format, domain.Rules) {
	random := l.random
	format := one(random, domain.Timed, domain.Timed, domain.Timed, domain.Sealed)
	rules, _ := format.Rules(domain.Rules{}, new(domain.PresetStandard), domain.Overrides{}) // the preset exists
	switch format {
	case domain.Timed:
		rules.Increments = domain.Increments{{From: 0, Step: 50}, {From: 1000, Step: 100}}
		rules.Proxy, rules.MaxExtensions = random.IntN(4) > 0, one(random, 2, 8)
		rules.SoftCloseWindow = one[domain.Millis](random, 0, 200, 500)
		rules.SoftCloseExtension = one[domain.Millis](random, 200, 500)
	case domain.Sealed:
		rules.Pays = one(random, domain.PaysOwn, domain.PaysSecond)
	}
	rules.Clock = one(random, domain.ClockArrival, domain.ClockArrival, domain.ClockAuthority)
	rules.OutageGrace = one[domain.Millis](random, 0, 300, 1000, 1000)
	rules.PaymentWindow = one[domain.Millis](random, 0, 300, 300, 1000, 1000)
	rules.SecondChance = one(random, domain.SecondChanceOff, domain.SecondChanceManual, domain.SecondChanceAutomatic)
	return format, rules
}

func (l *workload) terms() domain.Terms {
	terms := domain.Terms{
		Title: "Clock", SellerID: "seller", ExternalID: l.externalID(10), Currency: "USD", StartingPrice: 100,
		ReservePrice: one[domain.Money](l.random, 0, 0, 600, 5000), Preset: domain.PresetStandard,
		Quantity: one[int64](l.random, 0, 0, 3), Rates: anycommand.Rates(l.random.IntN),
	}
	if terms.Format, terms.Rules = l.rules(); terms.Format == domain.Timed {
		terms.BuyNowPrice, terms.BuyNowUntil = one[domain.Money](l.random, 0, 0, 9000), domain.UntilReserveMet
	}
	return terms
}

// externalID returns none, or one that is new, or once in so many times one that is likely to be wanted again.
func (l *workload) externalID(clashes int) string {
	if l.random.IntN(clashes) == 0 {
		return "shared-" + string(rune('a'+l.serial/300%26))
	}
	return one(l.random, "", "stock-"+l.next())
}

// sendToSale sends a command of the same type as kind.
func (l *workload) sendToSale(kind domain.SaleCommand) {
	cause := l.cause()
	if _, creating := kind.(domain.CreateSale); creating || len(l.sales) == 0 {
		if len(l.sales) < 1+l.crowd/25 {
			l.createSale(cause)
		}
		return
	}
	sale := l.w.db.sale(one(l.random, l.sales...))
	if sale == nil {
		return
	}
	if command := l.drawSaleCommand(kind, sale, cause); command != nil {
		l.submit(kind, sale.ID, core.Command{Sale: command}, cause, func(answer *core.Job) {
			if _, changing := command.(domain.ChangeLots); changing && answer.Err == nil {
				for _, id := range answer.Result.Changed {
					if !slices.Contains(l.auctions, id) {
						l.auctions = append(l.auctions, id)
					}
				}
			}
		})
	}
}

func (l *workload) createSale(cause domain.Cause) {
	id := l.newID()
	l.sales, l.allSales = append(l.sales, id), append(l.allSales, id)
	create := domain.CreateSale{Cause: cause, Terms: domain.SaleTerms{
		Title: "Estate", SellerID: "house", Currency: "USD", TimeZone: "UTC", FirstCloseAt: l.in(3, 5),
		Stagger: one[domain.Millis](l.random, 0, 100, 400), Preset: domain.PresetStandard,
		RequireApproval: l.random.IntN(5) == 0, Rates: anycommand.Rates(l.random.IntN),
	}}
	create.Terms.Format, create.Terms.Rules = l.rules()
	l.submit(create, id, core.Command{Sale: create}, cause, nil)
}

func (l *workload) drawSaleCommand(kind domain.SaleCommand, sale *domain.Sale, cause domain.Cause) domain.SaleCommand {
	random, bidderID := l.random, one(l.random, bidders...)
	switch kind.(type) {
	case domain.AmendSale:
		terms := *sale.Terms
		if terms.Title = "Estate " + l.next(); sale.PublishedAt == 0 {
			terms.FirstCloseAt = l.in(2, 4)
		}
		terms.Rates = one(random, terms.Rates, anycommand.Rates(random.IntN), domain.Rates{Tax: terms.Tax})
		return domain.AmendSale{Sequence: sale.Sequence, Terms: terms, Cause: cause}
	case domain.ChangeLots:
		return l.changeLots(sale, cause)
	case domain.PublishSale:
		return domain.PublishSale{Cause: cause}
	case domain.Approve:
		limit := one[domain.Money](random, 0, 2000, 8000, 30_000)
		return domain.Approve{BidderID: bidderID, Limit: limit, TaxExempt: random.IntN(3) == 0, Cause: cause}
	case domain.RevokeApproval:
		return domain.RevokeApproval{BidderID: one(random, bidders[:2]...), Cause: cause}
	case domain.EachLot:
		resume := domain.Resume{Cause: cause}
		if random.IntN(60) == 0 {
			return domain.EachLot{Command: domain.Withdraw{Cause: cause}}
		}
		move := domain.Reschedule{By: one[domain.Millis](random, -500, 100), Cause: cause}
		return domain.EachLot{
			Command: one[domain.Command](random, domain.Pause{Cause: cause}, resume, resume, resume, move),
		}
	case domain.LowerReserves:
		return domain.LowerReserves{Percent: one(random, 10, 100), Cause: cause}
	case domain.PayLots:
		return l.drawPayLots(sale, cause)
	}
	panic(unknown(kind))
}

func (l *workload) changeLots(sale *domain.Sale, cause domain.Cause) domain.SaleCommand {
	random, change := l.random, domain.ChangeLots{Sequence: sale.Sequence, Cause: cause}
	added := one(random, 2, 5, 14)
	if sale.PublishedAt != 0 || len(sale.Lots) > 20 {
		added = one(random, 0, 0, 0, 0, 0, 0, 0, 1, 1, 9)
	}
	for range added {
		change.Lots = append(change.Lots, domain.LotChange{
			ID: eventlog.LotID(sale.ID, l.newID()), ExternalID: l.externalID(100), Patch: domain.Patch{
				Title: new("Lot"), LotNumber: new(l.next()), StartingPrice: new(domain.Money(100)),
				ReservePrice: new(one[domain.Money](random, 0, 600)), LinkGroup: new(one(random, linkGroups...)),
				RunningOrder: new(one(random, "", "", "1", "2.5")),
				Quantity:     one(random, nil, nil, new(int64(2))),
			},
		})
	}
	for _, id := range sale.Lots {
		if lot := l.w.db.auction(id); lot != nil && lot.Status.Open() && random.IntN(6) == 0 {
			patch := domain.Patch{Category: new(l.next())}
			if lot.BidCount == 0 && random.IntN(3) == 0 {
				patch.LinkGroup = new(one(random, linkGroups...))
			}
			if lot.BidCount == 0 && random.IntN(4) == 0 {
				patch.RunningOrder = new(one(random, "", "1", "2.5"))
			}
			if lot.Terms.ExternalID == "" && random.IntN(4) == 0 {
				patch.ExternalID = new(l.externalID(100))
			}
			change.Lots = append(change.Lots, domain.LotChange{ID: id, Patch: patch})
		}
	}
	return change
}
