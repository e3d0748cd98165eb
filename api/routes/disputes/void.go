package disputes

import (
	"slices"

	"outcry/api"
	"outcry/api/wire"
	"outcry/commands/corrections"
	"outcry/domain"
	"outcry/projections/notices"
	"outcry/projections/stored"
)

type voidBidInput struct {
	api.ByID
	Sequence int64 `path:"sequence" minimum:"1" doc:"Of the bid."`
	api.Previewed[wire.VoidRequest]
}

func voidBid(c *api.Call, in *voidBidInput) (wire.VoidedAuction, error) {
	dryRun, promise := in.Previewing()
	void := domain.Void{BidSequence: in.Sequence, Promise: promise, Cause: c.Cause}
	correction, err := c.Corrector.Void(c, in.ID, void, dryRun)
	if err != nil {
		return wire.VoidedAuction{}, err
	}
	reply := voidedAuction(c, correction, dryRun)
	reply.Preview = correction.Preview
	return reply, nil
}

func voidedAuction(c *api.Call, made corrections.Correction, dryRun bool) wire.VoidedAuction {
	asked, before := made.Events[0], made.Before
	summary := wire.VoidSummary{DryRun: dryRun, BidderID: asked.BidderID, BidSequences: asked.BidSequences}
	for _, event := range made.Events {
		for notice, bidderID := range notices.OfVoid(before, event) {
			summary.Told = append(summary.Told, wire.VoidNotice{BidderID: bidderID, Notice: string(notice)})
		}
		if before = event.Lead; event.BidderID == asked.BidderID {
			summary.Standing = event.Remaining.Sequence
		}
		if event.OverLimit {
			summary.OverLimit = append(summary.OverLimit, event.BidSequences...)
		}
	}
	return wire.VoidedAuction{Auction: c.View(&made.Auction), Void: summary}
}

type blockAndVoidInput struct {
	api.ByBidder
	api.Previewed[wire.VoidRequest]
}

// mostListedBytes lists the largest sale's worth of lots, if their terms are of an ordinary size.
const mostListedBytes = 5 * api.PageBytes

func blockAndVoid(c *api.Call, in *blockAndVoidInput) (_ wire.VoidedBidder, err error) {
	dryRun, promise := in.Previewing()
	reply, listed := wire.VoidedBidder{BidderID: in.BidderID, DryRun: dryRun}, 0
	show := func(made corrections.Correction) {
		reply.AuctionCount++
		reply.BidCount += len(made.Events[0].BidSequences)
		if len(reply.Auctions) == cap(reply.Auctions) { // append would grow a long list in many small steps
			reply.Auctions = slices.Grow(reply.Auctions, 2*len(reply.Auctions))
		}
		if listed += stored.AuctionBytes(&made.Auction); listed <= mostListedBytes {
			reply.Auctions = append(reply.Auctions, voidedAuction(c, made, dryRun))
		}
	}
	if dryRun {
		reply.Preview, err = c.Corrector.PreviewBlock(c, in.BidderID, c.Cause, show)
	} else {
		err = c.Corrector.BlockAndVoid(c, in.BidderID, promise, c.Cause, show)
	}
	return reply, err
}
