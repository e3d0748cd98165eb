package watch

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"runtime/debug"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/commands"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/view"
)

const (
	maxMessageID = 255
	// maxUnanswered bounds the bids, and the auctions in subscriptions, that one socket may have waiting.
	maxUnanswered = 2 * MaxAuctions
)

// socketMessage is whatever a client sends over a WebSocket.
type socketMessage struct {
	Type       string      `json:"type"`
	ID         string      `json:"id"`
	AuctionIDs []uuid.UUID `json:"auction_ids"`
	Token      string      `json:"token"`
	wire.BatchItem
}

// socketReply answers the message with its id.
type socketReply struct {
	Type      string        `json:"type"` // ok, decision or error
	ID        string        `json:"id,omitzero"`
	AuctionID uuid.UUID     `json:"auction_id,omitzero"`
	Decision  view.Decision `json:"decision,omitzero"`
	Replayed  bool          `json:"replayed,omitzero"`

	Status     int           `json:"status,omitzero"`
	Code       string        `json:"code,omitzero"`
	Detail     string        `json:"detail,omitzero"`
	RetryAfter domain.Millis `json:"retry_after_ms,omitzero"`
}

// A conversation is the client's side of one WebSocket. Whatever takes time runs beside the goroutine that reads, so
// that the next frame, which may be a bid, is stamped when it arrives.
type conversation struct {
	server     *api.Server
	address    netip.Addr
	credential string
	lastChore  chan struct{} // closed when the subscriptions asked for so far have been made

	mu         sync.Mutex
	unanswered int
	finished   bool
	working    sync.WaitGroup
	ctx        context.Context // of the chores, from the first one on
	cancel     context.CancelFunc
}

// hear takes a whole message. Nothing more is read until it returns.
func (c *conversation) hear(w *Watcher, data []byte) {
	var message socketMessage
	defer func() {
		if cause := recover(); cause != nil { // net/http is no longer above this goroutine.
			c.refuse(w, message.ID, uuid.Nil, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()
	isBid, err := c.takeIfBid(w, data, &message)
	if !isBid {
		err = c.answer(w, &message, err)
	}
	if err != nil {
		c.refuse(w, message.ID, message.AuctionID, err)
	}
}

// takeIfBid stamps the message before it is known to be a bid. Closes wait for a ticket, so it keeps one only for a bid
// that the engine has taken.
func (c *conversation) takeIfBid(w *Watcher, data []byte, message *socketMessage) (isBid bool, err error) {
	var ticket *commands.Ticket // nil on a gateway, and once the engine has it
	if c.server.Engine != nil {
		ticket = c.server.Engine.Receive()
	}
	defer func() {
		if ticket != nil {
			ticket.Release()
		}
	}()
	if err := parseSocketMessage(data, message); err != nil || message.Type != "bid" {
		return false, err
	}
	var caller auth.Caller
	var refusal error
	if ticket == nil {
		caller, refusal = c.caller()
	} else {
		caller, ticket, refusal = c.server.IdentifyBidder(context.Background(), c.credential, message.AuctionID, ticket)
	}
	if err := cmp.Or(c.server.Gate.CountWrite(caller, c.address), refusal, caller.Require(auth.Bid)); err != nil {
		return true, err
	}
	if err = c.bid(w, caller, message, ticket); err == nil {
		ticket = nil
	}
	return true, err
}

// parseSocketMessage keeps the id of a message that it refuses, if there is one to be found.
func parseSocketMessage(data []byte, message *socketMessage) error {
	err := api.DecodeJSON(data, message)
	if err != nil {
		var named struct {
			ID string `json:"id"`
		}
		_ = json.Unmarshal(data, &named)
		*message = socketMessage{ID: named.ID}
	}
	if len(message.ID) > maxMessageID {
		*message = socketMessage{}
		return api.Invalid("id", fmt.Sprintf("must be at most %d bytes", maxMessageID))
	}
	return err
}

// caller is checked anew for each message, so that a key stops working when it is revoked.
func (c *conversation) caller() (auth.Caller, error) {
	return c.server.Auth.Authenticate(context.Background(), c.credential)
}

func (c *conversation) answer(w *Watcher, message *socketMessage, malformed error) error {
	caller, refusal := c.caller()
	if err := cmp.Or(c.server.Gate.CountRead(caller, c.address), malformed); err != nil {
		return err
	}
	switch message.Type {
	case "token":
		return c.renew(w, message)
	case "subscribe", "unsubscribe":
		if refusal != nil {
			return refusal
		}
		return c.subscribe(w, caller, message)
	}
	return api.Invalid("type", "must be subscribe, unsubscribe, bid or token")
}

func (c *conversation) refuse(w *Watcher, id string, auction uuid.UUID, err error) {
	p := api.ProblemFor(err)
	reply := socketReply{Type: "error", ID: id, AuctionID: auction, Status: p.Status, Code: p.Code, Detail: p.Detail}
	switch p.Status {
	case http.StatusInternalServerError:
		c.server.Logger.Error("a WebSocket's message failed", "error", err)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		reply.RetryAfter = domain.Millis(cmp.Or(p.RetryAfter.Milliseconds(), 1000))
	}
	Reply(w, reply)
}

// begin takes on work of a given size, which done gives back.
func (c *conversation) begin(size int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.finished:
		return api.Unavailable("this connection is closing")
	case c.unanswered+size > maxUnanswered:
		return fmt.Errorf("%w messages are waiting: one connection may have %d bids and subscriptions",
			ErrTooMany, maxUnanswered)
	}
	c.unanswered += size
	c.working.Add(1)
	return nil
}

func (c *conversation) done(size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.unanswered -= size
	c.working.Done()
}

// finish takes no more work, and returns when what was taken has been answered. It may be called at any time.
func (c *conversation) finish() {
	c.mu.Lock()
	c.finished = true
	if c.cancel != nil {
		c.cancel()
	}
	c.mu.Unlock()
	c.working.Wait()
}
