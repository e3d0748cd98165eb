package api

import (
	"context"
	"net/http"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
)

func (s *Server) offerRoutes() {
	route(s, Route{
		ID: "pay-offer", Method: http.MethodPost, Path: "/v1/auctions/{id}/offer/pay", Tag: "Offers", Needs: auth.ReportPayment,
		Summary:     "Report that a bidder has paid",
		Description: "409 OFFER_EXPIRED if that bidder's offer lapsed, and NOT_PAYABLE if they have none.",
	}, s.payOffer)
	route(s, Route{
		ID: "decline-offer", Method: http.MethodPost, Path: "/v1/auctions/{id}/offer/decline", Tag: "Offers", Needs: auth.Bid,
		MaxBody: 16 << 10, // Any bidder can send it.
		Summary: "Turn down a second-chance offer", Description: "It gives no strike. A winner cannot decline.",
	}, s.declineOffer)
}

type paymentRequest struct {
	BidderID string `json:"bidder_id"`
	Why
}

func (s *Server) payOffer(ctx context.Context, caller auth.Caller, in *withBody[paymentRequest]) (view.Auction, error) {
	bidderID, err := caller.ActingFor(in.Body.BidderID)
	if err != nil {
		return view.Auction{}, err
	}
	cause, err := in.Body.cause(caller)
	if err != nil {
		return view.Auction{}, err
	}
	return s.execute(ctx, caller, in.ID, domain.Pay{BidderID: bidderID, Cause: cause})
}

type declineRequest struct {
	BidderID string `json:"bidder_id,omitzero" doc:"Required with a key. A token may leave it out."`
	Why
}

func (s *Server) declineOffer(ctx context.Context, caller auth.Caller, in *optionalBody[declineRequest]) (view.Auction, error) {
	request := in.body()
	bidderID, err := caller.ActingFor(request.BidderID)
	if err != nil {
		return view.Auction{}, err
	}
	if !caller.IsKey() && request.Why != (Why{}) {
		return view.Auction{}, invalid("actor", "and reason are recorded for ever, so only a key may send them")
	}
	cause, err := request.cause(caller)
	if err != nil {
		return view.Auction{}, err
	}
	before, err := s.visibleAuction(ctx, caller, in.ID, 0)
	if err != nil {
		return view.Auction{}, err
	}
	result, err := s.Engine.Execute(ctx, in.ID, domain.Decline{BidderID: bidderID, Cause: cause})
	if err != nil {
		return view.Auction{}, err
	}
	return s.auctionFor(caller, &result.Auction, before.Bidder), nil
}
