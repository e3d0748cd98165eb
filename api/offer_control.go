package api

import (
	"outcry/domain"
	"outcry/internal/auth"
)

type offerRequest struct {
	BidderID  string         `json:"bidder_id,omitzero" doc:"Required for an unsold lot. Otherwise it is the runner-up."`
	Amount    domain.Money   `json:"amount,omitzero" minimum:"1" doc:"By default the bidder's highest bid, and for an unsold lot at most its last price."`
	ExpiresAt domain.Instant `json:"expires_at,omitzero" doc:"By default, one payment window from now."`
	Why
}

type offerExtension struct {
	ExpiresAt domain.Instant `json:"expires_at"`
	Why
}

func (s *Server) offerControlRoutes() {
	auctionAction(s, action("make-offer", "/v1/auctions/{id}/offer", "Offer the lot to the runner-up or, once unsold, to one of its bidders", auth.ManageAuctions),
		func(r *offerRequest, cause domain.Cause) domain.Command {
			return domain.MakeOffer{BidderID: r.BidderID, Amount: r.Amount, ExpiresAt: r.ExpiresAt, Cause: cause}
		})
	auctionAction(s, action("extend-offer", "/v1/auctions/{id}/offer/extend", "Give the open offer more time", auth.Pause),
		func(r *offerExtension, cause domain.Cause) domain.Command {
			return domain.ExtendOffer{ExpiresAt: r.ExpiresAt, Cause: cause}
		})
	auctionAction(s, action("cancel-offer", "/v1/auctions/{id}/offer/cancel", "End the open offer, without a strike", auth.ManageAuctions),
		func(_ *Why, cause domain.Cause) domain.Command { return domain.CancelOffer{Cause: cause} })
	auctionAction(s, action("mark-unsold", "/v1/auctions/{id}/mark-unsold", "Give up on a lot whose winner did not pay", auth.ManageAuctions),
		func(_ *Why, cause domain.Cause) domain.Command { return domain.MarkUnsold{Cause: cause} })
	auctionAction(s, action("remove-strike", "/v1/auctions/{id}/strike/remove", "Take back the strike that this auction gave", auth.Correct),
		func(_ *Why, cause domain.Cause) domain.Command { return domain.RemoveStrike{Cause: cause} })
}
