package domaintest

import (
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/anycommand"
)

func (r *randomStory) choose(n int) int { return r.number(0, n-1) }

func (r *randomStory) rates() domain.Rates { return anycommand.Rates(r.choose) }

// charge draws a change to what a buyer pays or a seller gets.
func (r *randomStory) charge() domain.Command {
	if r.Terms.InSale() && r.choose(3) > 0 {
		return one[domain.Command](r, domain.InheritRates{Rates: r.rates(), Cause: randomCause},
			domain.ExemptFromTax{BidderID: one(r, Bidders...), Cause: randomCause})
	}
	return domain.Amend{Patch: anycommand.RatesPatch(r.choose), Cause: randomCause}
}

func (r *randomStory) correction() domain.Command {
	switch n := r.choose(24); {
	case n == 0:
		return domain.CancelSale{Cause: randomCause}
	case n == 1, r.Relisted() && n < 8:
		as := one(r, uuid.Nil, uuid.Nil, uuid.UUID{3}, uuid.UUID{4})
		return domain.Relist{As: as, Replaces: one(r, uuid.Nil, r.RelistedAs, r.RelistedAs), Cause: randomCause}
	case n < 10 && r.Settlement != nil:
		return domain.ReversePayment{Cause: randomCause}
	}
	var accepted []int64
	for i, step := range r.Steps {
		if _, bid := step.Event.(*domain.BidPlaced); bid {
			accepted = append(accepted, int64(i+1))
		}
	}
	return domain.Correct{Amends: anycommand.Amends(r.State, Bidders, accepted, r.choose), Cause: randomCause}
}

// promise sends a command that has a dry run with no token, with that of its dry run, or with a stale one.
func (r *randomStory) promise(command domain.Command) {
	if _, promises := anycommand.Promising(command, ""); !promises || r.choose(2) == 0 {
		_, _ = r.Try(command)
		return
	}
	r.RunTo(r.Now)
	foreseen, refusal := r.Foresee(command)
	token, stale := domain.PreviewOf(&r.Auction, foreseen), r.choose(4) == 0
	if stale {
		token = domain.NewPreview("another effect").Token()
	}
	command, _ = anycommand.Promising(command, token)
	events, err := r.Try(command)
	if stale || refusal != nil {
		require.Error(r.t, err)
	} else {
		require.Equal(r.t, foreseen, events, "%v", err)
	}
}
