package commands

import (
	"context"

	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/eventlog"
)

// A Result is what a committed command left.
type Result struct {
	Auction  domain.Auction `json:"auction,omitzero"`  // after a command on one auction
	Changed  []uuid.UUID    `json:"changed,omitempty"` // the lots that a sale's command gave events
	Sequence int64          `json:"sequence"`          // of the stream that the command named
	Commit   int64          `json:"commit"`            // a projection at this outbox number shows the command
}

// Execute runs any command but a bid on an auction. It is stamped now, waits for the bids
// stamped before it, and runs a close that is due first. If ctx ends, it may still run.
//
// A new auction's id is from eventlog.NewID. Cause.Validate is left to the caller.
func (e *Engine) Execute(ctx context.Context, auction uuid.UUID, command domain.Command) (Result, error) {
	return e.execute(ctx, auction, order{auction: command})
}

// ExecuteSale runs a command on a sale and its lots, all in one commit. A new lot's id is
// from eventlog.LotID.
func (e *Engine) ExecuteSale(ctx context.Context, sale uuid.UUID, command domain.SaleCommand) (Result, error) {
	return e.execute(ctx, sale, order{sale: command})
}

// SetBlock blocks or unblocks a bidder. It returns once every owner has applied that, and
// has committed whatever it decided before.
func (e *Engine) SetBlock(ctx context.Context, command domain.SetBlock) (Result, error) {
	result, err := e.execute(ctx, eventlog.BidderStream(command.BidderID), order{block: &command})
	if err != nil {
		return result, err
	}
	return result, e.AwaitBlocks(ctx)
}

// AwaitBlocks returns once every owner has applied all the blocks that are stored now.
func (e *Engine) AwaitBlocks(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, holdLimit)
	defer cancel()
	if e.member.Refresh(ctx) != nil || e.member.AwaitSeen(ctx, e.member.View().LastCommit) != nil {
		return ErrUnavailable
	}
	return nil
}

func (e *Engine) execute(ctx context.Context, stream uuid.UUID, what order) (Result, error) {
	if err := e.admit(1); err != nil {
		return Result{}, err
	}
	ticket, done := e.Receive(), make(chan struct{})
	j := &job{order: what}
	j.start(stream, ticket.ReceivedAt, ticket.Issued.Add(holdLimit), listenerFunc(func(*job) {
		ticket.Release()
		e.leave(1)
		e.member.Hurry() // the next command may be waiting for this node's watermark
		close(done)
	}))
	ticket.Narrow(eventlog.PartitionSet(0).With(j.partition()))
	e.router.dispatch([]*job{j})
	select {
	case <-ctx.Done():
		return Result{}, ctx.Err()
	case <-done:
	}
	if j.err != nil {
		return Result{}, j.err
	}
	return *j.result, nil
}
