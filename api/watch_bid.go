package api

import (
	"cmp"
	"context"
	"net/http"

	"outcry/api/watch"
	"outcry/commands"
	"outcry/internal/auth"
)

// bid submits a bid, in the order of the frames, and answers it when it is decided. Unless it fails, it takes the ticket,
// which is nil on a gateway.
func (c *conversation) bid(w *watch.Watcher, message *socketMessage, ticket *commands.Ticket) (err error) {
	s := c.server
	var caller auth.Caller
	var refusal error
	if ticket == nil {
		caller, refusal = c.caller()
	} else {
		caller, ticket, refusal = s.identifyBidder(context.Background(), c.credential, message.AuctionID, ticket)
		defer func() {
			if err != nil {
				ticket.Release() // It may be a new one.
			}
		}()
	}
	counted := s.gate.countWrite(caller)
	if caller.Role == auth.Anonymous {
		counted = s.gate.countAddress(c.address)
	}
	if err := cmp.Or(counted, refusal, caller.Require(auth.Bid)); err != nil {
		return err
	}
	if s.Engine == nil {
		return problem(http.StatusMisdirectedRequest, "WATCH_ONLY", "a gateway takes no bids; send them to a node")
	}
	parsed := message.parse(caller)
	if parsed.err != nil {
		return parsed.err
	}
	if err := c.begin(1); err != nil {
		return err
	}
	id, submission := message.ID, s.Engine.SubmitBids(ticket, commands.Bid{AuctionID: parsed.auction, Bid: parsed.bid})
	go func() {
		defer c.done(1)
		decision := submission.Decisions()[0]
		if decision.Err != nil {
			c.refuse(w, id, parsed.auction, decision.Err)
			return
		}
		watch.Reply(w, &socketReply{Type: "decision", ID: id, AuctionID: parsed.auction, Decision: decisionView(decision), Replayed: decision.Replayed})
	}()
	return nil
}
