// Package bids has the routes that place bids and list them. Placing is the hot path: it does without huma's
// reflection, and takes no query or log line.
package bids

import (
	"net/http"

	"outcry/api"
	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/internal/view"
)

func Routes(s *api.Server) {
	api.Direct[keyedInput[wire.BidRequest], view.Decision](s, api.Route{
		ID: "place-bid", Method: http.MethodPost, Path: "/v1/auctions/{id}/bids", Tag: "Bids", Needs: auth.Bid,
		Status: http.StatusCreated, AlsoStatus: []int{http.StatusConflict}, Durable: true, Summary: "Place a bid",
		Description: "201 when it is accepted and 409 when it is refused, both with a decision.",
	}, placing(auth.Bid, parseBid))
	api.Direct[keyedInput[wire.AbsenteeBid], view.Decision](s, api.Route{
		ID: "place-absentee-bid", Method: http.MethodPost, Path: "/v1/auctions/{id}/absentee-bids", Tag: "Bids",
		Needs: auth.BidForAbsent, Status: http.StatusCreated, AlsoStatus: []int{http.StatusConflict}, Durable: true,
		Summary:     "Enter a bid for an absent bidder",
		Description: "It is decided as any bid is. Its event's entered_by names the key and the actor.",
	}, placing(auth.BidForAbsent, parseAbsenteeBid))
	api.Direct[keyedInput[wire.BuyNowRequest], view.Decision](s, api.Route{
		ID: "buy-now", Method: http.MethodPost, Path: "/v1/auctions/{id}/buy-now", Tag: "Bids", Needs: auth.Bid,
		Status: http.StatusCreated, AlsoStatus: []int{http.StatusConflict}, Durable: true,
		Summary: "Buy at the buy-now price, which closes the auction",
	}, placing(auth.Bid, parseBuyNow))
	api.Direct[struct{ Body wire.BatchRequest }, batchReply](s, api.Route{
		ID: "place-bids", Method: http.MethodPost, Path: "/v1/bids", Tag: "Bids", Needs: auth.BidInBatches,
		Durable: true, Summary: "Place many bids",
		Description: "They are decided in order for each auction. " +
			"One that is malformed or fails does not stop the others.",
	}, placeBatch)
	api.Handle(s, api.Route{
		ID: "list-bids", Method: http.MethodGet, Path: "/v1/auctions/{id}/bids", Tag: "Bids", Needs: auth.Public,
		Durable: true, Summary: "List an auction's bids",
		Description: "A key also sees ids and refusals. Amounts as sent are in a bidder's statement.",
	}, list)
}

// keyedInput describes a request that places one bid.
type keyedInput[Body any] struct {
	api.ByID
	Key  string `header:"Idempotency-Key" required:"true" maxLength:"255" doc:"The same key and amounts get the first decision, for ever."`
	Body Body
}
