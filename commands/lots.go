package commands

import (
	"context"
	"math/big"

	"github.com/google/uuid"

	"outcry/domain"
)

// account returns a bidder's standing with a lot's sale. One owner decides all the sale's
// lots in turn, so parallel bids on different lots cannot beat a limit.
func (r *round) account(ctx context.Context, sale, lot *stream, bidderID string) (domain.Account, error) {
	account := sale.Sale.Account(bidderID)
	if account.Limit == 0 {
		return account, nil
	}
	if sale.commitments == nil {
		lots, err := r.lots(ctx, sale)
		if err != nil {
			return account, err
		}
		sale.commitments = commitments{}
		for _, s := range lots {
			sale.commitments.add(s, +1)
		}
	}
	account.Committed = sale.commitments.besides(lot, bidderID)
	return account, nil
}

// commitments sums what each bidder stands to pay across a sale. A sum can pass 64 bits.
type commitments map[string]*big.Int

// commitmentsAround returns the sums that a change to a stream must keep up, or nil.
func (r *round) commitmentsAround(s *stream) commitments {
	if id := s.saleID(); id != uuid.Nil {
		if sale := r.cache.get(id); sale != nil {
			return sale.commitments
		}
	}
	return nil
}

func (c commitments) add(lot *stream, sign domain.Money) {
	if c == nil {
		return
	}
	bidderID, amount := lot.Auction.Commitment()
	if c[bidderID] == nil {
		c[bidderID] = new(big.Int)
	}
	c[bidderID].Add(c[bidderID], big.NewInt(int64(sign*amount)))
}

// besides returns a bidder's sum without one lot, up to domain.MaxMoney, which uses up any limit.
func (c commitments) besides(lot *stream, bidderID string) domain.Money {
	sum := c[bidderID]
	switch holder, amount := lot.Auction.Commitment(); {
	case sum == nil:
		return 0
	case !sum.IsInt64():
		return domain.MaxMoney
	case holder == bidderID:
		return min(domain.Money(sum.Int64())-amount, domain.MaxMoney)
	}
	return min(domain.Money(sum.Int64()), domain.MaxMoney)
}

// followExtension moves the other lots that an extension among the events concerns, in
// the same commit: the lot's link group for a soft close, the later lots for an outage.
func (r *round) followExtension(ctx context.Context, lot *stream, events []domain.Event, f domain.Facts) error {
	if len(events) == 0 || lot.saleID() == uuid.Nil {
		return nil
	}
	extended, ok := events[len(events)-1].(*domain.AuctionExtended)
	if !ok || extended.FollowsID != uuid.Nil {
		return nil
	}
	linkGroup, outage := lot.Auction.Terms.Lot.LinkGroup, extended.Reason == domain.ReasonOutage
	var follow domain.Command = domain.FollowLink{LotID: lot.ID, EndsAt: extended.EndsAt}
	if outage {
		follow = domain.ApplyOutage{Outage: extended.Outage, FollowsID: lot.ID}
	} else if linkGroup == "" {
		return nil
	}
	siblings, err := r.siblings(ctx, lot)
	if err != nil {
		return err
	}
	for _, sibling := range siblings {
		if sibling != lot && (outage || sibling.Auction.Terms.Lot.LinkGroup == linkGroup) {
			if err := r.run(ctx, sibling, follow, f); err != nil {
				return err
			}
		}
	}
	return nil
}
