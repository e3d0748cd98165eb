package anycommand

import (
	"reflect"

	"outcry/domain"
)

func one[T any](choose func(int) int, choices ...T) T { return choices[choose(len(choices))] }

// Rates draws rates, of which some are lower than others everywhere, and some only for part of the prices.
func Rates(choose func(int) int) domain.Rates {
	tiers := func() []domain.Tier {
		return one(choose, nil, []domain.Tier{{BasisPoints: 1250}}, []domain.Tier{{BasisPoints: 2000}},
			[]domain.Tier{{BasisPoints: 2500}, {From: 1500, BasisPoints: 1000}})
	}
	tax := one(choose, nil, &domain.Tax{PremiumBasisPoints: 2000},
		&domain.Tax{HammerBasisPoints: 825, PremiumBasisPoints: 2000})
	return domain.Rates{Premium: tiers(), Tax: tax, Commission: tiers()}
}

// RatesPatch draws a change to one of a lot's own rates.
func RatesPatch(choose func(int) int) domain.Patch {
	rates := Rates(choose)
	return one(choose, domain.Patch{Premium: &rates.Premium}, domain.Patch{Tax: rates.Tax},
		domain.Patch{Commission: &rates.Commission}, domain.Patch{Inherit: []string{"premium"}})
}

// Amends draws each form of a correction, given who bids and the sequences of the accepted bids.
func Amends(a *domain.State, bidders []string, accepted []int64, choose func(int) int) domain.Amends {
	party, price := a.Party()
	bidderID := one(choose, bidders...)
	price = one(choose, price-50, price-1, price+1, a.Lead.Price, a.Lead.Ceiling, a.Lead.Ceiling+1, 1200)
	switch n := choose(8); {
	case n < 2:
		return domain.Amends{VoidBidderID: one(choose, party, bidderID, bidderID)}
	case n < 4 && len(accepted) > 0:
		sequences := []int64{one(choose, accepted...), accepted[len(accepted)-1]}
		return domain.Amends{VoidSequences: one(choose, sequences, sequences[:1], sequences[1:])}
	case n < 7 && party != "":
		return domain.Amends{Price: price}
	}
	return domain.Amends{BuyerID: bidderID, Price: one(choose, 0, price)}
}

// Promising returns a command with a preview's token, and whether it is one that takes a token.
func Promising[C any](command C, token string) (C, bool) {
	promising := reflect.New(reflect.TypeOf(command)).Elem()
	promising.Set(reflect.ValueOf(command))
	promise := promising.FieldByName("Promise")
	if promise.IsValid() {
		promise.Set(reflect.ValueOf(domain.Promise{Preview: token}))
	}
	return promising.Interface().(C), promise.IsValid()
}
