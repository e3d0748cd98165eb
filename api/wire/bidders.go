package wire

import (
	"outcry/domain"
	"outcry/internal/view"
)

// BidderRecord is a bidder's strikes and block.
type BidderRecord struct {
	ID      string `json:"id"`
	Strikes int    `json:"strikes" doc:"Auctions won and not paid for. Strikes never block bidding."`
	Blocked bool   `json:"blocked"`
	Block   *Block `json:"block,omitzero" doc:"Only for a key, while they are blocked."`
}

// Block is who blocked a bidder, when and why.
type Block struct {
	Time domain.Instant `json:"time"`
	Key  string         `json:"key" doc:"The name of the key that asked."`
	Why
}

// BidderAuction is an auction, with where one bidder stands in it.
type BidderAuction struct {
	view.Auction
	Standing view.Standing `json:"standing" enum:"none,placed,leading,outbid,offered,won,lost" doc:"none: all refused or void."`
	Alias    string        `json:"alias" example:"Bidder 3" doc:"Empty if every bid was refused."`
}

// BlockReply answers a block, or its lifting.
type BlockReply struct {
	BidderID string `json:"bidder_id"`
	Blocked  bool   `json:"blocked"`
}
