package scenarios

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/must"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/internal/sheets/spreadsheet"
)

func importLots(b *bench) {
	b.serve()
	header := []string{"Sheet", "Import", "Projections caught up in", "Again"}
	timeFile := func(lots int, limit time.Duration, format, contentType, file string) {
		name := fmt.Sprintf("%s lots as %s", report.Count(lots), format)
		request := importRequest(b.newSale(), contentType, file)
		first := b.timeImport(request, "added", lots)
		b.report.Row(header, name, first, b.catchUp(), b.timeImport(request, "unchanged", lots))
		b.atMost(name, first, limit)
	}
	timeSize := func(lots int, limit time.Duration) {
		var xlsx strings.Builder
		must.Succeed(spreadsheet.WriteXLSX(&xlsx, lotSheet(lots)))
		timeFile(lots, limit, "CSV", spreadsheet.CSVType, csvOf(lotSheet(lots)))
		timeFile(lots, limit, "xlsx", spreadsheet.XLSXType, xlsx.String())
	}
	timeSize(b.scaled(500), time.Second)
	timeSize(b.scaled(50_000), 15*time.Second)
}

func (b *bench) timeImport(request rig.Request, outcome string, lots int) time.Duration {
	began := time.Now()
	got := load.Number(b.call(request), `"`+outcome+`":`)
	must.Hold(got == int64(lots), "the import left %d of %d lots %s", got, lots, outcome)
	return time.Since(began)
}

func importRequest(sale, contentType, file string) rig.Request {
	header := http.Header{"Content-Type": {contentType}}
	return rig.Request{Method: http.MethodPost, Path: "/v1/sales/" + sale + "/import", Body: file, Header: header}
}

var saleBody = `{"title":"Spring sale","seller_id":"house","currency":"USD","time_zone":"UTC","stagger_ms":10000,` +
	`"first_close_at":"` + inDays(7) + `"}`

func inDays(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.RFC3339) }

func (b *bench) newSale() string { return b.create("/v1/sales", saleBody).ID }

func lotSheet(lots int) spreadsheet.Table {
	sheet := spreadsheet.Table{Name: "Lots", Header: strings.Fields(`lot_number title description category
		low_estimate high_estimate starting_price reserve_price buy_now_price condition`)}
	number, text := spreadsheet.Int[int], spreadsheet.Text
	for lot := range lots {
		terms := hotPlan().Terms(lot)
		sheet.Add(number(lot+1), text(terms.Title), text(terms.Description), text(terms.Category),
			number(1200), number(1800), number(600), number(1000), number(5000), text("Good"))
	}
	return sheet
}

func csvOf(sheet spreadsheet.Table) string {
	var csv strings.Builder
	must.Succeed(spreadsheet.WriteCSV(&csv, sheet))
	return csv.String()
}
