package commands

import (
	"context"

	"github.com/google/uuid"
)

// prefetch reads all that the jobs are sure to need, in at most three round trips for the
// whole round: their streams, those streams' sales, and the keys that may be old.
func (r *round) prefetch(ctx context.Context, jobs []*job) error {
	var ids, sales []uuid.UUID
	for _, j := range jobs {
		if j.loaded = r.cache.get(j.stream); j.loaded == nil {
			ids = append(ids, j.stream)
		}
	}
	if err := r.load(ctx, ids); err != nil {
		return err
	}
	for _, j := range jobs {
		if j.loaded == nil {
			j.loaded = r.cache.get(j.stream)
		}
		if sale := j.loaded.saleID(); sale != uuid.Nil {
			sales = append(sales, sale)
		}
	}
	if err := r.load(ctx, sales); err != nil {
		return err
	}
	return r.findStoredKeys(ctx, jobs)
}

// load brings streams into the cache, where they stay for the rest of the round.
func (r *round) load(ctx context.Context, ids []uuid.UUID) error {
	var missing []uuid.UUID
	seen := map[uuid.UUID]bool{}
	for _, id := range ids {
		if r.cache.get(id) == nil && !seen[id] {
			seen[id], missing = true, append(missing, id)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	// A load that timed out gets longer the next time: it may be of a long stream whose
	// snapshots were thrown away, and not of a connection that hangs.
	ctx, cancel := context.WithTimeout(ctx, stepTimeout<<r.slowLoads)
	defer cancel()
	streams, err := r.log.Load(ctx, missing, r.keys.add)
	if err != nil {
		if ctx.Err() != nil {
			r.slowLoads = min(r.slowLoads+1, 5)
		}
		return err
	}
	r.slowLoads = 0
	for _, loaded := range streams {
		s := &stream{Stream: loaded}
		if loaded.Whole() {
			s.keysKnownIn = r.keys.generation
		}
		if loaded.Err != nil {
			r.logger.Error("a stream is damaged and takes no commands", "stream", loaded.ID, "error", loaded.Err)
			r.metrics.damaged.Inc()
		}
		r.cache.keep(s)
	}
	return nil
}

// lots returns all the lots of a sale that can be read.
func (r *round) lots(ctx context.Context, sale *stream) ([]*stream, error) {
	if sale.Sale == nil {
		return nil, nil
	}
	if err := r.load(ctx, sale.Sale.Lots); err != nil {
		return nil, err
	}
	lots := make([]*stream, 0, len(sale.Sale.Lots))
	for _, id := range sale.Sale.Lots {
		if lot := r.cache.get(id); lot.Err == nil && lot.Auction != nil {
			lots = append(lots, lot)
		}
	}
	return lots, nil
}

// siblings returns the lots of the sale that a lot belongs to, itself among them.
func (r *round) siblings(ctx context.Context, lot *stream) ([]*stream, error) {
	if err := r.load(ctx, []uuid.UUID{lot.saleID()}); err != nil {
		return nil, err
	}
	return r.lots(ctx, r.cache.get(lot.saleID()))
}
