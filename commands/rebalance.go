package commands

import (
	"context"

	"github.com/google/uuid"
)

// rebalance gives up the partitions that are now another node's share, and claims those
// of its own share that are free. It runs just after a commit has landed.
func (o *owner) rebalance(ctx context.Context) error {
	view, owned := o.member.View(), o.partitions()
	leaving, free := owned&^view.Assigned(), view.Assigned()&view.OwnedBy(uuid.Nil)
	if leaving|free == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if leaving != 0 {
		if err := o.flush(ctx); err != nil {
			return err
		}
		owned &^= leaving
		o.owned.Store(uint64(owned))
		o.cache.keepOnly(owned)
		if err := o.member.Release(ctx, o.lease, leaving); err != nil {
			return err
		}
	}
	if free != 0 {
		claimed, err := o.member.Claim(ctx, o.lease, free)
		if err != nil {
			return err
		}
		owned |= claimed
		o.owned.Store(uint64(owned))
		o.hastened = 0
	}
	o.logger.Debug("partitions moved", "owned", owned.Count())
	return nil
}
