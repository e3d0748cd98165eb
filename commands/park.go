package commands

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
)

// watermark returns the instant before which every request for a partition, on any node,
// has been answered.
func (r *round) watermark(partition int) domain.Instant {
	if r.marks == nil {
		marks := r.member.Watermarks(r.view)
		r.marks = &marks
	}
	return r.marks[partition]
}

// settled returns the instant up to which time may act on a partition's auctions: no
// request from before it is outstanding, and no outage before it is unrecorded.
func (r *round) settled(partition int) domain.Instant { return min(r.watermark(partition), r.proven) }

// passed reports whether a barrier is settled as far as a job can wait for that. It never
// waits for its own ticket or a later one, so the oldest job always moves.
func (r *round) passed(j *job, barrier domain.Instant) bool {
	return barrier <= r.proven && min(barrier, j.receivedAt) <= r.watermark(j.partition())
}

// park sets a job aside if it must wait, and reports whether it did. It waits for its
// barrier, if it has one, and behind a parked job of its auction or sale stamped first.
func (r *round) park(j *job, s *stream, barrier domain.Instant) bool {
	j.barrier = 0
	if barrier != 0 && !r.passed(j, barrier) {
		j.barrier = barrier
	}
	for _, scope := range [...]uuid.UUID{s.ID, s.saleID()} {
		if first := r.waiting[scope]; first != nil && first.receivedAt <= j.receivedAt {
			j.barrier = max(j.barrier, first.barrier)
		}
	}
	if j.barrier != 0 {
		r.keepParked(j)
	}
	return j.barrier != 0
}

func (r *round) keepParked(j *job) {
	r.parked = append(r.parked, j)
	if r.waiting == nil {
		r.waiting = map[uuid.UUID]*job{}
	}
	if first := r.waiting[j.stream]; first == nil || j.receivedAt < first.receivedAt {
		r.waiting[j.stream] = j
	}
}

// unpark starts the round with the parked jobs whose wait is over, in order of stamp.
func (r *round) unpark() {
	parked := unexpired(r.parked, time.Now())
	r.parked = nil
	slices.SortStableFunc(parked, byStamp)
	for _, j := range parked {
		if r.passed(j, j.barrier) || !r.owns(j.stream) {
			r.taken = append(r.taken, j)
		} else {
			r.keepParked(j)
		}
	}
}
