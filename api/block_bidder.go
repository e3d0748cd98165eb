package api

import (
	"context"
	"net/http"

	"outcry/domain"
	"outcry/internal/auth"
)

func (s *Server) blockRoutes() {
	route(s, Route{
		ID: "block-bidder", Method: http.MethodPut, Path: "/v1/bidders/{id}/block", Tag: "Bidders", Needs: auth.Correct,
		Summary: "Block a bidder", Description: "Once this is answered, every node refuses their bids.",
	}, s.blockBidder)
	route(s, Route{
		ID: "unblock-bidder", Method: http.MethodDelete, Path: "/v1/bidders/{id}/block", Tag: "Bidders", Needs: auth.Correct,
		Summary: "Lift a block",
	}, s.unblockBidder)
}

type blockInput struct {
	ByBidder
	Body *Why
}

type blockReply struct {
	BidderID string `json:"bidder_id"`
	Blocked  bool   `json:"blocked"`
}

func (s *Server) blockBidder(ctx context.Context, caller auth.Caller, in *blockInput) (blockReply, error) {
	return s.setBlock(ctx, caller, in, true)
}

func (s *Server) unblockBidder(ctx context.Context, caller auth.Caller, in *blockInput) (blockReply, error) {
	return s.setBlock(ctx, caller, in, false)
}

func (s *Server) setBlock(ctx context.Context, caller auth.Caller, in *blockInput, blocked bool) (blockReply, error) {
	bidderID, err := caller.ActingFor(in.BidderID)
	if err != nil {
		return blockReply{}, err
	}
	cause, err := in.Body.cause(caller)
	if err != nil {
		return blockReply{}, err
	}
	_, err = s.Engine.SetBlock(ctx, domain.SetBlock{BidderID: bidderID, Blocked: blocked, Cause: cause})
	return blockReply{BidderID: bidderID, Blocked: blocked}, err
}
