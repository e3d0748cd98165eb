package api

import (
	"context"
	"net/http"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/eventlog"
	"outcry/internal/view"
)

func (s *Server) listEventsRoute() {
	route(s, Route{
		ID: "list-events", Method: http.MethodGet, Path: "/v1/auctions/{id}/events", Tag: "Audit", Needs: auth.ReadSecrets,
		Summary: "List an auction's events", Description: "Whole, secrets included, and with every write that has been answered.",
	}, s.listEvents)
}

type listEventsInput struct {
	ByID
	Paging
}

func (s *Server) listEvents(ctx context.Context, _ auth.Caller, in *listEventsInput) (page Page[view.Event], _ error) {
	last, err := after[uint32](in.Paging)
	if err != nil {
		return page, err
	}
	records, err := s.Log.Read(ctx, in.ID, eventlog.Page{After: int64(last), Limit: in.Limit + 1})
	if err != nil {
		return page, err
	}
	if last == 0 && (len(records) == 0 || records[0].Event.Type() != "AuctionCreated") {
		return page, domain.ErrNoAuction
	}
	events := make([]view.Event, len(records))
	for i, record := range records {
		if events[i], err = view.EventOf(record, view.Audience{IDs: true, Reserve: true, Ceiling: true}); err != nil {
			return page, err
		}
	}
	return pageOf(events, in.Limit, func(e view.Event) int64 { return e.Sequence })
}
