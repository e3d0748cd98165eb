package commands

import (
	"context"

	"outcry/domain"
)

func (r *round) decideBid(ctx context.Context, j *job, s *stream) (parked bool, err error) {
	if r.replay(j) {
		return false, nil
	}
	if s.Auction == nil {
		j.err = domain.ErrNoAuction
		return false, nil
	}
	if err := r.applyOutages(ctx, j, s); err != nil {
		return false, err
	}
	f := r.facts(j, s)
	at := s.Auction.Terms.Rules.TimeOf(f.ReceivedAt, f.DecidedAt)

	// A bid that looks late waits for those in time: one of them may extend the auction.
	var barrier domain.Instant
	if deadline := s.Auction.Deadline(); s.Auction.Status.Open() && deadline != 0 && at >= deadline {
		barrier = deadline
	}
	if r.park(j, s, barrier) {
		return true, nil
	}
	for s.Auction.Status.Open() && s.isDue(at) {
		if err := r.run(ctx, s, domain.Advance{To: at}, f); err != nil {
			return false, err
		}
	}
	if s.Auction.Terms.InSale() {
		sale := r.cache.get(s.saleID())
		if j.err = sale.Err; j.err != nil {
			return false, nil
		}
		if f.Account, err = r.account(ctx, sale, s, j.bid.BidderID); err != nil {
			return false, err
		}
	}

	var events []domain.Event
	if events, j.err = domain.Decide(s.Auction, domain.PlaceBid{Bid: j.bid}, f); j.err != nil {
		return false, nil
	}
	first, err := r.record(s, events, f.DecidedAt)
	if err != nil {
		return false, err
	}
	r.keys.add(j.key)
	j.decision = decisionOf(first)
	return false, r.followExtension(ctx, s, events, f)
}
