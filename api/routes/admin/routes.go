// Package admin has the routes that run the service: keys and tokens, the cluster's nodes, outages and lag, and the
// test clock.
package admin

import (
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"outcry/api"
	"outcry/internal/auth"
)

func Routes(s *api.Server) {
	api.Handle(s, api.Route{
		ID: "create-key", Method: http.MethodPost, Path: "/v1/keys", Tag: "Access", Needs: auth.Administer,
		Status: http.StatusCreated, Atomic: true, Summary: "Make an API key",
	}, createKey)
	api.Handle(s, api.Route{
		ID: "list-keys", Method: http.MethodGet, Path: "/v1/keys", Tag: "Access", Needs: auth.ReadOperations,
		Summary: "List API keys, without their secrets",
	}, listKeys)
	api.Handle(s, api.Route{
		ID: "revoke-key", Method: http.MethodDelete, Path: "/v1/keys/{id}", Tag: "Access", Needs: auth.Administer,
		Summary: "Revoke an API key",
	}, revokeKey)
	api.Handle(s, api.Route{
		ID: "create-token", Method: http.MethodPost, Path: "/v1/tokens", Tag: "Access", Needs: auth.MintTokens,
		Status: http.StatusCreated, Summary: "Mint a token for one bidder",
		Description: "The token shows that bidder's maxima, so each minting is logged as a read of secrets.",
	}, createToken)
	api.Direct[api.None, jsontext.Value](s, api.Route{
		ID: "get-jwks", Method: http.MethodGet, Path: auth.JWKSPath, Tag: "Access", Needs: auth.Public, Durable: true,
		Summary: "The public key that checks minted tokens",
	}, getJWKS)
	api.Handle(s, api.Route{
		ID: "list-nodes", Method: http.MethodGet, Path: "/v1/nodes", Tag: "Operations", Needs: auth.ReadOperations,
		Durable: true, Summary: "List the cluster's live nodes",
	}, listNodes)
	api.Handle(s, api.Route{
		ID: "list-outages", Method: http.MethodGet, Path: "/v1/outages", Tag: "Operations", Needs: auth.ReadTimelines,
		Summary: "List outages, the latest first",
	}, listOutages)
	api.Handle(s, api.Route{
		ID: "declare-outage", Method: http.MethodPost, Path: "/v1/outages", Tag: "Operations", Needs: auth.Pause,
		Status: http.StatusCreated, Summary: "Declare an outage that the engine could not see",
	}, declareOutage)
	api.Handle(s, api.Route{
		ID: "get-lag", Method: http.MethodGet, Path: "/v1/lag", Tag: "Operations", Needs: auth.ReadOperations,
		Durable: true, Summary: "Show how far closes and the outbox's consumers are behind",
	}, getLag)
	if s.Advance == nil { // It is set only under `outcry serve --test`.
		return
	}
	api.Handle(s, api.Route{
		ID: "advance-clock", Method: http.MethodPost, Path: "/v1/test/clock", Tag: "Service", Needs: auth.Administer,
		Timeout: 2 * time.Minute, Summary: "Move the test clock forward",
		Description: "Answers once every close and expiry on the way has happened and shows in every read.",
	}, advanceClock)
}
