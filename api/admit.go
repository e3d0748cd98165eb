package api

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/commands"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
)

// Admit identifies the caller by the Authorization header, counts the request against their rate and checks that they
// hold the permission.
func (s *Server) Admit(c *gin.Context, needed auth.Permission) (auth.Caller, error) {
	credential, err := Bearer(c.Request)
	if err != nil {
		return auth.Caller{}, err
	}
	return s.AdmitCredential(c, credential, needed)
}

// AdmitCredential is Admit for a credential that came in a cookie or a query. A wrong credential is refused even on a
// public route, so that an expired token never passes for "you have not bid".
func (s *Server) AdmitCredential(c *gin.Context, credential string, needed auth.Permission) (auth.Caller, error) {
	caller, refusal := s.Auth.Authenticate(c.Request.Context(), credential)
	if err := s.Gate.Count(c, caller); err != nil {
		return auth.Caller{}, err
	}
	if refusal != nil {
		return auth.Caller{}, refusal
	}
	return caller, caller.Require(needed)
}

// Bearer returns the credential in a request's Authorization header, if it has one.
func Bearer(r *http.Request) (string, error) {
	header := r.Header.Get("Authorization")
	if header == "" {
		return "", nil
	}
	scheme, credential, _ := strings.Cut(header, " ")
	credential = strings.TrimSpace(credential)
	if !strings.EqualFold(scheme, "Bearer") || credential == "" {
		return "", fmt.Errorf("%w: Authorization must be the word Bearer, then an API key or a bidder token",
			auth.ErrUnauthenticated)
	}
	return credential, nil
}

// unconfirmedHold is how long a bid keeps its stamp while its credential is looked up. It covers
// a key that was made a moment ago, and most fetches of an issuer's keys.
const unconfirmedHold = 150 * time.Millisecond

// IdentifyBidder authenticates the sender of a stamped bid. Closes wait for a ticket, and anyone can send a credential
// that takes long to refuse. So meanwhile the ticket holds only its auction's partition, and not for long: a bid whose
// credential is confirmed later than that gets a new ticket, and counts from then. The caller releases the one
// returned.
func (s *Server) IdentifyBidder(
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
