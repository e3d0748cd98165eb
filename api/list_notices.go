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
	before, err := after[notices.Position](in.Paging)
	if err != nil {
		return page, err
	}
	entries, err := notices.Inbox(ctx, s.Pool, bidderID, before, in.Limit+1)
	if err != nil {
		return page, err
	}
	found, err := pageOf(entries, in.Limit, func(e notices.Entry) notices.Position { return e.Position })
	for _, entry := range found.Items {
		page.Items = append(page.Items, entry.Message())
	}
	page.NextCursor = found.NextCursor
	return page, err
}
