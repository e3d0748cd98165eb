package audit

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

// saleRates checks the rates that lots record as inherited against their sales' own streams.
type saleRates struct {
	pool  *pgxpool.Pool
	log   *eventlog.Log
	sales map[uuid.UUID][]domain.Rates // all that each has had, in order
}

// inherited is the rates that a lot recorded at one event.
type inherited struct {
	sequence int64
	rates    domain.Rates
}

func inheritedIn(r eventlog.Record) []inherited {
	switch e := r.Event.(type) {
	case *domain.AuctionCreated:
		return []inherited{{r.Sequence, e.SaleRates}}
	case *domain.RatesInherited:
		return []inherited{{r.Sequence, e.Rates}}
	}
	return nil
}

// check requires that a whole lot has had only rates of its sale, in their order, and has the latest.
func (s *saleRates) check(ctx context.Context, lot *domain.State, had []inherited) error {
	sale := lot.Terms.Lot.SaleID
	if known, read := s.sales[sale]; read && ratesFault(lot, had, known) == nil {
		return nil
	}
	if err := s.read(ctx, sale); err != nil { // there may be news since it was read
		if _, damaged := errors.AsType[*eventlog.Damaged](err); damaged {
			return nil // its own check reports that
		}
		return err
	}
	fault := ratesFault(lot, had, s.sales[sale])
	if fault == nil {
		return nil
	}
	if fault.Sequence > lot.Sequence { // a running node may be about to store it, or have done so
		var underWay bool
		err := s.pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM staged WHERE sale = $1)
			OR EXISTS (SELECT FROM events WHERE stream = $2 AND sequence > $3)`,
			sale, lot.ID, lot.Sequence).Scan(&underWay)
		if err != nil {
			return fmt.Errorf("look for a change of rates under way: %w", err)
		} else if underWay {
			return nil
		}
	}
	return fault
}

func ratesFault(lot *domain.State, had []inherited, sales []domain.Rates) *Fault {
	for _, then := range had {
		i := slices.IndexFunc(sales, func(rates domain.Rates) bool { return sameRates(rates, then.rates) })
		if i < 0 {
			return &Fault{lot.ID, then.sequence, "it records rates as its sale's that the sale did not have then"}
		}
		sales = sales[i:]
	}
	if lot.Status != domain.StatusWithdrawn && !sameRates(sales[len(sales)-1], had[len(had)-1].rates) {
		return &Fault{lot.ID, lot.Sequence + 1, "it is missing: the sale's rates have changed, and the lot's have not"}
	}
	return nil
}

func sameRates(a, b domain.Rates) bool {
	return slices.Equal(a.Premium, b.Premium) && reflect.DeepEqual(a.Tax, b.Tax) &&
		slices.Equal(a.Commission, b.Commission)
}

// read gives an auction that is in no sale one set of rates, which is empty.
func (s *saleRates) read(ctx context.Context, sale uuid.UUID) error {
	others := []domain.EventType{"LotsChanged", "BidderApproved", "ApprovalRevoked"}
	records, err := s.log.Read(ctx, sale, eventlog.Page{Limit: eventlog.Latest, Except: others})
	if err != nil {
		return err
	}
	var all []domain.Rates
	for _, r := range records {
		switch e := r.Event.(type) {
		case *domain.SaleCreated:
			all = append(all, e.Rates)
		case *domain.SaleAmended:
			all = append(all, e.Terms.Rates)
		}
	}
	if s.sales[sale] = all; all == nil {
		s.sales[sale] = []domain.Rates{{}}
	}
	return nil
}
