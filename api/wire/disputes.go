package wire

import (
	"outcry/domain"
	"outcry/internal/view"
)

// ReplayedAuction is an auction as it stood after one event.
type ReplayedAuction struct {
	view.Auction
	AsOf domain.Instant `json:"as_of" doc:"When the last event applied was decided."`
}

// VoidRequest voids one bid, or all of a bidder's.
type VoidRequest struct{ Correcting }

// VoidedAuction is an auction as a void leaves it, or would.
type VoidedAuction struct {
	view.Auction
	Void    VoidSummary `json:"void"`
	Preview string      `json:"preview,omitzero" doc:"Of a dry run of this void alone: send it with the real command."`
}

// VoidSummary is what a void takes back.
type VoidSummary struct {
	DryRun       bool         `json:"dry_run"`
	BidderID     string       `json:"bidder_id"`
	BidSequences []int64      `json:"bid_sequences"`
	Standing     int64        `json:"standing_sequence,omitzero" doc:"The bidder's own bid that counts afterwards, if any."`
	OverLimit    []int64      `json:"over_limit_sequences,omitempty" doc:"Other bids that are voided too, as they would count again and a spending limit does not cover them."`
	Told         []VoidNotice `json:"told" doc:"Who gets a notice, or would."`
}

// VoidNotice names a notice that a void sends.
type VoidNotice struct {
	BidderID string `json:"bidder_id"`
	Notice   string `json:"notice"`
}

// VoidedBidder answers a block that voids bids.
type VoidedBidder struct {
	BidderID     string          `json:"bidder_id"`
	DryRun       bool            `json:"dry_run"`
	Preview      string          `json:"preview,omitzero" doc:"Of a dry run: send it with the real command."`
	AuctionCount int             `json:"auction_count" doc:"The auctions on which bids were voided."`
	BidCount     int             `json:"bid_count" doc:"The bids that were voided."`
	Auctions     []VoidedAuction `json:"auctions" doc:"All of them, unless they would fill more than about 80 MiB."`
}
