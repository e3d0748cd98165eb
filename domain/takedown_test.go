package domain_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	. "outcry/domain"
)

func withText(t *Terms) {
	t.Title, t.Description, t.Images = "Call 555-0100", "Ask for Ann", []string{"https://example.com/ann.jpg"}
	t.Lot.Details, t.Lot.Extra = map[string]string{"Owner": "Ann"}, map[string]string{"Shelf": "B"}
	t.Metadata = json.RawMessage(`{"phone":"555-0100"}`)
}

func TestATakeDownWithdrawsAnOpenAuctionAndHidesItsContent(t *testing.T) {
	s := given(t, PresetStandard, withText)
	s.Bid("ann", 1000, 0)
	whole := *s.Terms
	requireTypes(t, s.Do(TakeDown{Cause: asked}), "AuctionTakenDown", "AuctionWithdrawn")

	left := whole
	left.Title, left.Description, left.Images, left.Lot.Details = RemovedTitle, "", nil, nil
	require.Equal(t, left, *s.Terms)
	require.Equal(t, whole, *s.TermsWithHidden())
	require.Equal(t, StatusWithdrawn, s.Status)
	requireRefused(t, s, TakeDown{Cause: asked}, CodeTakenDown)
}

func TestATakeDownLeavesASaleToBePaidAndItsTermsAsTheyAre(t *testing.T) {
	s := given(t, PresetStandard, withText)
	s.Bid("ann", 1000, 0)
	s.RunTo(deadline)
	requireTypes(t, s.Do(TakeDown{Cause: asked}), "AuctionTakenDown")
	requireRefused(t, s, Amend{Patch: Patch{Description: new("Ask for Ann")}, Cause: asked}, CodeTakenDown)
	s.Do(Pay{BidderID: "ann", Cause: asked})
	require.Equal(t, StatusSettled, s.Status)
}

func TestAnErasureFollowsATakeDownOnce(t *testing.T) {
	s := given(t, PresetStandard, withText)
	before := s.Auction
	requireRefused(t, s, s.Erasure(asked), CodeNotTakenDown)
	s.Do(TakeDown{Cause: asked})
	requireTypes(t, s.Do(s.Erasure(asked)), "AuctionErased")
	require.Equal(t, given(t, PresetStandard, func(t *Terms) { t.Title = RemovedTitle }).Terms, s.TermsWithHidden())
	require.Empty(t, s.Do(s.Erasure(asked)))

	require.Equal(t, "Call 555-0100", before.Terms.Title, "a copy of a state is a snapshot")
	before.HideAs(&s.Auction)
	require.Equal(t, s.Terms, before.TermsWithHidden())
}

func TestEveryEventWithTermsOrAPatchIsKnownToHoldContent(t *testing.T) {
	var holds func(reflect.Type) bool
	holds = func(of reflect.Type) (found bool) {
		switch of.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Map:
			return holds(of.Elem())
		case reflect.Struct:
			for field := range of.Fields() {
				found = found || holds(field.Type)
			}
		default:
		}
		return found || of == reflect.TypeFor[Terms]() || of == reflect.TypeFor[Patch]()
	}
	for _, kind := range Events {
		require.Equal(t, holds(reflect.TypeOf(kind.New())), HoldsContent(kind.New()),
			"a take-down and an erasure must reach %s: see takedown.go", kind.Type)
	}
}
