package watch

import (
	"cmp"
	"context"
	"net/http"

	"outcry/api"
	"outcry/api/routes/bids"
	"outcry/commands"
	"outcry/internal/auth"
)

// bid submits a bid, in the order of the frames, and answers it when it is decided. Unless it fails, it takes the
// ticket, which is nil on a gateway.
func (c *conversation) bid(w *Watcher, message *socketMessage, ticket *commands.Ticket) (err error) {
	s := c.server
	var caller auth.Caller
	var refusal error
	if ticket == nil {
		caller, refusal = c.caller()
	} else {
		caller, ticket, refusal = s.IdentifyBidder(context.Background(), c.credential, message.AuctionID, ticket)
		defer func() {
			if err != nil {
				ticket.Release() // It may be a new one.
			}
		}()
	}
	if err := cmp.Or(s.Gate.CountWrite(caller, c.address), refusal, caller.Require(auth.Bid)); err != nil {
		return err
	}
	if s.Engine == nil {
		return api.NewProblem(http.StatusMisdirectedRequest, "WATCH_ONLY",
			"a gateway takes no bids; send them to a node")
	}
	bid, err := bids.Of(&message.BatchItem, caller)
	if err != nil {
		return err
	}
	if err := c.begin(1); err != nil {
		return err
	}
	id, submission := message.ID, s.Engine.SubmitBids(ticket, bid)
	go func() {
		defer c.done(1)
		decision := submission.Decisions()[0]
		if decision.Err != nil {
			c.refuse(w, id, bid.AuctionID, decision.Err)
			return
		}
		Reply(w, &socketReply{
			Type: "decision", ID: id, AuctionID: bid.AuctionID,
			Decision: bids.DecisionView(decision), Replayed: decision.Replayed,
		})
	}()
	return nil
}
