package api

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/internal/view"
	"outcry/projections/audit"
)

const (
	linesType = "application/jsonl"

	// wholeHistoryTimeout is for a handler that reads every event of an auction.
	wholeHistoryTimeout = 5 * time.Minute
)

func (s *Server) historyRoutes() {
	route(s, Route{
		ID: "replay-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}/replay", Tag: "Audit", Needs: auth.ReadSecrets,
		Summary: "Show an auction as it stood", Description: "After one event, or at an instant; with neither, as it stands now.",
		Class: work.Reports,
	}, s.replay)
	route(s, Route{
		ID: "get-timeline", Method: http.MethodGet, Path: "/v1/auctions/{id}/timeline", Tag: "Audit", Needs: auth.ReadTimelines,
		Summary: "List what happened, in plain words", Description: "Every attempt and each price's cause. A support key sees no secrets.",
	}, s.timeline)
	stream[audit.Statement](s, Route{
		ID: "explain-bids", Method: http.MethodGet, Path: "/v1/auctions/{id}/explain", Tag: "Audit", Needs: auth.ReadStatements,
		Summary: "Get a bidder's statement", Description: "Fit to send to that bidder: it has no rival's id or secret.",
		Class: work.Reports, Produces: []string{"text/plain"}, Timeout: handlerTimeout,
	}, s.explain)
	stream[none](s, Route{
		ID: "export-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}/export", Tag: "Audit", Needs: auth.ReadSecrets,
		Summary: "Export an auction's events", Description: "One event a line, then a line with the count and the final hash.",
		Class: work.Reports, Produces: []string{linesType},
	}, s.export)
	route(s, Route{
		ID: "verify-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}/verify", Tag: "Audit", Needs: auth.ReadTimelines,
		Summary: "Verify an auction's history", Description: "The checks that outcry verify makes on an export.",
		Class: work.Reports, Timeout: wholeHistoryTimeout,
	}, s.verify)
}

// seesAll is the audience of a route that needs auth.ReadSecrets, and logs the read.
var seesAll = view.Audience{IDs: true, Reserve: true, Ceiling: true}

// openHistory returns an auction's history for a reader, having logged the read if it will show secrets.
func (s *Server) openHistory(ctx context.Context, caller auth.Caller, id uuid.UUID, route string) (*audit.History, error) {
	history, err := audit.Open(ctx, s.Log, id)
	switch {
	case err != nil:
		return nil, err
	case !history.Now.Public() && !caller.IsKey():
		return nil, domain.ErrNoAuction
	case history.Now.Status.Open() && caller.Can(auth.ReadSecrets):
		err = s.logSecretRead(ctx, caller, id, route)
	}
	return history, err
}
