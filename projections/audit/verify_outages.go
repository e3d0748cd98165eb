package audit

import (
	"context"
	"fmt"

	"outcry/domain"
	"outcry/internal/cluster"
	"outcry/internal/store/eventlog"
)

// readOutages reads those that have been stored since it was last called.
func (o *outsideFacts) readOutages(ctx context.Context) error {
	later, err := cluster.ReadOutages(ctx, o.pool, len(o.outages))
	o.outages = append(o.outages, later...)
	return err
}

// checkOutage finds an extension for an outage that never was.
func (o *outsideFacts) checkOutage(ctx context.Context, r eventlog.Record, outage domain.Outage) error {
	if outage == (domain.Outage{}) {
		return nil
	}
	if outage.ID > int64(len(o.outages)) {
		if err := o.readOutages(ctx); err != nil {
			return err
		}
	}
	if i := outage.ID - 1; i < 0 || i >= int64(len(o.outages)) || o.outages[i].Outage != outage ||
		!o.outages[i].Partitions.Has(eventlog.PartitionOf(r.Stream)) {
		return &Fault{r.Stream, r.Sequence, "it records an outage that the database does not hold for this auction"}
	}
	return nil
}

// checkDeadline finds a close or an expiry that an outage should have put off. It takes the record that follows s.
func (o *outsideFacts) checkDeadline(s *domain.State, r eventlog.Record) error {
	_, closed := r.Event.(*domain.AuctionClosed)
	_, expired := r.Event.(*domain.OfferExpired)
	if s == nil || !closed && !expired {
		return nil
	}
	var known domain.Outages
	partition := eventlog.PartitionOf(r.Stream)
	for i := range o.outages {
		outage := &o.outages[i]
		if outage.End > s.RunsFrom && outage.Partitions.Has(partition) && outage.Bound(s.Deadline(), r.Time) {
			known.Add(outage.Outage)
		}
	}
	if outage, owed := known.OwedTo(s); owed {
		problem := fmt.Sprintf("its deadline should have moved, for the outage from %s to %s", outage.Start, outage.End)
		return &Fault{r.Stream, r.Sequence, problem}
	}
	return nil
}
