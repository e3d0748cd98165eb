// Package bidders has the routes about one bidder: their record, their auctions, their notices and their block.
package bidders

import (
	"net/http"

	"outcry/api"
	"outcry/internal/auth"
)

func Routes(s *api.Server) {
	api.Handle(s, api.Route{
		ID: "get-bidder", Method: http.MethodGet, Path: "/v1/bidders/{id}", Tag: "Bidders", Needs: auth.ReadBidders,
		Summary:     "Read a bidder's strikes and block",
		Description: "Bidders are not registered, so an id never seen has a clean record.",
	}, get)
	api.Handle(s, api.Route{
		ID: "list-bidder-auctions", Method: http.MethodGet, Path: "/v1/bidders/{id}/auctions", Tag: "Bidders",
		Needs: auth.ReadBidders, Summary: "List the auctions that a bidder has bid on",
		Description: "The newest first, with those that refused all their bids. " +
			"Only their own token sees their maximum, under you.",
	}, listAuctions)
	api.Handle(s, api.Route{
		ID: "list-notices", Method: http.MethodGet, Path: "/v1/bidders/{id}/notices", Tag: "Notices",
		Needs: auth.ReadBidders, Durable: true, Summary: "List a bidder's notices", Description: "The newest first.",
	}, listNotices)
	api.Handle(s, api.Route{
		ID: "block-bidder", Method: http.MethodPut, Path: "/v1/bidders/{id}/block", Tag: "Bidders", Needs: auth.Correct,
		Summary: "Block a bidder", Description: "Once this is answered, every node refuses their bids.",
	}, setBlock(true))
	api.Handle(s, api.Route{
		ID: "unblock-bidder", Method: http.MethodDelete, Path: "/v1/bidders/{id}/block", Tag: "Bidders",
		Needs: auth.Correct, Summary: "Lift a block",
	}, setBlock(false))
}
