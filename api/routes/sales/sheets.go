package sales

import (
	"errors"
	"net/http"
	"slices"

	"outcry/api"
	"outcry/api/wire"
	"outcry/commands/edits"
	"outcry/commands/lotimport"
	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
)

type importInput struct {
	api.ByID
	DryRun         bool     `query:"dry_run" doc:"Answer with the diff, and save nothing."`
	Preview        string   `query:"preview" doc:"A dry run's token. If the effect would now differ, nothing is done."`
	Locale         string   `query:"locale" doc:"Fixes the decimal mark: en reads 1,000.50 and de reads 1.000,50."`
	Map            []string `query:"map,explode" doc:"Heading:field. The field may be extra, public, private or ignore."`
	Ignore         []string `query:"ignore,explode" doc:"Columns to leave out."`
	DefaultStart   string   `query:"default_start" doc:"For new lots: an amount, or a share of the low estimate, as 50%."`
	ImageBaseURL   string   `query:"image_base_url" doc:"Goes before the images that are only file names."`
	PublicColumns  []string `query:"public_columns" doc:"Extra columns to show to the public."`
	PrivateColumns []string `query:"private_columns" doc:"Extra columns to hide again."`
	Actor          string   `query:"actor"`
	Reason         string   `query:"reason"`
}

// ImportReport is what an import changed, or would.
type ImportReport struct {
	DryRun       bool               `json:"dry_run"`
	Preview      string             `json:"preview,omitzero" doc:"Of a dry run: send it with the real import."`
	Currency     string             `json:"currency"`
	Added        int                `json:"added"`
	Changed      int                `json:"changed"`
	Unchanged    int                `json:"unchanged"`
	Absent       int                `json:"absent" doc:"The sale's lots that the file leaves out. They stay."`
	Columns      []wire.SheetColumn `json:"columns" doc:"How each column was read."`
	ExtraColumns []string           `json:"extra_columns" doc:"The headings of those that are kept as extras."`
	Notes        []string           `json:"notes" doc:"What was passed over, filled in or left waiting."`
	Changes      []lotimport.Change `json:"changes" doc:"An added lot lists its fields only in a dry run."`
	Abridged     bool               `json:"abridged,omitzero" doc:"Past 8 MiB, changes lack their fields."`
}

func importLots(c *api.Call, in *importInput) (ImportReport, error) {
	done, err := c.Editor.Import(c, in.ID, edits.Import{
		TakeFile: c.TakeFile, DryRun: in.DryRun, Promise: domain.Promise{Preview: in.Preview},
		Cause: c.Caller.Cause(in.Actor, in.Reason),
		Options: lotsheet.Options{
			Locale: in.Locale, Map: in.Map, Ignore: in.Ignore, DefaultStart: in.DefaultStart,
			ImageBaseURL: in.ImageBaseURL, PublicColumns: in.PublicColumns, PrivateColumns: in.PrivateColumns,
		},
	})
	c.Shows(in.ID) // in its changes, or in its samples of the cells
	if faults, inSheet := errors.AsType[lotsheet.Faults](err); inSheet {
		return ImportReport{}, sheetProblem(faults.Summary(), columnsOf(done.Columns, true))
	}
	if err != nil {
		return ImportReport{}, err
	}
	report := ImportReport{
		DryRun: in.DryRun, Preview: done.Preview, Currency: done.Currency,
		Columns:      columnsOf(done.Columns, in.DryRun && !done.HasTakenDown),
		ExtraColumns: done.ExtraColumns, Notes: done.Notes,
		Unchanged: done.Unchanged, Absent: done.Absent, Changes: done.Changes, Abridged: done.Abridged,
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

// columnsOf gives a saved import no samples, since its reply is kept for a retry, and would hold what was left out.
func columnsOf(columns []lotsheet.Column, withSamples bool) []wire.SheetColumn {
	shown := make([]wire.SheetColumn, len(columns))
	for i, c := range columns {
		shown[i] = wire.SheetColumn{
			Position: c.Position, Heading: c.Heading, Field: string(c.Field), Total: c.Total, Note: c.Note,
		}
		if withSamples {
			shown[i].Samples = c.Samples
		}
	}
	return shown
}

func sheetProblem(faults lotsheet.Faults, columns []wire.SheetColumn) error {
	p := api.NewProblem(http.StatusUnprocessableEntity, "INVALID_SHEET", "nothing was imported: "+faults.Error())
	p.Columns = columns
	for _, f := range faults {
		p.Errors = append(p.Errors, wire.Fault{Line: &f.Line, Lines: f.Lines, Column: &f.Column, Message: f.Message})
	}
	return p
}

type exportInput struct {
	api.ByID
	Format string `query:"format" enum:"csv,xlsx" default:"csv"`
}

func exportLots(c *api.Call, in *exportInput) error {
	sale, err := c.Stored.Sale(c, in.ID)
	if err != nil {
		return err
	}
	lots := make([]domain.Auction, 0, len(sale.Lots))
	add := func(lot *domain.State) { lots = append(lots, domain.Auction{ID: lot.ID, Terms: lot.Terms}) }
	if err := c.Stored.EachAuction(c, sale.Lots, add); err != nil {
		return err
	}
	slices.SortFunc(lots, func(a, b domain.Auction) int {
		return domain.CompareLotNumbers(a.Terms.Lot.Place(), b.Terms.Lot.Place())
	})
	table, err := lotsheet.Export(sale.Terms, lots)
	if err != nil {
		return err
	}
	return download(c, "lots-"+sale.ID.String(), in.Format, table)
}
