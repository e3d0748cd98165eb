package watch

import (
	"context"
	"fmt"
	"net/http"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/routes/bids"
	"outcry/commands"
	"outcry/internal/auth"
)

// bid submits a bid, in the order of the frames, and answers it when it is decided. Unless it fails, it takes the
// ticket, which is nil on a gateway.
func (c *conversation) bid(w *Watcher, caller auth.Caller, message *socketMessage, ticket *commands.Ticket) error {
	if ticket == nil {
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
	id, submission := message.ID, c.server.Engine.SubmitBids(ticket, bid)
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

// subscribe answers ok after the snapshots, and after an error for each auction that could not be followed.
func (c *conversation) subscribe(w *Watcher, caller auth.Caller, message *socketMessage) error {
	id, auctions, joining := message.ID, message.AuctionIDs, message.Type == "subscribe"
	if len(auctions) == 0 || len(auctions) > MaxAuctions {
		return api.Invalid("auction_ids", fmt.Sprintf("must be an array of 1 to %d ids", MaxAuctions))
	}
	for i := 1; joining && i < len(auctions); i++ {
		if err := c.server.Gate.CountRead(caller, c.address); err != nil {
			return err
		}
	}
	return c.inTurn(w, id, len(auctions), func(ctx context.Context) {
		if joining {
			c.follow(ctx, w, id, auctions)
			return
		}
		for _, auction := range auctions {
			w.Unsubscribe(auction)
		}
	})
}

func (c *conversation) follow(ctx context.Context, w *Watcher, id string, auctions []uuid.UUID) {
	for _, auction := range auctions {
		if ctx.Err() != nil {
			return
		}
		if err := w.Subscribe(ctx, auction); err != nil {
			c.refuse(w, id, auction, err)
		}
	}
}

// renew takes a token, which counts for the very next message. A connection that was anonymous gets its snapshots
// again.
func (c *conversation) renew(w *Watcher, message *socketMessage) error {
	if !auth.LooksLikeToken(message.Token) {
		return api.Invalid("token", "must be a bidder token")
	}
	caller, err := c.server.Auth.Authenticate(context.Background(), message.Token)
	if err != nil {
		return err
	}
	id, signingIn := message.ID, w.Viewer().BidderID == ""
	if err := w.Renew(caller.BidderID, message.Token, caller.Expires); err != nil {
		return err
	}
	c.credential = message.Token
	return c.inTurn(w, id, 1, func(ctx context.Context) {
		if signingIn {
			c.follow(ctx, w, id, w.Following())
		}
	})
}

// inTurn runs a chore after those before it, and then answers ok.
func (c *conversation) inTurn(w *Watcher, id string, size int, chore func(context.Context)) error {
	c.mu.Lock()
	if c.ctx == nil {
		c.ctx, c.cancel = context.WithCancel(context.Background())
	}
	c.mu.Unlock()
	if err := c.begin(size); err != nil {
		return err
	}
	previous, this := c.lastChore, make(chan struct{})
	c.lastChore = this
	go func() {
		defer c.done(size)
		defer close(this)
		if previous != nil {
			<-previous
		}
		if chore(c.ctx); c.ctx.Err() == nil {
			Reply(w, socketReply{Type: "ok", ID: id})
		}
	}()
	return nil
}
