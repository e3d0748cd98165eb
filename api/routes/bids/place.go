package bids

import (
	"bytes"
	"cmp"
	"net/http"

	"github.com/gin-gonic/gin"

	"outcry/api"
	"outcry/commands"
	"outcry/internal/auth"
	"outcry/internal/view"
)

const maxBidBody = 4 << 10

// placing returns the handler of a route that places one bid. It stamps the bid the moment that its last byte is in:
// nothing that the server does with it can make it late, and headers sent early cannot make it timely.
func placing(needs auth.Permission, parse parser) func(*api.Server, *gin.Context) error {
	return func(s *api.Server, c *gin.Context) error {
		body := api.TakeBuffer()
		defer api.ReturnBuffer(body)
		if err := api.ReadBody(c, body, maxBidBody); err != nil {
			return err
		}
		ticket := s.Engine.Receive()
		defer func() { ticket.Release() }()

		credential, err := api.Bearer(c.Request)
		if err != nil {
			return err
		}
		auction, noAuction := api.AuctionID(c)
		caller, ticket, refusal := s.IdentifyBidder(c.Request.Context(), credential, auction, ticket)
		if err := cmp.Or(s.Gate.Count(c, caller), refusal, caller.Require(needs), noAuction); err != nil {
			return err
		}
		key := c.GetHeader(api.IdempotencyHeader)
		bid, err := parse(body.Bytes(), caller, api.BareKey(key))
		if err != nil {
			return err
		}
		if bid.IdempotencyKey, err = s.Stored.BidKey(c.Request.Context(), auction, bid, key); err != nil {
			return err
		}
		return writeDecision(c, s.Engine.PlaceBids(ticket, commands.Bid{AuctionID: auction, Bid: bid})[0])
	}
}

// writeDecision answers a request that placed one bid.
func writeDecision(c *gin.Context, decision commands.Decision) error {
	if decision.Err != nil {
		return decision.Err
	}
	if decision.Replayed {
		c.Header(api.ReplayedHeader, "true")
	}
	status := http.StatusCreated
	if decision.Code != "" {
		status = http.StatusConflict
	}
	body := api.TakeBuffer()
	defer api.ReturnBuffer(body)
	encodeDecision(body, decision)
	api.WriteEncoded(c, status, body.Bytes())
	return nil
}

func encodeDecision(into *bytes.Buffer, d commands.Decision) {
	const roomy = 512
	into.Grow(roomy)
	decision := DecisionView(d)
	into.Write(decision.AppendJSON(into.AvailableBuffer()))
}

// DecisionView is a decision as its bidder sees it.
func DecisionView(d commands.Decision) view.Decision {
	return view.DecisionOf(d.Attempt, d.Code, d.Sequence, d.Hash)
}
