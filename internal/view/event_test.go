package view_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
)

var (
	anyKey   = view.Audience{IDs: true}
	hostKey  = view.Audience{IDs: true, Reserve: true}
	auditKey = view.Audience{IDs: true, Reserve: true, Ceiling: true}
)

func eventJSON(t *testing.T, event domain.Event, to view.Audience) string {
	t.Helper()
	shown, err := view.EventOf(eventlog.Record{Event: event}, to)
	require.NoError(t, err)
	require.Equal(t, event.Type(), shown.Type)
	return string(shown.Data)
}

type unlistedEvent struct{}

func (unlistedEvent) Type() domain.EventType { return "Unlisted" }

func TestEveryTypeOfEventHasAView(t *testing.T) {
	for _, kind := range domain.Events {
		eventJSON(t, kind.New(), hostKey)
	}
	require.JSONEq(t, "{}", eventJSON(t, &eventlog.Damaged{}, auditKey))

	_, err := view.EventOf(eventlog.Record{Event: unlistedEvent{}}, auditKey)
	require.ErrorContains(t, err, "Unlisted has no view")
	_, err = view.EventOf(eventlog.Record{Event: &domain.BidPlaced{}}, view.Audience{})
	require.ErrorContains(t, err, "no public view")
}

func TestEventsThatDifferOnlyInASecretLookTheSame(t *testing.T) {
	type m = domain.Money
	bid := func(b domain.Bid) domain.Attempt { return domain.Attempt{Bid: b, Price: 100} }
	secrets := map[string]func(m) domain.Event{
		"maximum": func(x m) domain.Event { return &domain.BidPlaced{Attempt: bid(domain.Bid{MaxAmount: x})} },
		"raise's amount": func(x m) domain.Event {
			return &domain.BidPlaced{Attempt: bid(domain.Bid{Amount: 100 + x})}
		},
		"refused amount": func(x m) domain.Event {
			return &domain.BidRejected{Attempt: bid(domain.Bid{Amount: x, MaxAmount: x})}
		},
		"committed": func(x m) domain.Event {
			return &domain.BidPlaced{Attempt: domain.Attempt{Account: domain.Account{Committed: x}}}
		},
		"void's ceiling": func(x m) domain.Event {
			return &domain.BidVoided{Lead: domain.Lead{BidderID: "ann", Ceiling: x}}
		},
		"void's remainder": func(x m) domain.Event { return &domain.BidVoided{Remaining: domain.Bidder{Ceiling: x}} },
		"void's account": func(x m) domain.Event {
			return &domain.BidVoided{Accounts: map[string]domain.Account{"ann": {Committed: x}}}
		},
		"lowered maximum": func(x m) domain.Event {
			return &domain.BidVoided{Lowered: []domain.Lowering{{Remaining: domain.Bidder{Ceiling: x}}}}
		},
		"void's reason": func(x m) domain.Event {
			return &domain.BidVoided{Cause: domain.Cause{Reason: string(rune('0' + x))}}
		},
		"auction's chain": func(x m) domain.Event { return &domain.AuctionCreated{Secret: domain.Digest{byte(x)}} },
		"sale's chain":    func(x m) domain.Event { return &domain.SaleCreated{Secret: domain.Digest{byte(x)}} },
		"patch": func(x m) domain.Event {
			return &domain.AuctionAmended{Patch: domain.Patch{ReservePrice: &x}}
		},
	}
	reserves := map[string]func(m) domain.Event{
		"first reserve": func(x m) domain.Event {
			return &domain.AuctionCreated{Terms: domain.Terms{ReservePrice: x}}
		},
		"amended reserve": func(x m) domain.Event {
			return &domain.AuctionAmended{Terms: domain.Terms{ReservePrice: x}}
		},
		"lowered reserve": func(x m) domain.Event { return &domain.ReserveLowered{ReservePrice: x} },
	}
	sees := func(event func(m) domain.Event, to view.Audience) bool {
		return eventJSON(t, event(1), to) != eventJSON(t, event(2), to)
	}
	for name, event := range secrets {
		require.Equal(t, []bool{false, false, true},
			[]bool{sees(event, anyKey), sees(event, hostKey), sees(event, auditKey)}, name)
	}
	for name, event := range reserves {
		require.Equal(t, []bool{false, true, true},
			[]bool{sees(event, anyKey), sees(event, hostKey), sees(event, auditKey)}, name)
	}
}

func TestAHostSeesAnAmountThatThePriceReached(t *testing.T) {
	placed := &domain.BidPlaced{Attempt: domain.Attempt{
		Bid: domain.Bid{BidderID: "ann", Amount: 700, MaxAmount: 900}, Price: 700,
	}}
	require.Contains(t, eventJSON(t, placed, hostKey),
		`"bidder_id":"ann","idempotency_key":"","amount":700,"received_at"`)
}
