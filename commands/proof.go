package commands

import (
	"context"
	"slices"
	"time"

	"outcry/domain"
	"outcry/internal/cluster"
)

// A proof is the latest moment at which bids are known to have been possible: the node
// was admitting them and a commit had just succeeded. Deadlines pass only up to it, and
// it moves over a gap only once that is stored as an outage. So no lot is sold in one.
type proof struct {
	until    domain.Instant
	at       time.Time      // the same moment on the monotonic clock
	database domain.Instant // and on the database's, which also runs while this machine sleeps

	triedAt time.Time // when a commit last succeeded, proof or not
	stalled bool      // that commit was no proof
}

func (o *owner) proofNow() proof {
	now := time.Now()
	return proof{until: o.clock.Now(), at: now, database: o.clock.Unadvanced(), triedAt: now}
}

func (p *proof) gapTo(later proof) time.Duration {
	return max(later.at.Sub(p.at), later.database.Sub(p.database))
}

// prove follows a successful commit.
func (o *owner) prove(ctx context.Context, seenCommit int64) error {
	next := o.proofNow()
	if !o.member.Admits() {
		o.proof.triedAt, o.proof.stalled = next.at, true
		return nil
	}
	if gap := o.proof.gapTo(next); gap >= cluster.ShortestOutage && o.partitions() != 0 {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stepTimeout)
		defer cancel()
		if err := o.member.ReportGap(ctx, o.lease, o.partitions(), next.until.Add(-gap)); err != nil {
			return err
		}
		o.logger.Warn("stored an outage: this node could not take bids", "length", gap)
	}
	if stoppedAt := domain.Instant(o.stoppedAt.Load()); stoppedAt != 0 {
		next.until, next.stalled = min(next.until, stoppedAt), o.proof.until >= stoppedAt
	}
	next.until = max(next.until, o.proof.until)
	o.proof = next
	o.member.Committed(next.until, seenCommit)
	return nil
}

// needsProof reports whether to commit an empty group. A heartbeat on another connection
// would hide a stuck append, so an idle owner tries the commit path itself.
func (o *owner) needsProof() bool {
	if time.Since(o.proof.triedAt) >= cluster.HeartbeatInterval || !o.working.Load() {
		return true
	}
	return !o.proof.stalled && slices.ContainsFunc(o.parked, func(j *job) bool { return j.barrier > o.proof.until })
}
