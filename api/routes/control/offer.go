package control

import (
	"net/http"
	"reflect"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
)

// offering has a dry run, which tells an operator who the runner-up is. Unlike a correction, it needs no body.
var offering = Action{
	Route: api.Route{
		ID: "make-offer", Method: http.MethodPost, Path: "/v1/auctions/{id}/offer", Tag: "Live control",
		Needs: auth.ManageAuctions, Summary: "Offer the lot to the runner-up or, once unsold, to one of its bidders",
	},
	Subject: "auctions", Verb: "offer",
	Body: reflect.TypeFor[wire.OfferRequest](), Command: reflect.TypeFor[domain.MakeOffer](),
	declare: func(s *api.Server, r api.Route) { api.Handle(s, r, makeOffer) },
}

func makeOffer(c *api.Call, in *api.OptionalBody[wire.OfferRequest]) (wire.Corrected, error) {
	r := in.Body
	command := domain.MakeOffer{BidderID: r.BidderID, Amount: r.Amount, ExpiresAt: r.ExpiresAt, Cause: c.Cause}
	if command.Preview = r.Preview; r.DryRun {
		return preview(c, in.ID, command)
	}
	auction, err := c.Execute(in.ID, command)
	return wire.Corrected{Auction: auction}, err
}
