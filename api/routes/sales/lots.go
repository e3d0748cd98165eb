package sales

import (
	"errors"
	"net/http"

	"outcry/api"
	"outcry/api/wire"
	"outcry/commands/edits"
	"outcry/commands/lotimport"
	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
	"outcry/internal/view"
)

func addLots(c *api.Call, in *api.WithBody[wire.LotsRequest]) (page wire.Page[view.Auction], _ error) {
	lots := make([]domain.LotChange, len(in.Body.Lots))
	for i, lot := range in.Body.Lots {
		lots[i] = domain.LotChange{ExternalID: lot.ExternalID, Patch: lot.Patch}
	}
	ids, err := c.Editor.AddLots(c, in.ID, c.NewID(), lots, c.Cause)
	if err != nil {
		return page, api.NamingLots(err, "lots")
	}
	err = c.Stored.EachAuction(c, ids, func(lot *domain.State) {
		page.Items = append(page.Items, c.View(&lot.Auction))
	})
	return page, err
}

type importInput struct {
	api.ByID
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

func importLots(c *api.Call, in *importInput) (ImportReport, error) {
	done, err := c.Editor.Import(c, in.ID, edits.Import{
		TakeFile: c.TakeFile, Locale: in.Locale, DryRun: in.DryRun, Cause: c.Caller.Cause(in.Actor, in.Reason),
		Visibility: lotimport.Visibility{Public: in.PublicColumns, Private: in.PrivateColumns},
	})
	if err != nil {
		return ImportReport{}, sheetProblem(err)
	}
	report := ImportReport{
		DryRun: in.DryRun, Currency: done.Currency, ExtraColumns: done.ExtraColumns,
		Unchanged: done.Unchanged, Absent: done.Absent, Changes: done.Changes, Abridged: done.Abridged,
	}
	if len(report.Changes) > 0 {
		c.Shows(in.ID)
	}
	for _, change := range report.Changes {
		if change.Action == lotimport.ActionChange {
			report.Changed++
		} else {
			report.Added++
		}
	}
	return report, nil
}

func sheetProblem(err error) error {
	faults, inSheet := errors.AsType[lotsheet.Faults](err)
	if !inSheet {
		return err
	}
	p := api.NewProblem(http.StatusUnprocessableEntity, "INVALID_SHEET", "nothing was imported: "+faults.Error())
	for _, f := range faults {
		p.Errors = append(p.Errors, wire.Fault{Line: &f.Line, Column: &f.Column, Message: f.Message})
	}
	return p
}
