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

func parseBid(body []byte, caller auth.Caller, idempotencyKey string) (domain.Bid, error) {
	var request wire.BidRequest
	if err := decodeKeyed(body, idempotencyKey, &request); err != nil {
		return domain.Bid{}, err
	}
	return bidOf(request, caller, idempotencyKey)
}

func parseAbsenteeBid(body []byte, caller auth.Caller, idempotencyKey string) (domain.Bid, error) {
	var request wire.AbsenteeBid
	if err := decodeKeyed(body, idempotencyKey, &request); err != nil {
		return domain.Bid{}, err
	}
	if err := caller.Cause(request.Actor, "").Validate(); err != nil {
		return domain.Bid{}, err
	}
	bid, err := bidOf(request.BidRequest, caller, idempotencyKey)
	bid.EnteredBy = strings.TrimSuffix(caller.KeyName+"/"+request.Actor, "/")
	return bid, err
}

func parseBuyNow(body []byte, caller auth.Caller, idempotencyKey string) (domain.Bid, error) {
	var request wire.BuyNowRequest
	if err := decodeKeyed(body, idempotencyKey, &request); err != nil {
		return domain.Bid{}, err
	}
	if request.Amount <= 0 {
		return domain.Bid{}, api.Invalid("amount", "must be the buy-now price")
	}
	bid, err := bidOf(wire.BidRequest{BidderID: request.BidderID, Amount: request.Amount}, caller, idempotencyKey)
	bid.BuyNow = true
	return bid, err
}

// decodeKeyed decodes the body of a request that must have an idempotency key.
func decodeKeyed[T any](body []byte, idempotencyKey string, into *T) error {
	err := api.DecodeJSON(body, into)
	if err == nil && idempotencyKey == "" {
		return api.Invalid(api.IdempotencyHeader, "is a required header: it makes a bid safe to send again")
	}
	return err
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
