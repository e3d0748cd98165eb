package domaintest

import (
	"encoding/json"
	"flag"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"outcry/domain"
	"outcry/internal/testing/anycommand"
)

// Bidders are who bids in a random story.
var Bidders = []string{"ann", "ben", "cyd", "dee"}

// Random draws an auction's whole life: any rules, bids of every kind, operators' commands,
// outages and payments. Commands that are refused leave no trace.
func Random(t *rapid.T) *Story {
	r := &randomStory{Story: Blank(t), t: t}
	if r.create(); r.Status == domain.StatusLive {
		for range r.number(0, 6) { // or few stories would have a result to put right
			r.bid()
		}
	}
	for range r.number(0, 90) {
		r.Now = r.Now.Add(one(r, 0, time.Microsecond, time.Second, 5*time.Second))
		r.Delay = one(r, 0, 0, 300*time.Microsecond, 2*time.Second)
		switch n := r.number(0, 20); {
		case n == 20:
			_, _ = r.Try(anycommand.Fill(one(r, domain.Commands...), r.State, randomCause, r.choose))
		case n == 19 && r.TakenDownAt != 0:
			_, _ = r.Try(r.Erasure(randomCause))
		case n >= 17:
			r.passTime()
		case !r.Public():
			r.draft()
		case n < 2, n < 11 && r.Status.Open():
			r.bid()
		case r.Status.Open():
			r.promise(r.control())
		case n < 10:
			r.promise(r.correction())
		default:
			_, _ = r.Try(r.payment())
		}
	}
	return r.Story
}

type randomStory struct {
	*Story
	t       *rapid.T
	outages int64
}

func one[T any](r *randomStory, choices ...T) T { return choices[r.number(0, len(choices)-1)] }

// number is even over its range. rapid favours small numbers, which would starve the rarer commands.
func (r *randomStory) number(lowest, highest int) int {
	const scatter = 2654435761
	return lowest + int(rapid.Uint32().Draw(r.t, "choice")*scatter>>8)%(highest-lowest+1)
}

func (r *randomStory) create() {
	terms := Terms(one(r, domain.PresetStandard, domain.PresetStandard, domain.PresetFlash, domain.PresetFixed,
		domain.PresetProxy))
	terms.Rules.Clock = one(r, domain.ClockArrival, domain.ClockAuthority)
	terms.Rules.MaxExtensions = min(terms.Rules.MaxExtensions, one(r, 2, 1000))
	terms.Rules.SecondChance = one(r, terms.Rules.SecondChance, domain.SecondChanceAutomatic)
	terms.StartingPrice, terms.ReservePrice = one[domain.Money](r, 900, 1000), one[domain.Money](r, 0, 0, 1500, 3000)
	terms.BuyNowPrice = one[domain.Money](r, 0, 0, 3000)
	terms.BuyNowUntil = one(r, domain.UntilFirstBid, domain.UntilReserveMet)
	if r.number(0, 3) == 0 {
		terms = Sealed(terms, one(r, domain.PaysOwn, domain.PaysSecond))
	}
	terms.Quantity, terms.Rates = one[int64](r, 0, 0, 2), r.rates()
	terms.Metadata = one(r, nil, json.RawMessage(`{ "shelf": "\u0041" }`))
	create := domain.Create{
		Terms: terms, StartsAt: one(r, 0, 0, Start.Add(3*time.Second)), EndsAt: Start.Add(3 * time.Minute),
	}
	if r.number(0, 3) == 0 {
		create.Terms.Lot = domain.Lot{SaleID: uuid.UUID{1}, Number: "12A", ConsignorID: "consignor", LinkGroup: "pair"}
		create.EndsAt, create.SaleRates = one(r, 0, create.EndsAt), r.rates()
	}
	r.Do(create)
}

func (r *randomStory) draft() {
	_, _ = r.Try(one[domain.Command](r, domain.Publish{StartsAt: r.Now, EndsAt: r.Now.Add(3 * time.Minute)},
		r.amendment()))
}

func (r *randomStory) passTime() {
	if deadline := r.Deadline(); deadline != 0 {
		r.RunTo(max(r.Now, deadline.Add(one(r, -5*time.Second, -time.Second, -time.Microsecond, 0, time.Second))))
	}
}

func (r *randomStory) bid() {
	bid := domain.Bid{BidderID: one(r, Bidders...)}
	amount := r.MinNextBid() + one[domain.Money](r, 0, 0, 1, 50, 100, 400)
	if !r.Terms.Rules.Proxy {
		amount += one[domain.Money](r, 0, 0, 600, 2100)
	}
	switch r.number(0, 15) {
	case 0:
		bid.Amount, bid.BuyNow = 3000, true
	case 1:
		bid.BidderID, bid.Amount = one(r, "seller", "consignor", "eve"), amount
	case 2:
		bid.Amount = one(r, r.MinNextBid()-1, r.MaxBid()+1)
	case 3, 4:
		bid.MaxAmount = max(1, r.Lead.Ceiling+one[domain.Money](r, -1, 0, 0, 1))
	case 5, 6, 7, 8:
		bid.Amount, bid.MaxAmount = one(r, 0, amount), amount+one[domain.Money](r, 0, 130, 1000)
	default:
		bid.Amount, bid.EnteredBy = amount, one(r, "", "", "desk")
	}
	if r.Account = (domain.Account{}); r.Terms.InSale() {
		r.Account = one(r, r.Account, r.Account, domain.Account{Limit: r.Terms.Hammer(2000) + 1001, Committed: 1000},
			domain.Account{Unapproved: true}, domain.Account{TaxExempt: true})
	}
	r.Place(bid)
}

var randomCause = domain.Cause{Key: "desk", Actor: "staff-7", Reason: "asked"}

func (r *randomStory) control() domain.Command {
	if r.Status == domain.StatusPaused && r.number(0, 1) == 0 {
		return domain.Resume{Cause: randomCause}
	}
	switch r.number(0, 12) {
	case 0:
		return domain.Pause{Cause: randomCause}
	case 1:
		return domain.Reschedule{By: one[domain.Millis](r, -1000, 30_000), Cause: randomCause}
	case 2:
		return domain.LowerReserve{
			ReservePrice: one(r, 0, r.Terms.ReservePrice-500, r.Lead.Ceiling), Cause: randomCause,
		}
	case 3, 4, 5:
		return domain.Void{BidSequence: int64(r.number(1, int(r.Sequence))), Cause: randomCause}
	case 6:
		return domain.Void{BidderID: one(r, Bidders...), Cause: randomCause}
	case 7:
		return r.outage()
	case 8:
		return domain.FollowLink{LotID: uuid.UUID{2}, EndsAt: r.Now.Add(time.Minute)}
	case 9:
		r.toggleBlock()
	case 11:
		return r.charge()
	case 10:
		if r.number(0, 4) == 0 {
			return domain.Withdraw{Cause: randomCause}
		}
	}
	return r.amendment()
}

func (r *randomStory) toggleBlock() {
	bidderID := one(r, Bidders...)
	r.Blocked[bidderID] = !r.Blocked[bidderID]
}

func (r *randomStory) outage() domain.Command {
	r.outages++
	outage := domain.Outage{ID: r.outages, Start: r.Now, End: r.Now.Add(one(r, 2*time.Second, 10*time.Minute))}
	r.Now = outage.End
	return domain.ApplyOutage{Outage: outage, FollowsID: one(r, uuid.Nil, uuid.Nil, uuid.UUID{2})}
}

func (r *randomStory) amendment() domain.Command {
	return domain.Amend{Cause: randomCause, Patch: one(r,
		domain.Patch{Description: new(r.Terms.Description + "<é>"), Metadata: json.RawMessage(`{"shelf":"A"}`)},
		domain.Patch{StartingPrice: new(domain.Money(950)), Rules: &domain.Overrides{Proxy: new(!r.Terms.Rules.Proxy)}},
		domain.Patch{
			Category: new("clocks"), ReservePrice: new(domain.Money(1200)), EndsAt: new(r.EndsAt.Add(time.Second)),
		},
		domain.Patch{Quantity: new(one[int64](r, 1, 3))},
		domain.Patch{StartsAt: new(r.Now.Add(time.Second))},
		domain.Patch{Images: &[]string{}, Extra: map[string]string{"shelf": one(r, "", "B")}},
	)}
}

func (r *randomStory) payment() domain.Command {
	bidderID := one(r, Bidders...)
	switch r.number(0, 9) {
	case 0, 7:
		party, _ := r.Party()
		total := r.Charges().Total
		reported := one(r, nil, &total, &total, new(total+1))
		return domain.Pay{BidderID: one(r, party, party, bidderID), Total: reported, Cause: randomCause}
	case 8:
		return r.charge()
	case 1:
		return domain.Decline{BidderID: bidderID}
	case 2:
		return domain.ExtendOffer{ExpiresAt: r.Deadline().Add(time.Minute), Cause: randomCause}
	case 3:
		return domain.CancelOffer{Cause: randomCause}
	case 4:
		return one[domain.Command](r, domain.MarkUnsold{Cause: randomCause}, domain.RemoveStrike{Cause: randomCause})
	case 5:
		r.Now = max(r.Now, r.Deadline().Add(-time.Second))
		return r.outage()
	case 6:
		r.toggleBlock()
	}
	return domain.MakeOffer{BidderID: one(r, "", bidderID), Amount: one[domain.Money](r, 0, 1000), Cause: randomCause}
}

// Check runs a property from a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	seeded.Do(func() {
		if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
			_ = seed.Value.Set("1") // a valid number
		}
	})
	rapid.Check(t, property)
}

var seeded sync.Once
