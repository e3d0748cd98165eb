package edits

import (
	"cmp"
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/commands/lotimport"
	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
	"outcry/internal/store/replies"
)

// An Import asks for a sheet's rows to be added to a sale, or to amend its lots.
type Import struct {
	TakeFile func() []byte    // called once, so that the file's memory is free while the lots are planned
	Options  lotsheet.Options // but for the currency, which is the sale's
	DryRun   bool
	Promise  domain.Promise
	Cause    domain.Cause
}

// Imported is what an import changed, or would.
type Imported struct {
	*lotimport.Plan
	Currency     string
	Columns      []lotsheet.Column
	ExtraColumns []string
}

// Import changes all of a sheet's lots or none. The error is lotsheet.Faults when the sheet is the cause, and Columns
// is then still filled in.
func (e *Editor) Import(ctx context.Context, id uuid.UUID, in Import) (done Imported, _ error) {
	if err := in.Cause.Validate(); err != nil {
		return done, err
	}
	var sheet *lotsheet.Sheet // read once, though the plan is made again if the sale changes meanwhile
	var planned *domain.Sale
	err := e.ChangeSale(ctx, id, func(sale *domain.Sale) (_ domain.SaleCommand, err error) {
		if planned = sale; sheet == nil {
			if sheet, err = done.read(in, sale.Terms.Currency); err != nil {
				return nil, err
			}
		}
		if done.Currency != sale.Terms.Currency {
			return nil, domain.ErrSaleChanged
		}
		if done.Plan, err = e.plan(ctx, sale, sheet, in.DryRun); in.DryRun {
			return nil, err
		}
		if earlier, failure := e.keepReply(ctx, id, &done); earlier || failure != nil {
			return nil, failure
		}
		if err != nil || len(done.Changes) == 0 {
			return nil, in.Promise.Keep(err, func() string { return domain.PreviewOfSale(sale, nil, nil) })
		}
		done.Command.Promise, done.Command.Cause = in.Promise, in.Cause
		return done.Command, nil
	})
	if _, byLot := errors.AsType[domain.LotErrors](err); byLot { // A dry run finds all the faults, at their lines.
		_, faults := e.plan(ctx, planned, sheet, true)
		err = cmp.Or(faults, err)
	}
	return done, err
}

func (done *Imported) read(in Import, currency string) (*lotsheet.Sheet, error) {
	in.Options.Currency = currency
	sheet, err := lotsheet.Read(in.TakeFile(), in.Options)
	done.Currency, done.Columns = currency, sheet.Columns
	for _, column := range sheet.Extra {
		done.ExtraColumns = append(done.ExtraColumns, column.Heading)
	}
	return sheet, err
}

func (e *Editor) plan(
	ctx context.Context, sale *domain.Sale, sheet *lotsheet.Sheet, dryRun bool,
) (_ *lotimport.Plan, err error) {
	target := lotimport.Target{Sale: sale, Facts: e.trialFacts(), DryRun: dryRun}
	if target.Lots, err = e.lotsOf(ctx, sale); err != nil {
		return nil, err
	}
	if ids := lotimport.NewExternalIDs(sheet, target.Lots); len(ids) > 0 {
		if target.TakenIDs, err = e.Log.Reusable(ctx, sale.Terms.SellerID, ids); err != nil {
			return nil, err
		}
	}
	return lotimport.Prepare(sheet, target)
}

// keepReply stores what an import will report if it takes effect, since a retry would find the sale agreeing with the
// sheet already. If an earlier attempt has taken effect, it puts that attempt's report in done instead.
func (e *Editor) keepReply(ctx context.Context, sale uuid.UUID, done *Imported) (earlier bool, _ error) {
	request := replies.IDOf(ctx)
	if request == uuid.Nil {
		return false, nil
	}
	report, err := json.Marshal(done)
	if err != nil {
		return false, err
	}
	if report, err = e.Log.KeepReply(ctx, request, sale, report); err != nil || report == nil {
		return false, err
	}
	*done = Imported{}
	return true, cmp.Or(json.Unmarshal(report, done), e.Log.AwaitSlices(ctx, sale))
}
