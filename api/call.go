package api

import (
	"cmp"
	"context"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/replies"
	"outcry/internal/view"
	"outcry/projections"
	"outcry/projections/audit"
)

// A Call is one request as its handler sees it, with all that the server can do for it. It is the handler's context
// too, and ends at the route's Timeout.
type Call struct {
	context.Context
	*Server
	Gin    *gin.Context
	Caller auth.Caller
	Cause  domain.Cause // of a write: the caller, with the checked wire.Why of the body if it has one

	file                  []byte
	shown, shownTakenDown []uuid.UUID // see replies.Reply
}

type callKey struct{}

func callOf(ctx context.Context) *Call { return ctx.Value(callKey{}).(*Call) }

// NewID is the id for the thing that this request creates. A retry under the same Idempotency-Key gets the same id, so
// a handler that finds it taken should answer with what is there.
func (c *Call) NewID() uuid.UUID { return cmp.Or(replies.IDOf(c), eventlog.NewID()) }

// TakeFile returns the body of a route that declares TakesFile. Nothing else keeps it, so its memory is free once the
// handler has read it.
func (c *Call) TakeFile() (file []byte) {
	file, c.file = c.file, nil
	return file
}

// SecretRead is the entry to log before the caller is shown a secret.
func (c *Call) SecretRead(route string) audit.SecretRead {
	return audit.SecretRead{Time: c.Clock.Now().Time(), KeyID: c.Caller.KeyID, KeyName: c.Caller.KeyName, Route: route}
}

// Execute runs a command on an auction, and shows the auction that it left.
func (c *Call) Execute(id uuid.UUID, command domain.Command) (view.Auction, error) {
	result, err := c.Engine.Execute(c, id, command)
	return c.Show(&result.Auction, err)
}

// Show is the reply to a write that left this auction, or failed.
func (c *Call) Show(auction *domain.Auction, err error) (view.Auction, error) {
	if err != nil {
		return view.Auction{}, NamingLots(err, "")
	}
	return c.View(auction), nil
}

// View is an auction as the caller may see it.
func (c *Call) View(auction *domain.Auction) view.Auction {
	if auction.TakenDownAt == 0 {
		c.Shows(auction.ID)
	} else if auction.ErasedAt == 0 {
		c.shownTakenDown = append(c.shownTakenDown, auction.ID)
	}
	return view.Of(auction, c.Caller.Audience(), c.Clock.Now())
}

// Shows notes that the reply to a write has an auction's text or, given a sale, that of any of its lots. A take-down
// then keeps the reply from being repeated, and an erasure removes it. View does this by itself.
func (c *Call) Shows(id uuid.UUID) { c.shown = append(c.shown, id) }

// ViewWithEntry is View that tells a bidder's token of its own entry in the auction's ledger.
func (c *Call) ViewWithEntry(auction *domain.Auction, entry domain.Bidder) view.Auction {
	v := c.View(auction)
	if c.Caller.Role == auth.Bidder {
		v.You = view.YouOf(auction, c.Caller.BidderID, entry)
	}
	return v
}

const sequenceWait = 2 * time.Second

// VisibleAuction returns an auction that has reached a sequence, which may be 0, with the caller's entry in its ledger.
// Without a key, a draft does not exist.
func (s *Server) VisibleAuction(
	ctx context.Context, caller auth.Caller, id uuid.UUID, minSequence int64,
) (auction projections.Snapshot, err error) {
	if minSequence == 0 {
		auction, err = s.Live.Get(ctx, id, caller.BidderID)
	} else {
		waiting, cancel := context.WithTimeout(ctx, sequenceWait)
		defer cancel()
		auction, err = s.Live.GetAtLeast(waiting, id, caller.BidderID, minSequence)
	}
	if err == nil && !auction.Public() && !caller.IsKey() {
		return projections.Snapshot{}, domain.ErrNoAuction
	}
	return auction, err
}
