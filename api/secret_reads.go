package api

import (
	"context"
	"net/http"

	"github.com/google/uuid"

	"outcry/internal/audit"
	"outcry/internal/auth"
)

func (s *Server) secretReadsRoute() {
	route(s, Route{
		ID: "list-secret-reads", Method: http.MethodGet, Path: "/v1/secret-reads", Tag: "Audit", Needs: auth.ReadSecrets,
		Summary: "List who read the secrets of open auctions", Description: "The newest first.",
	}, s.listSecretReads)
}

func (s *Server) logSecretRead(ctx context.Context, caller auth.Caller, auction uuid.UUID, route string) error {
	read := audit.SecretRead{Time: s.Clock.Now().Time(), AuctionID: auction, KeyID: caller.KeyID, KeyName: caller.KeyName, Route: route}
	return read.Store(ctx, s.Pool)
}

type secretReadsInput struct {
	Paging
	AuctionID uuid.UUID `query:"auction_id" format:"uuid"`
}

func (s *Server) listSecretReads(ctx context.Context, _ auth.Caller, in *secretReadsInput) (Page[audit.SecretRead], error) {
	return paginate(in.Paging, func(last int64, limit int) ([]audit.SecretRead, error) {
		return audit.SecretReads(ctx, s.Pool, in.AuctionID, last, limit)
	}, func(read audit.SecretRead) int64 { return read.ID })
}
