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
	switch e := r.Event.(type) {
	case *domain.BidderBlocked:
		events, err = decideBlock(s, domain.SetBlock{BidderID: e.BidderID, Blocked: true, VoidBids: e.VoidBids, Cause: e.Cause})
	case *domain.BidderUnblocked:
		events, err = decideBlock(s, domain.SetBlock{BidderID: e.BidderID, Cause: e.Cause})
	case *domain.LotsChanged, *domain.SalePublished:
		if s.Sale != nil {
			return nil // what they did to each lot is decided again in that lot's stream
		}
	default:
		events, err = decideSale(s, r)
	}
	if err != nil {
		return fmt.Errorf("the rules refuse this %s: %w", r.Event.Type(), err)
	}
	if len(events) == 0 {
		return fmt.Errorf("no command gives %s here", r.Event.Type())
	}
	return compare(events[0], r.Event)
}

func decideBlock(s *eventlog.Stream, command domain.SetBlock) ([]domain.Event, error) {
	if s.ID != eventlog.BidderStream(command.BidderID) {
		return nil, nil
	}
	return domain.DecideBlock(s.Blocked, command, domain.Facts{ReceivedAt: command.Cause.ReceivedAt})
}

func decideSale(s *eventlog.Stream, r eventlog.Record) ([]domain.Event, error) {
	var command domain.SaleCommand
	var facts domain.Facts
	switch e := r.Event.(type) {
	case *domain.SaleCreated:
		command, facts.ReceivedAt = domain.CreateSale{Terms: e.SaleTerms, Cause: e.Cause}, e.Cause.ReceivedAt
		facts.Secret = func() domain.Digest { return e.Secret }
	case *domain.SaleAmended:
		command, facts.ReceivedAt = domain.AmendSale{Sequence: s.Sequence, Terms: e.Terms, Cause: e.Cause}, e.Cause.ReceivedAt
	case *domain.BidderApproved:
		command, facts.ReceivedAt = domain.Approve(*e), e.Cause.ReceivedAt
	case *domain.ApprovalRevoked:
		command, facts.ReceivedAt = domain.RevokeApproval(*e), e.Cause.ReceivedAt
	}
	sale := s.Sale
	if s.Sequence == 0 {
		sale = &domain.Sale{ID: s.ID}
	}
	if command == nil || sale == nil {
		return nil, nil
	}
	changes, err := domain.DecideSale(sale, nil, command, facts)
	if len(changes) == 0 {
		return nil, err
	}
	return changes[0].Events, nil
}
