package edits

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/commands/lotimport"
	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
	"outcry/internal/store/replies"
)

// An Import asks for a sheet's rows to be added to a sale, or to amend its lots.
type Import struct {
	TakeFile   func() []byte // called once, so that the file's memory is free while the lots are planned
	Locale     string
	Visibility lotimport.Visibility
	DryRun     bool
	Cause      domain.Cause
}

// Imported is what an import changed, or would.
type Imported struct {
	*lotimport.Plan
	Currency     string
	ExtraColumns []string
}

// Import changes all of a sheet's lots or none. The error is lotsheet.Faults when the sheet is the cause.
func (e *Editor) Import(ctx context.Context, id uuid.UUID, in Import) (done Imported, _ error) {
	if err := in.Cause.Validate(); err != nil {
		return done, err
	}
	var sheet *lotsheet.Sheet // read once, though the plan is made again if the sale changes meanwhile
	err := e.ChangeSale(ctx, id, func(sale *domain.Sale) (_ domain.SaleCommand, err error) {
		done.Plan = nil
		if sheet == nil {
			options := lotsheet.Options{Currency: sale.Terms.Currency, Locale: in.Locale}
			if sheet, err = lotsheet.Read(in.TakeFile(), options); err != nil {
				return nil, err
			}
			done.Currency, done.ExtraColumns = options.Currency, sheet.Extra
		}
		if done.Currency != sale.Terms.Currency {
			return nil, domain.ErrSaleChanged
		}
		if done.Plan, err = e.plan(ctx, sale, sheet, in); in.DryRun {
			return nil, err
		}
		if earlier, failure := e.keepReply(ctx, id, &done); earlier || failure != nil {
			return nil, failure
		}
		if err != nil || len(done.Changes) == 0 {
			return nil, err
		}
		done.Command.Cause = in.Cause
		return done.Command, nil
	})
	if done.Plan != nil {
		err = done.Locate(err)
	}
	return done, err
}

func (e *Editor) plan(
	ctx context.Context, sale *domain.Sale, sheet *lotsheet.Sheet, in Import,
) (*lotimport.Plan, error) {
	target := lotimport.Target{Sale: sale, Now: e.Clock.Now(), DryRun: in.DryRun}
	err := e.Log.EachAuction(ctx, sale.Lots, func(lot *domain.State) { target.Lots = append(target.Lots, lot) })
	if err == nil && sheet.Has(lotsheet.ExternalID) {
		ids := make([]string, len(sheet.Rows))
		for i := range sheet.Rows {
			ids[i] = sheet.Rows[i].ExternalID
		}
		target.TakenIDs, err = e.Log.TakenExternalIDs(ctx, ids)
	}
	if err != nil {
		return nil, err
	}
	return lotimport.Prepare(sheet, in.Visibility, target)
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
