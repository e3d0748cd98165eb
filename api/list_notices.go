package api

import (
	"context"
	"net/http"

	"outcry/internal/auth"
	"outcry/internal/notices"
)

func (s *Server) listNoticesRoute() {
	route(s, Route{
		ID: "list-notices", Method: http.MethodGet, Path: "/v1/bidders/{id}/notices", Tag: "Notices", Needs: auth.ReadBidders,
		Summary: "List a bidder's notices", Description: "The newest first.",
	}, s.listNotices)
}

type listNoticesInput struct {
	ByBidder
	Paging
}

func (s *Server) listNotices(ctx context.Context, caller auth.Caller, in *listNoticesInput) (page Page[notices.Message], _ error) {
	bidderID, err := caller.ActingFor(in.BidderID)
	if err != nil {
		return page, err
	}
	entries, err := paginate(in.Paging, func(last notices.Position, limit int) ([]notices.Entry, error) {
		return notices.Inbox(ctx, s.Pool, bidderID, last, limit)
	}, func(e notices.Entry) notices.Position { return e.Position })
	return shownAs(entries, func(e notices.Entry) notices.Message { return e.Message() }), err
}
