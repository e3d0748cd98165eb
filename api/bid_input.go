package api

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
)

const (
	maxBidBody = 4 << 10
	maxBatch   = 1000
)

// BidRequest is a bid as a client words it.
type BidRequest struct {
	BidderID  string        `json:"bidder_id,omitzero" doc:"Required with a key. A token may leave it out." example:"alice"`
	Amount    domain.Money  `json:"amount,omitzero" minimum:"0" doc:"The price goes at least here." example:"1500"`
	MaxAmount *domain.Money `json:"max_amount,omitzero" minimum:"1" doc:"Secret. The engine bids up to here."`
}

// bid returns the well-formed bid that the caller may make with this request.
func (r BidRequest) bid(caller auth.Caller, idempotencyKey string) (bid domain.Bid, err error) {
	bid = domain.Bid{IdempotencyKey: idempotencyKey, Amount: r.Amount}
	if bid.BidderID, err = caller.ActingFor(r.BidderID); err != nil {
		return bid, err
	}
	if r.MaxAmount != nil {
		if bid.MaxAmount = *r.MaxAmount; bid.MaxAmount <= 0 { // To the domain, 0 would mean that it was left out.
			return bid, invalid("max_amount", "must be above 0")
		}
	}
	return bid, bid.Validate()
}

// parseBid reads the body of a single bid.
func parseBid(body []byte, caller auth.Caller, idempotencyKey string) (domain.Bid, error) {
	var request BidRequest
	if err := decodeKeyed(body, idempotencyKey, &request); err != nil {
		return domain.Bid{}, err
	}
	return request.bid(caller, idempotencyKey)
}

// decodeKeyed decodes the body of a request that must have an idempotency key.
func decodeKeyed[T any](body []byte, idempotencyKey string, into *T) error {
	err := decodeJSON(body, into)
	if err == nil && idempotencyKey == "" {
		return invalid(idempotencyHeader, "is a required header: it makes a bid safe to send again")
	}
	return err
}

// batchRequest describes a batch in the OpenAPI document. parseBatch reads it an item at a time.
type batchRequest struct {
	Bids []batchItem `json:"bids" minItems:"1" maxItems:"1000"`
}

type batchItem struct {
	BidRequest
	AuctionID      uuid.UUID `json:"auction_id"`
	IdempotencyKey string    `json:"idempotency_key" maxLength:"255"`
}

// parsedBid is one item of a batch, or what is wrong with it.
type parsedBid struct {
	auction uuid.UUID
	bid     domain.Bid
	err     error
}

// batchParser keeps one bidder's malformed bid from costing the others theirs.
type batchParser struct {
	caller auth.Caller
	bids   []parsedBid
}

var errBatchSize = invalid("bids", fmt.Sprintf("must be an array of 1 to %d bids", maxBatch))

func parseBatch(body []byte, caller auth.Caller) ([]parsedBid, error) {
	request := struct {
		Bids batchParser `json:"bids"`
	}{batchParser{caller: caller}}
	if err := decodeJSON(body, &request); err != nil {
		return nil, err
	}
	if len(request.Bids.bids) == 0 {
		return nil, errBatchSize
	}
	return request.Bids.bids, nil
}

func (p *batchParser) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if opening, err := decoder.ReadToken(); err != nil || opening.Kind() != '[' {
		return cmp.Or(err, error(errBatchSize))
	}
	var item batchItem
	for decoder.PeekKind() != ']' {
		value, err := decoder.ReadValue()
		if err != nil || len(p.bids) == maxBatch {
			return cmp.Or(err, error(errBatchSize))
		}
		item = batchItem{}
		p.bids = append(p.bids, p.parse(value, &item))
	}
	_, err := decoder.ReadToken()
	return err
}

func (p *batchParser) parse(value []byte, item *batchItem) parsedBid {
	if err := decodeJSON(value, item); err != nil {
		return parsedBid{err: err}
	}
	return item.parse(p.caller)
}

func (item *batchItem) parse(caller auth.Caller) parsedBid {
	if item.AuctionID == uuid.Nil {
		return parsedBid{err: invalid("auction_id", "is required")}
	}
	bid, err := item.bid(caller, item.IdempotencyKey)
	return parsedBid{auction: item.AuctionID, bid: bid, err: err}
}
