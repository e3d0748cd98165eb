package api

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
)

func (s *Server) approvalRoutes() {
	const path = "/v1/sales/{id}/approvals"
	route(s, Route{
		ID: "approve-bidder", Method: http.MethodPut, Path: path + "/{bidder_id}", Tag: salesTag, Needs: auth.ManageAuctions,
		Summary: "Approve a bidder, with or without a spending limit",
	}, s.approveBidder)
	route(s, Route{
		ID: "revoke-approval", Method: http.MethodDelete, Path: path + "/{bidder_id}", Tag: salesTag, Needs: auth.ManageAuctions,
		Status: http.StatusNoContent, Summary: "Take back a bidder's approval and limit", Description: "Their bids stand.",
	}, s.revokeApproval)
	route(s, Route{
		ID: "list-approvals", Method: http.MethodGet, Path: path, Tag: salesTag, Needs: auth.ReadIDs,
		Summary: "List a sale's approved bidders",
	}, s.listApprovals)
}

type approvalInput[Body any] struct {
	ByID
	BidderID string `path:"bidder_id"`
	Body     *Body
}

type approvalRequest struct {
	Limit *domain.Money `json:"limit,omitzero" minimum:"1" doc:"The most that the bidder may commit across the sale. Leave it out for none."`
	Why
}

// Approval lets a bidder bid in a sale.
type Approval struct {
	BidderID string        `json:"bidder_id"`
	Limit    *domain.Money `json:"limit" doc:"Null for none."`
	Currency string        `json:"currency"`
}

func (s *Server) approveBidder(ctx context.Context, caller auth.Caller, in *approvalInput[approvalRequest]) (Approval, error) {
	body := cmp.Or(in.Body, &approvalRequest{})
	cause, badCause := body.cause(caller)
	sale, err := s.Log.Sale(ctx, in.ID)
	if err := cmp.Or(badCause, err); err != nil {
		return Approval{}, err
	}
	_, err = s.Engine.ExecuteSale(ctx, in.ID, domain.Approve{BidderID: in.BidderID, Limit: *cmp.Or(body.Limit, new(domain.Money)), Cause: cause})
	return Approval{in.BidderID, body.Limit, sale.Terms.Currency}, err
}

func (s *Server) revokeApproval(ctx context.Context, caller auth.Caller, in *approvalInput[Why]) (none, error) {
	cause, err := in.Body.cause(caller)
	if err == nil {
		_, err = s.Engine.ExecuteSale(ctx, in.ID, domain.RevokeApproval{BidderID: in.BidderID, Cause: cause})
	}
	return none{}, err
}

func (s *Server) listApprovals(ctx context.Context, _ auth.Caller, in *pagedByID) (Page[Approval], error) {
	sale, err := s.Log.Sale(ctx, in.ID)
	if err != nil {
		return Page[Approval]{}, err
	}
	page, err := paginateSorted(in.Paging, slices.Sorted(maps.Keys(sale.Approvals)), func(id string) string { return id }, strings.Compare)
	return shownAs(page, func(id string) Approval { return Approval{id, view.OrNull(sale.Approvals[id]), sale.Terms.Currency} }), err
}
