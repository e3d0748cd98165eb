package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"outcry/commands/lotimport"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/internal/sheets/lotsheet"
)

// wholeSaleTimeout is for the routes that read or write every lot.
const wholeSaleTimeout = 2 * time.Minute

func (s *Server) importRoutes() {
	route(s, Route{
		ID: "import-lots", Method: http.MethodPost, Path: "/v1/sales/{id}/import", Tag: salesTag, Needs: auth.ManageAuctions,
		Class: work.Imports, TakesFile: true, MaxBody: lotsheet.MaxBytes, Timeout: wholeSaleTimeout,
		Summary:     "Add and amend lots from a CSV, TSV or xlsx file",
		Description: "All or nothing: a 422 lists every faulty row. Rows match lots on external_id, or else on lot_number.",
	}, s.importLots)
}

type importInput struct {
	ByID
	DryRun         bool     `query:"dry_run" doc:"Answer with the diff, and save nothing."`
	Locale         string   `query:"locale" doc:"Fixes the decimal mark: en reads 1,000.50 and de reads 1.000,50."`
	PublicColumns  []string `query:"public_columns" doc:"Extra columns to show to the public."`
	PrivateColumns []string `query:"private_columns" doc:"Extra columns to hide again."`
	Actor          string   `query:"actor"`
	Reason         string   `query:"reason"`
}

// ImportReport is what an import changed, or would.
type ImportReport struct {
	DryRun       bool               `json:"dry_run"`
	Currency     string             `json:"currency"`
	Added        int                `json:"added"`
	Changed      int                `json:"changed"`
	Unchanged    int                `json:"unchanged"`
	Absent       int                `json:"absent" doc:"The sale's lots that the file leaves out. They stay."`
	ExtraColumns []string           `json:"extra_columns" doc:"The headings that name no field."`
	Changes      []lotimport.Change `json:"changes" doc:"An added lot lists its fields only in a dry run."`
	Abridged     bool               `json:"abridged,omitzero" doc:"Past 8 MiB, changes lack their fields."`
}

func (s *Server) importLots(ctx context.Context, caller auth.Caller, in *importInput) (report ImportReport, _ error) {
	cause, err := (&Why{Actor: in.Actor, Reason: in.Reason}).cause(caller)
	if err != nil {
		return report, err
	}
	// The file is read once and let go, though the plan is made again if the sale changes meanwhile.
	var sheet *lotsheet.Sheet
	err = s.changeSale(ctx, in.ID, func(sale *domain.Sale) (err error) {
		if sheet == nil {
			report.Currency = sale.Terms.Currency
			options := lotsheet.Options{Currency: report.Currency, Locale: in.Locale}
			if sheet, err = lotsheet.Read(takeFile(ctx), options); err != nil {
				return err
			}
		}
		if report.Currency != sale.Terms.Currency {
			return domain.ErrSaleChanged
		}
		target, err := s.importTarget(ctx, sale, sheet)
		if err != nil {
			return err
		}
		target.DryRun = in.DryRun
		plan, err := lotimport.Prepare(sheet, lotimport.Visibility{Public: in.PublicColumns, Private: in.PrivateColumns}, target)
		if err != nil {
			return err
		}
		report = reportOf(plan, in.DryRun)
		report.Currency, report.ExtraColumns = sale.Terms.Currency, sheet.Extra
		if in.DryRun || len(plan.Changes) == 0 {
			return nil
		}
		plan.Command.Cause = cause
		_, err = s.Engine.ExecuteSale(ctx, in.ID, plan.Command)
		return plan.Locate(err)
	})
	return report, sheetProblem(err)
}

func (s *Server) importTarget(ctx context.Context, sale *domain.Sale, sheet *lotsheet.Sheet) (target lotimport.Target, err error) {
	target = lotimport.Target{Sale: sale, Now: s.Clock.Now()}
	if target.Lots, err = s.lotsOf(ctx, sale.Lots); err != nil || !sheet.Has(lotsheet.ExternalID) {
		return target, err
	}
	ids := make([]string, len(sheet.Rows))
	for i := range sheet.Rows {
		ids[i] = sheet.Rows[i].ExternalID
	}
	target.TakenIDs, err = s.Log.TakenExternalIDs(ctx, ids)
	return target, err
}

func reportOf(plan *lotimport.Plan, dryRun bool) ImportReport {
	report := ImportReport{
		DryRun: dryRun, Unchanged: plan.Unchanged, Absent: plan.Absent, Changes: plan.Changes, Abridged: plan.Abridged,
	}
	for _, change := range report.Changes {
		if change.Action == lotimport.ActionChange {
			report.Changed++
		} else {
			report.Added++
		}
	}
	return report
}

func sheetProblem(err error) error {
	faults, inSheet := errors.AsType[lotsheet.Faults](err)
	if !inSheet {
		return err
	}
	p := problem(http.StatusUnprocessableEntity, "INVALID_SHEET", "nothing was imported: "+faults.Error())
	for _, f := range faults {
		p.Errors = append(p.Errors, Fault{Line: &f.Line, Column: &f.Column, Message: f.Message})
	}
	return p
}
