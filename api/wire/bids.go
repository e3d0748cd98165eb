package wire

import (
	"github.com/google/uuid"

	"outcry/domain"
)

// BidRequest is a bid as a client words it.
type BidRequest struct {
	BidderID  string        `json:"bidder_id,omitzero" doc:"Required with a key. A token may leave it out." example:"alice"`
	Amount    domain.Money  `json:"amount,omitzero" minimum:"0" doc:"The price goes at least here." example:"1500"`
	MaxAmount *domain.Money `json:"max_amount,omitzero" minimum:"1" doc:"Secret. The engine bids up to here."`
}

// AbsenteeBid is a bid that staff enter for somebody else.
type AbsenteeBid struct {
	BidRequest
	Actor string `json:"actor,omitzero" doc:"Your id for the person who took the bid."`
}

// BuyNowRequest takes the buy-now price.
type BuyNowRequest struct {
	BidderID string       `json:"bidder_id,omitzero" doc:"Required with a key. A token may leave it out."`
	Amount   domain.Money `json:"amount" minimum:"1" doc:"The buy-now price as the bidder saw it. Any other is refused."`
}

// BatchRequest is many bids in one request.
type BatchRequest struct {
	Bids []BatchItem `json:"bids" minItems:"1" maxItems:"1000"`
}

// BatchItem is a bid that names its own auction and key, in a batch or on a WebSocket.
type BatchItem struct {
	BidRequest
	AuctionID      uuid.UUID `json:"auction_id"`
	IdempotencyKey string    `json:"idempotency_key" maxLength:"255"`
}

// Undecided is the result of a bid that is not an event.
type Undecided struct {
	Accepted bool   `json:"accepted" enum:"false"`
	Code     string `json:"code" doc:"That of the problem which this bid would have got alone."`
	Detail   string `json:"detail"`
}

// HistoryLine is one line of an auction's bids. It leaves out the amounts that were sent, unless a close has opened
// them: an unreached maximum and a refused amount are secrets.
type HistoryLine struct {
	Kind     string         `json:"kind" enum:"bid,refusal,void" doc:"A void is an operator taking back earlier bids."`
	Accepted bool           `json:"accepted"`
	Sequence int64          `json:"sequence"`
	Time     domain.Instant `json:"time"`
	Bidder   *string        `json:"bidder" doc:"An alias. Null for a refusal." example:"Bidder 3"`
	Price    *domain.Money  `json:"price" doc:"Right after it. Null for none, and once a void takes it back."`
	Void     bool           `json:"void,omitzero" doc:"This bid has been voided."`
	Voids    []int64        `json:"voids,omitempty" doc:"The sequences that a void took back."`
	BidderID string         `json:"bidder_id,omitzero" doc:"Only for a key."`
	Amount   domain.Money   `json:"amount,omitzero" doc:"Only for a key, and for a sealed bid after the close."`
	Code     domain.Code    `json:"code,omitzero" doc:"Of a refusal."`
}
