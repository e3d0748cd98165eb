package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/google/uuid"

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

func (s *Server) listEvents(ctx context.Context, caller auth.Caller, in *listEventsInput) (page Page[view.Event], _ error) {
	last, err := after[uint32](in.Paging)
	if err != nil {
		return page, err
	}
	if err := s.admitToEvents(ctx, caller, in.ID); err != nil {
		return page, err
	}
	records, err := s.Log.Read(ctx, in.ID, eventlog.Page{After: int64(last), Limit: in.Limit + 1})
	if err != nil {
		return page, err
	}
	events := make([]view.Event, len(records))
	for i, record := range records {
		if events[i], err = view.EventOf(record, view.Audience{IDs: true, Reserve: true, Ceiling: true}); err != nil {
			return page, err
		}
	}
	return pageOf(events, in.Limit, func(e view.Event) int64 { return e.Sequence })
}

// admitToEvents logs the read unless the auction is known to have ended. The events before a damaged one stay readable.
func (s *Server) admitToEvents(ctx context.Context, caller auth.Caller, id uuid.UUID) error {
	_, err := s.openHistory(ctx, caller, id, "events")
	if _, damaged := errors.AsType[*eventlog.Damaged](err); damaged {
		return s.logSecretRead(ctx, caller, id, "events")
	}
	return err
}
