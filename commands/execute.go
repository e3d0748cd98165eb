package commands

import (
	"context"

	"github.com/google/uuid"

	"outcry/commands/core"
	"outcry/domain"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/replies"
)

// A Result is what a committed command left.
type Result = core.Result

// Execute runs any command but a bid on an auction. It is stamped now, waits for the bids
// stamped before it, and runs a close that is due first. If ctx ends, it may still run.
//
// A new auction's id is from eventlog.NewID. Cause.Validate is left to the caller. If ctx has a request's id
// (replies.WithID), only one attempt takes effect and each gets its result. That holds for all the commands here.
func (e *Engine) Execute(ctx context.Context, auction uuid.UUID, command domain.Command) (Result, error) {
	result, err := e.executeOne(ctx, auction, core.Command{Auction: command})
	if !result.Replayed {
		return result, err
	}
	then, err := e.log.LoadAt(ctx, auction, result.Sequence)
	if err != nil {
		return result, err
	}
	now, err := e.log.Auction(ctx, auction)
	if result.Auction = then.Auction.Auction; err == nil {
		result.Auction.HideAs(&now.Auction)
	}
	return result, err
}

// ExecuteSale runs a command on a sale and its lots, all or nothing. A new lot's id is
// from eventlog.LotID.
func (e *Engine) ExecuteSale(ctx context.Context, sale uuid.UUID, command domain.SaleCommand) (Result, error) {
	return e.executeOne(ctx, sale, core.Command{Sale: command})
}

// CatchUp has the owners do what is due on some auctions now, such as the voids that a block asks for.
// An auction that fails does not stop the others.
func (e *Engine) CatchUp(ctx context.Context, auctions []uuid.UUID) ([]*Result, error) {
	return e.ExecuteEach(ctx, auctions, make([]domain.Command, len(auctions)))
}

// ExecuteEach runs one command on each auction, or only catches up where that is nil. It takes no request's id, so
// the commands must be safe to repeat. One that fails does not stop the others.
func (e *Engine) ExecuteEach(ctx context.Context, auctions []uuid.UUID, commands []domain.Command) ([]*Result, error) {
	jobs := make([]core.Job, len(auctions))
	for i, id := range auctions {
		jobs[i].Stream, jobs[i].Auction, jobs[i].CatchUp = id, commands[i], commands[i] == nil
	}
	if err := e.execute(ctx, jobs); err != nil {
		return nil, err
	}
	results := make([]*Result, len(jobs))
	for i := range jobs {
		if results[i] = jobs[i].Result; jobs[i].Err != nil {
			return nil, jobs[i].Err
		}
	}
	return results, nil
}

// SetBlock blocks or unblocks a bidder. It returns once every owner has applied that, and
// has committed whatever it decided before.
func (e *Engine) SetBlock(ctx context.Context, command domain.SetBlock) (Result, error) {
	everywhere := e.Receive() // no auction closes until its owner can know of the voids
	if !command.VoidBids {
		everywhere.Release()
	}
	stream := eventlog.BidderStream(command.BidderID)
	result, err := e.executeOne(context.WithoutCancel(ctx), stream, core.Command{Block: &command})
	if e.member.ReleaseOnceSeen(everywhere); err != nil {
		return result, err
	}
	return result, e.AwaitBlocks(ctx)
}

// AwaitBlocks returns once every owner has applied all the blocks that are stored now.
func (e *Engine) AwaitBlocks(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, holdLimit)
	defer cancel()
	if e.member.AwaitBlocks(ctx) != nil {
		return ErrUnavailable
	}
	return nil
}

func (e *Engine) executeOne(ctx context.Context, stream uuid.UUID, command core.Command) (Result, error) {
	command.Request = replies.IDOf(ctx)
	jobs := []core.Job{{Stream: stream, Command: command}}
	if err := e.execute(ctx, jobs); err != nil {
		return Result{}, err
	} else if jobs[0].Err != nil {
		return Result{}, jobs[0].Err
	}
	return *jobs[0].Result, nil
}

// execute returns an error only if ctx ends first. The jobs must then not be read.
func (e *Engine) execute(ctx context.Context, jobs []core.Job) error {
	s, valid := e.prepare(e.Receive(), jobs)
	e.router.dispatch(valid)
	done := make(chan struct{})
	go func() {
		s.wait()
		e.member.Hurry() // the next command may be waiting for this node's watermark
		close(done)
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-done:
		return nil
	}
}
