package domain_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	. "outcry/domain"
	"outcry/internal/testing/domaintest"
)

const paymentWindow = 4 * 24 * time.Hour

var (
	start    = domaintest.Start
	deadline = start.Add(time.Hour)
	asked    = Cause{Key: "desk", Actor: "staff-7", Reason: "asked"}
)

type story = domaintest.Story

// given returns a live auction that starts at 1000 and ends at deadline.
func given(t *testing.T, preset Preset, changes ...func(*Terms)) *story {
	t.Helper()
	terms := domaintest.Terms(preset)
	for _, change := range changes {
		change(&terms)
	}
	return domaintest.New(t, terms)
}

func withReserve(price Money) func(*Terms) { return func(t *Terms) { t.ReservePrice = price } }

// codeOf returns why a bid was refused, or "".
func codeOf(events []Event) Code {
	if rejected, ok := events[0].(*BidRejected); ok {
		return rejected.Code
	}
	return ""
}

func requireTypes(t *testing.T, events []Event, want ...EventType) {
	t.Helper()
	var types []EventType
	for _, event := range events {
		types = append(types, event.Type())
	}
	require.Equal(t, want, types)
}

func requireLead(t *testing.T, s *story, bidderID string, price Money) {
	t.Helper()
	require.Equal(t, bidderID, s.Lead.BidderID)
	require.Equal(t, price, s.Lead.Price)
}

func requireRefused(t *testing.T, s *story, command Command, code Code) {
	t.Helper()
	events, err := s.Try(command)
	require.ErrorIs(t, err, &Refusal{Code: code})
	require.Empty(t, events)
}

func requireInvalid(t *testing.T, err error, field string) {
	t.Helper()
	var invalid *Invalid
	require.ErrorAs(t, err, &invalid)
	require.Equal(t, field, invalid.Field)
}

func errorOf[T any](_ T, err error) error { return err }
