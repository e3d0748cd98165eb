package api

import (
	"context"
	"errors"
	"net/http"

	"github.com/google/uuid"

	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
)

func (s *Server) listEventsRoute() {
	route(s, Route{
		ID: "list-events", Method: http.MethodGet, Path: "/v1/auctions/{id}/events", Tag: "Audit", Needs: auth.ReadSecrets,
		Summary: "List an auction's events", Description: "Whole, secrets included, and with every write that has been answered.",
	}, s.listEvents)
}

func (s *Server) listEvents(ctx context.Context, caller auth.Caller, in *pagedByID) (Page[view.Event], error) {
	if err := s.admitToEvents(ctx, caller, in.ID); err != nil {
		return Page[view.Event]{}, err
	}
	records, err := paginateLarge(in.Paging, func(last uint32, limit int) ([]eventlog.Record, error) {
		return s.Log.Read(ctx, in.ID, eventlog.Page{After: int64(last), Limit: limit})
	}, func(r eventlog.Record) uint32 { return uint32(r.Sequence) }, eventlog.Record.Bytes)
	page := Page[view.Event]{Items: make([]view.Event, len(records.Items)), NextCursor: records.NextCursor}
	for i := 0; i < len(records.Items) && err == nil; i++ {
		page.Items[i], err = view.EventOf(records.Items[i], seesAll)
	}
	return page, err
}

// admitToEvents logs the read unless the auction is known to have ended. The events before a damaged one stay readable.
func (s *Server) admitToEvents(ctx context.Context, caller auth.Caller, id uuid.UUID) error {
	_, err := s.openHistory(ctx, caller, id, "events")
	if _, damaged := errors.AsType[*eventlog.Damaged](err); damaged {
		return s.logSecretRead(ctx, caller, id, "events")
	}
	return err
}
