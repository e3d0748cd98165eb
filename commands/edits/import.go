package edits

import (
	"context"

	"github.com/google/uuid"

	"outcry/commands/lotimport"
	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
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
		if done.Plan, err = e.plan(ctx, sale, sheet, in); err != nil || in.DryRun || len(done.Changes) == 0 {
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
