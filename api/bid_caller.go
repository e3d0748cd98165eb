package api

import (
	"context"
	"time"

	"github.com/google/uuid"

	"outcry/commands"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
)

// unconfirmedHold is how long a bid keeps its stamp while its credential is looked up. It covers
// a key that was made a moment ago, and most fetches of an issuer's keys.
const unconfirmedHold = 150 * time.Millisecond

// identifyBidder authenticates the sender of a stamped bid. Closes wait for a ticket, and anyone can send a credential
// that takes long to refuse. So meanwhile the ticket holds only its auction's partition, and not for long: a bid whose
// credential is confirmed later than that gets a new ticket, and counts from then. The caller releases the one returned.
func (s *Server) identifyBidder(
	ctx context.Context, credential string, auction uuid.UUID, ticket *commands.Ticket,
) (auth.Caller, *commands.Ticket, error) {
	if caller, known := s.Auth.Remembered(credential); known {
		return caller, ticket, nil
	}
	ticket.Narrow(eventlog.PartitionSet(0).With(eventlog.PartitionOf(auction)))
	lapse := time.AfterFunc(unconfirmedHold, ticket.Release)
	caller, err := s.Auth.Authenticate(ctx, credential)
	if !lapse.Stop() {
		ticket = s.Engine.Receive()
	}
	return caller, ticket, err
}
