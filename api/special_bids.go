package api

import (
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
)

func (s *Server) specialBidRoutes() {
	direct[keyedInput[absenteeBid], view.Decision](s, Route{
		ID: "place-absentee-bid", Method: http.MethodPost, Path: "/v1/auctions/{id}/absentee-bids", Tag: "Bids", Needs: auth.BidForAbsent,
		Status: http.StatusCreated, AlsoStatus: []int{http.StatusConflict},
		Summary: "Enter a bid for an absent bidder", Description: "It is decided as any bid is. Its event's entered_by names the key and the actor.",
	}, func(c *gin.Context) error { return s.takeBid(c, auth.BidForAbsent, parseAbsenteeBid) })
	direct[keyedInput[buyNowRequest], view.Decision](s, Route{
		ID: "buy-now", Method: http.MethodPost, Path: "/v1/auctions/{id}/buy-now", Tag: "Bids", Needs: auth.Bid,
		Status: http.StatusCreated, AlsoStatus: []int{http.StatusConflict},
		Summary: "Buy at the buy-now price, which closes the auction",
	}, func(c *gin.Context) error { return s.takeBid(c, auth.Bid, parseBuyNow) })
}

type absenteeBid struct {
	BidRequest
	Actor string `json:"actor,omitzero" doc:"Your id for the person who took the bid."`
}

func parseAbsenteeBid(body []byte, caller auth.Caller, idempotencyKey string) (domain.Bid, error) {
	var request absenteeBid
	if err := decodeKeyed(body, idempotencyKey, &request); err != nil {
		return domain.Bid{}, err
	}
	if err := caller.Cause(request.Actor, "").Validate(); err != nil {
		return domain.Bid{}, err
	}
	bid, err := request.bid(caller, idempotencyKey)
	bid.EnteredBy = strings.TrimSuffix(caller.KeyName+"/"+request.Actor, "/")
	return bid, err
}

type buyNowRequest struct {
	BidderID string       `json:"bidder_id,omitzero" doc:"Required with a key. A token may leave it out."`
	Amount   domain.Money `json:"amount" minimum:"1" doc:"The buy-now price as the bidder saw it. Any other is refused."`
}

func parseBuyNow(body []byte, caller auth.Caller, idempotencyKey string) (domain.Bid, error) {
	var request buyNowRequest
	if err := decodeKeyed(body, idempotencyKey, &request); err != nil {
		return domain.Bid{}, err
	}
	if request.Amount <= 0 {
		return domain.Bid{}, invalid("amount", "must be the buy-now price")
	}
	bid, err := BidRequest{BidderID: request.BidderID, Amount: request.Amount}.bid(caller, idempotencyKey)
	bid.BuyNow = true
	return bid, err
}
