package audit

import (
	"cmp"
	"context"
	"slices"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// These bound the bids that a statement lists. Only a program bids so often.
const (
	mostAccepted = tracedEvents // so that every bid that is traced is listed
	mostRefused  = 2000
)

// A selection is what a statement lists of one kind of bid: the latest, and one that the findings need.
type selection struct {
	needed      *eventlog.Record
	latest      []eventlog.Record
	most, count int
}

func (s *selection) add(r eventlog.Record, needed bool) {
	if s.count++; needed && s.needed == nil {
		s.needed = &r
		return
	}
	if s.latest = append(s.latest, r); len(s.latest) > s.most {
		s.latest = s.latest[1:]
	}
}

// bidsOf returns the bids that a statement lists, in order, and how many it leaves out. They
// include the first accepted, where tracing may begin, and the first that the close refused.
func (h *History) bidsOf(ctx context.Context, bidderID string) (bids []eventlog.Record, omitted int, _ error) {
	accepted, refused := selection{most: mostAccepted}, selection{most: mostRefused}
	err := h.log.EachBidOf(ctx, h.Now.ID, bidderID, eventlog.Page{Before: h.Now.Sequence + 1}, func(r eventlog.Record) {
		if refusal, ok := r.Event.(*domain.BidRejected); ok {
			refused.add(r, refusal.Code == domain.CodeAuctionClosed)
		} else {
			accepted.add(r, true)
		}
	})
	for _, s := range []selection{accepted, refused} {
		if bids = append(bids, s.latest...); s.needed != nil {
			bids = append(bids, *s.needed)
		}
	}
	slices.SortFunc(bids, func(a, b eventlog.Record) int { return cmp.Compare(a.Sequence, b.Sequence) })
	return bids, accepted.count + refused.count - len(bids), err
}
