package api

import (
	"context"
	"net/http"

	"outcry/commands/corrections"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
	"outcry/internal/view"
	"outcry/projections/notices"
)

func (s *Server) voidRoutes() {
	route(s, Route{
		ID: "void-bid", Method: http.MethodPost, Path: "/v1/auctions/{id}/bids/{sequence}/void", Tag: "Audit", Needs: auth.Correct,
		Summary: "Void a bid", Description: "The bid stays in the history, and the auction is priced without it. Refused once the auction has closed.",
	}, s.voidBid)
	route(s, Route{
		ID: "block-and-void", Method: http.MethodPost, Path: "/v1/bidders/{id}/block-and-void", Tag: "Audit", Needs: auth.Correct,
		Summary: "Block a bidder and void their bids on open auctions", Timeout: wholeHistoryTimeout,
		Description: "Once the block is stored, the voiding is finished even if this request or its node is not.",
	}, s.blockAndVoid)
}

type voidRequest struct {
	Reason string `json:"reason" minLength:"1"`
	Actor  string `json:"actor,omitzero" doc:"Your id for the person behind the key."`
	DryRun bool   `json:"dry_run,omitzero" doc:"Show what would follow, and store nothing."`
}

// VoidInput takes dry_run in the query too, as an import does, so that a preview is never mistaken for the real thing.
type VoidInput struct {
	DryRun bool `query:"dry_run" doc:"The same as in the body."`
	Body   voidRequest
}

func (in *VoidInput) read(caller auth.Caller) (cause domain.Cause, dryRun bool, _ error) {
	cause, err := (&Why{Actor: in.Body.Actor, Reason: in.Body.Reason}).cause(caller)
	return cause, in.DryRun || in.Body.DryRun, err
}

// VoidedAuction is an auction as a void leaves it, or would.
type VoidedAuction struct {
	view.Auction
	Void VoidSummary `json:"void"`
}

// VoidSummary is what a void strikes out.
type VoidSummary struct {
	DryRun       bool         `json:"dry_run"`
	BidderID     string       `json:"bidder_id"`
	BidSequences []int64      `json:"bid_sequences"`
	Told         []voidNotice `json:"told" doc:"Who gets a notice, or would."`
}

type voidNotice struct {
	BidderID string       `json:"bidder_id"`
	Notice   notices.Type `json:"notice"`
}

func (s *Server) voidedAuction(caller auth.Caller, c corrections.Correction, dryRun bool) VoidedAuction {
	summary := VoidSummary{DryRun: dryRun, BidderID: c.Voided.BidderID, BidSequences: c.Voided.BidSequences}
	for _, notice := range c.Told {
		summary.Told = append(summary.Told, voidNotice{notice.BidderID, notice.Type})
	}
	return VoidedAuction{view.Of(&c.Auction, caller.Audience(), s.Clock.Now()), summary}
}

type voidBidInput struct {
	ByID
	Sequence int64 `path:"sequence" minimum:"1" doc:"Of the bid."`
	VoidInput
}

func (s *Server) voidBid(ctx context.Context, caller auth.Caller, in *voidBidInput) (VoidedAuction, error) {
	cause, dryRun, err := in.read(caller)
	if err != nil {
		return VoidedAuction{}, err
	}
	correction, err := s.Corrector.Void(ctx, in.ID, domain.Void{BidSequence: in.Sequence, Cause: cause}, dryRun)
	if err != nil {
		return VoidedAuction{}, err
	}
	return s.voidedAuction(caller, correction, dryRun), nil
}

type blockAndVoidInput struct {
	ByBidder
	VoidInput
}

// VoidedBidder answers a block that voids bids.
type VoidedBidder struct {
	BidderID     string          `json:"bidder_id"`
	DryRun       bool            `json:"dry_run"`
	AuctionCount int             `json:"auction_count" doc:"The auctions on which bids were voided."`
	BidCount     int             `json:"bid_count" doc:"The bids that were voided."`
	Auctions     []VoidedAuction `json:"auctions" doc:"All of them, unless they would fill more than about 80 MiB."`
}

// mostListedBytes lists the largest sale's worth of lots, if their terms are of an ordinary size.
const mostListedBytes = 5 * pageBytes

func (s *Server) blockAndVoid(ctx context.Context, caller auth.Caller, in *blockAndVoidInput) (VoidedBidder, error) {
	cause, dryRun, err := in.read(caller)
	if err != nil {
		return VoidedBidder{}, err
	}
	made, err := s.Corrector.BlockAndVoid(ctx, in.BidderID, cause, dryRun)
	reply, listed := VoidedBidder{BidderID: in.BidderID, DryRun: dryRun, AuctionCount: len(made)}, 0
	reply.Auctions = make([]VoidedAuction, 0, len(made))
	for i := range made {
		reply.BidCount += len(made[i].Voided.BidSequences)
		if listed += eventlog.AuctionBytes(&made[i].Auction); listed <= mostListedBytes {
			reply.Auctions = append(reply.Auctions, s.voidedAuction(caller, made[i], dryRun))
		}
	}
	return reply, err
}
