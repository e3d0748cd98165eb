// Package disputes has the routes that show an auction's whole history, verify it and correct it. Each read of an open
// auction's secrets is logged before they are shown.
package disputes

import (
	"net/http"
	"time"

	"outcry/api"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/projections/audit"
)

const (
	linesType = "application/jsonl"

	// wholeHistoryTimeout is for a handler that reads every event of an auction.
	wholeHistoryTimeout = 5 * time.Minute
)

func Routes(s *api.Server) {
	api.Handle(s, api.Route{
		ID: "list-events", Method: http.MethodGet, Path: "/v1/auctions/{id}/events", Tag: "Audit",
		Needs: auth.ReadSecrets, Summary: "List an auction's events",
		Description: "Whole, secrets included, and with every write that has been answered.",
	}, listEvents)
	api.Handle(s, api.Route{
		ID: "replay-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}/replay", Tag: "Audit",
		Needs: auth.ReadSecrets, Class: work.Reports, Summary: "Show an auction as it stood",
		Description: "After one event, or at an instant; with neither, as it stands now.",
	}, replay)
	api.Handle(s, api.Route{
		ID: "get-timeline", Method: http.MethodGet, Path: "/v1/auctions/{id}/timeline", Tag: "Audit",
		Needs: auth.ReadTimelines, Summary: "List what happened, in plain words",
		Description: "Every attempt and each price's cause. A support key sees no secrets.",
	}, timeline)
	api.Stream[audit.Statement](s, api.Route{
		ID: "explain-bids", Method: http.MethodGet, Path: "/v1/auctions/{id}/explain", Tag: "Audit",
		Needs: auth.ReadStatements, Class: work.Reports, Produces: []string{"text/plain"}, Timeout: api.HandlerTimeout,
		Summary: "Get a bidder's statement", Description: "Fit to send to that bidder: it has no rival's id or secret.",
	}, explain)
	api.Stream[api.None](s, api.Route{
		ID: "export-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}/export", Tag: "Audit",
		Needs: auth.ReadSecrets, Class: work.Reports, Produces: []string{linesType},
		Summary:     "Export an auction's events",
		Description: "One event a line, then a line with the count and the final hash.",
	}, export)
	api.Handle(s, api.Route{
		ID: "verify-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}/verify", Tag: "Audit",
		Needs: auth.ReadTimelines, Class: work.Reports, Timeout: wholeHistoryTimeout,
		Summary: "Verify an auction's history", Description: "The checks that outcry verify makes on an export.",
	}, verify)
	api.Handle(s, api.Route{
		ID: "void-bid", Method: http.MethodPost, Path: "/v1/auctions/{id}/bids/{sequence}/void", Tag: "Audit",
		Needs: auth.Correct, Summary: "Void a bid",
		Description: "The bid stays in the history, and the auction is priced without it. " +
			"Refused once the auction has closed.",
	}, voidBid)
	api.Handle(s, api.Route{
		ID: "block-and-void", Method: http.MethodPost, Path: "/v1/bidders/{id}/block-and-void", Tag: "Audit",
		Needs: auth.Correct, Timeout: wholeHistoryTimeout,
		Summary:     "Block a bidder and void their bids on open auctions",
		Description: "Once the block is stored, the voiding is finished even if this request or its node is not.",
	}, blockAndVoid)
	api.Handle(s, api.Route{
		ID: "list-secret-reads", Method: http.MethodGet, Path: "/v1/secret-reads", Tag: "Audit",
		Needs: auth.ReadSecrets, Summary: "List who read the secrets of open auctions, or minted a token",
		Description: "The newest first.",
	}, listSecretReads)
}
