package bids

import (
	"strings"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/commands"
	"outcry/domain"
	"outcry/internal/auth"
)

// A parser reads the body of a request that places one bid.
type parser func(body []byte, caller auth.Caller, idempotencyKey string) (domain.Bid, error)

var parseBid, parseAbsenteeBid, parseBuyNow = parserOf(bidOf), parserOf(absenteeBidOf), parserOf(buyNowOf)

func parserOf[Request any](toBid func(Request, auth.Caller, string) (domain.Bid, error)) parser {
	return func(body []byte, caller auth.Caller, idempotencyKey string) (bid domain.Bid, _ error) {
		var request Request
		if err := api.DecodeJSON(body, &request); err != nil {
			return bid, err
		}
		if idempotencyKey == "" {
			return bid, api.Invalid(api.IdempotencyHeader, "is a required header: it makes a bid safe to send again")
		}
		return toBid(request, caller, idempotencyKey)
	}
}

func absenteeBidOf(request wire.AbsenteeBid, caller auth.Caller, idempotencyKey string) (domain.Bid, error) {
	if err := caller.Cause(request.Actor, "").Validate(); err != nil {
		return domain.Bid{}, err
	}
	bid, err := bidOf(request.BidRequest, caller, idempotencyKey)
	bid.EnteredBy = strings.TrimSuffix(caller.KeyName+"/"+request.Actor, "/")
	return bid, err
}

func buyNowOf(request wire.BuyNowRequest, caller auth.Caller, idempotencyKey string) (domain.Bid, error) {
	if request.Amount <= 0 {
		return domain.Bid{}, api.Invalid("amount", "must be the buy-now price")
	}
	bid, err := bidOf(wire.BidRequest{BidderID: request.BidderID, Amount: request.Amount}, caller, idempotencyKey)
	bid.BuyNow = true
	return bid, err
}

// bidOf returns the well-formed bid that the caller may make with this request.
func bidOf(r wire.BidRequest, caller auth.Caller, idempotencyKey string) (bid domain.Bid, err error) {
	bid = domain.Bid{IdempotencyKey: idempotencyKey, Amount: r.Amount}
	if bid.BidderID, err = caller.ActingFor(r.BidderID); err != nil {
		return bid, err
	}
	if r.MaxAmount != nil {
		if bid.MaxAmount = *r.MaxAmount; bid.MaxAmount <= 0 { // To the domain, 0 would mean that it was left out.
			return bid, api.Invalid("max_amount", "must be above 0")
		}
	}
	return bid, bid.Validate()
}

// Of returns the well-formed bid that the caller may make with an item of a batch, or a WebSocket's message.
func Of(item *wire.BatchItem, caller auth.Caller) (commands.Bid, error) {
	if item.AuctionID == uuid.Nil {
		return commands.Bid{}, api.Invalid("auction_id", "is required")
	}
	bid, err := bidOf(item.BidRequest, caller, item.IdempotencyKey)
	return commands.Bid{AuctionID: item.AuctionID, Bid: bid}, err
}
