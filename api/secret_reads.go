package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"outcry/internal/auth"
	"outcry/projections/audit"
)

func (s *Server) secretReadsRoute() {
	route(s, Route{
		ID: "list-secret-reads", Method: http.MethodGet, Path: "/v1/secret-reads", Tag: "Audit", Needs: auth.ReadSecrets,
		Summary: "List who read the secrets of open auctions, or minted a token", Description: "The newest first.",
	}, s.listSecretReads)
}

func (s *Server) secretRead(caller auth.Caller, route string) audit.SecretRead {
	return audit.SecretRead{Time: s.Clock.Now().Time(), KeyID: caller.KeyID, KeyName: caller.KeyName, Route: route}
}

func (s *Server) logSecretRead(ctx context.Context, caller auth.Caller, auction uuid.UUID, route string) error {
	read := s.secretRead(caller, route)
	read.AuctionID = &auction
	return read.Store(ctx, s.Pool)
}

type secretReadsInput struct {
	Paging
	AuctionID uuid.UUID `query:"auction_id" format:"uuid"`
	BidderID  string    `query:"bidder_id" doc:"Only the mintings of this bidder's tokens."`
}

func (s *Server) listSecretReads(ctx context.Context, _ auth.Caller, in *secretReadsInput) (Page[audit.SecretRead], error) {
	return paginate(in.Paging, func(last int64, limit int) ([]audit.SecretRead, error) {
		return audit.SecretReads(ctx, s.Pool, in.AuctionID, in.BidderID, last, limit)
	}, func(read audit.SecretRead) int64 { return read.ID })
}
