package audit

import (
	"fmt"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// redecideOther checks the next record of a sale's or a bidder's stream.
func redecideOther(s *eventlog.Stream, r eventlog.Record) error {
	var events []domain.Event
	var err error
	facts, sale := factsOf(r), s.Sale
	if s.Sequence == 0 {
		sale = &domain.Sale{ID: s.ID}
	}
	if block, ok := domain.BlockOf(r.Event); ok && s.ID == eventlog.BidderStream(block.BidderID) {
		events, err = domain.DecideBlock(s.Blocked, block, facts)
	} else if sale != nil {
		command := domain.SaleCommandOf(r.Event, sale)
		switch command.(type) {
		case domain.ChangeLots, domain.PublishSale:
			if s.Sale != nil {
				return nil // what it did to each lot is decided again in that lot's stream
			}
		}
		events, err = decideSale(sale, command, facts)
	}
	if err != nil {
		return fmt.Errorf("the rules refuse this %s: %w", r.Event.Type(), err)
	}
	if len(events) == 0 {
		return fmt.Errorf("no command gives %s here", r.Event.Type())
	}
	return compare(events[0], r.Event)
}

func decideSale(sale *domain.Sale, command domain.SaleCommand, facts domain.Facts) ([]domain.Event, error) {
	if command == nil {
		return nil, nil
	}
	changes, err := domain.DecideSale(sale, nil, command, facts)
	if len(changes) == 0 {
		return nil, err
	}
	return changes[0].Events, nil
}
