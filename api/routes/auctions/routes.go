// Package auctions has the routes that create, read, list and amend auctions.
package auctions

import (
	"net/http"

	"outcry/api"
	"outcry/internal/auth"
	"outcry/internal/view"
)

func Routes(s *api.Server) {
	api.Handle(s, api.Route{
		ID: "create-auction", Method: http.MethodPost, Path: "/v1/auctions", Tag: "Auctions",
		Needs: auth.ManageAuctions, Status: http.StatusCreated, Summary: "Create an auction",
	}, create)
	api.Direct[getAuctionInput, view.Auction](s, api.Route{
		ID: "get-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}", Tag: "Auctions", Needs: auth.Public,
		Durable: true, Summary: "Read an auction",
	}, get)
	api.Handle(s, api.Route{
		ID: "list-auctions", Method: http.MethodGet, Path: "/v1/auctions", Tag: "Auctions", Needs: auth.Public,
		Durable: true, Summary: "List and search auctions", Description: "Drafts are listed only for a key.",
	}, list)
	api.Handle(s, api.Route{
		ID: "list-categories", Method: http.MethodGet, Path: "/v1/categories", Tag: "Auctions", Needs: auth.Public,
		Summary: "List the categories that published auctions have",
	}, listCategories)
	api.Handle(s, api.Route{
		ID: "amend-auction", Method: http.MethodPatch, Path: "/v1/auctions/{id}", Tag: "Live control",
		Needs:   auth.ManageAuctions,
		Summary: "Change an auction's terms: freely before the first bid, then only in ways fair to bidders",
		Description: "A field left out stays as it is, and null removes an optional one. " +
			"An external_id can be added, but never changes.",
	}, amend)
}
