package wire

import "outcry/internal/view"

// BidderRecord is a bidder's strikes and block.
type BidderRecord struct {
	ID      string `json:"id"`
	Strikes int    `json:"strikes" doc:"Auctions won and not paid for. Strikes never block bidding."`
	Blocked bool   `json:"blocked"`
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
