package api

import (
	"context"
	"net/http"
	"strings"

	"outcry/internal/auth"
)

func (s *Server) keyRoutes() {
	route(s, Route{
		ID: "create-key", Method: http.MethodPost, Path: "/v1/keys", Tag: "Access", Needs: auth.Administer,
		Status: http.StatusCreated, Summary: "Make an API key",
	}, s.createKey)
	route(s, Route{
		ID: "list-keys", Method: http.MethodGet, Path: "/v1/keys", Tag: "Access", Needs: auth.ReadOperations,
		Summary: "List API keys, without their secrets",
	}, s.listKeys)
	route(s, Route{
		ID: "revoke-key", Method: http.MethodDelete, Path: "/v1/keys/{id}", Tag: "Access", Needs: auth.Administer,
		Summary: "Revoke an API key",
	}, s.revokeKey)
}

type keyRequest struct {
	Name string    `json:"name" doc:"Recorded with every correction that the key makes." example:"storefront"`
	Role auth.Role `json:"role" enum:"host,support,analyst,audit,admin"`
}

type createdKey struct {
	auth.Key
	Secret string `json:"key" doc:"Shown only now."`
}

func (s *Server) createKey(ctx context.Context, _ auth.Caller, in *struct{ Body keyRequest }) (createdKey, error) {
	key, secret, err := s.Auth.Keys.Create(ctx, in.Body.Name, in.Body.Role)
	return createdKey{Key: key, Secret: secret}, err
}

func (s *Server) listKeys(ctx context.Context, _ auth.Caller, in *Paging) (Page[auth.Key], error) {
	keys, err := s.Auth.Keys.List(ctx)
	if err != nil {
		return Page[auth.Key]{}, err
	}
	return paginateSorted(*in, keys, func(key auth.Key) string { return key.ID.String() }, strings.Compare)
}

func (s *Server) revokeKey(ctx context.Context, _ auth.Caller, in *ByID) (auth.Key, error) {
	return s.Auth.Keys.Revoke(ctx, in.ID.String())
}
