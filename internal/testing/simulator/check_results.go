package simulator

import (
	"errors"
	"reflect"
	"slices"

	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
)

// promiseAnswered requires that what an accepted command stored is what its preview showed.
func (c *checker) promiseAnswered(id uuid.UUID, actor, token string, answer *core.Job) {
	if errors.Is(answer.Err, &domain.Refusal{Code: domain.CodePreviewStale}) {
		c.report["previews stale"]++
	}
	if answer.Err != nil {
		return
	}
	before := domain.Auction{ID: id}
	var events []domain.Event
	for _, r := range c.db.records(id)[:answer.Result.Sequence] {
		_, outage := domain.CommandOf(r.Event, r.Time).(domain.ApplyOutage)
		if outage && len(events) > 0 { // the core made up for it on the new deadline, in the same turn
			break
		}
		if len(events) > 0 || domain.CauseOf(r.Event).Actor == actor {
			events = append(events, r.Event)
		} else {
			before.Evolve(r.Event, r.Time)
		}
	}
	if c.report["previews kept"]++; domain.PreviewOf(&before, events) != token {
		c.failf("command %s on %s had another effect than its preview", actor, id)
	}
}

// noteResult counts what is rarer than the command that gives it.
func (c *checker) noteResult(a *domain.State, event domain.Event) {
	switch e := event.(type) {
	case *domain.AuctionCreated:
		if e.RelistedFrom != uuid.Nil {
			c.report["relistings created"]++
		}
	case *domain.OfferPaid:
		if a.Overdue() {
			c.report["late payments"]++
		}
	case *domain.ResultCorrected:
		if e.Asked.BuyerID == "" && e.Asked.Price == 0 {
			c.report["corrections by a recount"]++
		} else {
			c.report["corrections as named"]++
		}
	case *domain.RatesInherited, *domain.TaxExempted:
		c.report[string(e.Type())]++
	}
}

// checkCharges requires that a lot at rest has its sale's rates, and knows if the sale has exempted its party.
func (c *checker) checkCharges(a *domain.State, sale *domain.Sale) {
	var inherited domain.Rates
	if a.SaleRates != nil {
		inherited = *a.SaleRates
	}
	if want := sale.Terms.Rates; a.Status != domain.StatusWithdrawn && (!reflect.DeepEqual(inherited.Tax, want.Tax) ||
		!slices.Equal(inherited.Premium, want.Premium) || !slices.Equal(inherited.Commission, want.Commission)) {
		c.failf("the lot %s has other rates than its sale", a.ID)
	}
	if party, _ := a.Party(); sale.Approvals[party].TaxExempt && !slices.Contains(a.TaxExempt, party) {
		c.failf("the lot %s taxes %s, whom its sale exempts", a.ID, party)
	}
}
