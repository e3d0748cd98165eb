package api

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
)

func (s *Server) addLotRoutes() {
	route(s, Route{
		ID: "add-lots", Method: http.MethodPost, Path: "/v1/sales/{id}/lots", Tag: salesTag, Needs: auth.ManageAuctions,
		Status: http.StatusCreated, MaxBody: 16 << 20, Summary: "Add lots to a sale, all or nothing",
		Description: "Each needs lot_number, title and starting_price. In a published sale they close after its last lot, or at their ends_at.",
	}, s.addLots)
}

type lotRequest struct {
	ExternalID string `json:"external_id,omitzero"`
	domain.Patch
}

type lotsRequest struct {
	Lots []lotRequest `json:"lots" minItems:"1" maxItems:"1000"`
	Why
}

func (s *Server) addLots(ctx context.Context, caller auth.Caller, in *withBody[lotsRequest]) (page Page[view.Auction], _ error) {
	cause, err := in.Body.cause(caller)
	if err != nil {
		return page, err
	}
	command, ids, first := domain.ChangeLots{Cause: cause}, make([]uuid.UUID, len(in.Body.Lots)), newID(ctx)
	for i, lot := range in.Body.Lots {
		ids[i] = eventlog.LotID(in.ID, nthID(first, i))
		command.Lots = append(command.Lots, domain.LotChange{ID: ids[i], ExternalID: lot.ExternalID, Patch: lot.Patch})
	}
	if err := s.changeSale(ctx, in.ID, func(sale *domain.Sale) error {
		command.Sequence = sale.Sequence
		_, err := s.Engine.ExecuteSale(ctx, in.ID, command)
		return err
	}); err != nil {
		return page, namingLots(err, "lots")
	}
	lots, err := s.lotsOf(ctx, ids)
	for _, lot := range lots {
		page.Items = append(page.Items, view.Of(&lot.Auction, caller.Audience(), s.Clock.Now()))
	}
	return page, err
}

// nthID derives ids from the request's own, so that a retry names the same lots. It keeps the time and the version.
func nthID(id uuid.UUID, n int) uuid.UUID {
	sum := sha256.Sum256(fmt.Append(id[:], n))
	copy(id[9:], sum[:])
	return id
}

// namingLots turns the refusals of single lots into one problem that lists them all. array is the request's field
// that holds the lots, if one does.
func namingLots(err error, array string) error {
	lots, byLot := errors.AsType[domain.LotErrors](err)
	if !byLot {
		return err
	}
	all := *problemFor(lots[0].Err)
	all.Detail, all.Errors = lots.Error(), nil
	for _, lot := range lots {
		for _, fault := range problemFor(lot.Err).Errors {
			if array != "" {
				fault.Field = fmt.Sprintf("%s[%d].%s", array, lot.Index, fault.Field)
			}
			all.Errors = append(all.Errors, fault)
		}
	}
	return &all
}
