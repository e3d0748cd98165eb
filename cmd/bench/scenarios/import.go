package scenarios

import (
	"fmt"
	"net/http"
	"strings"
	"time"

	"outcry/cmd/bench/load"
	"outcry/cmd/bench/report"
	"outcry/cmd/bench/rig"
	"outcry/internal/sheets/spreadsheet"
)

var importScenario = scenario{name: "import", run: importLots,
	about: "Sheets of 500 and 50,000 lots into a new sale, as CSV and as xlsx, then the same file again."}

func importLots(b *bench) {
	s := b.emptySite()
	defer s.close()
	check(s.Migrate(b.ctx))
	s.serve()
	var rows [][]string
	for _, size := range []struct {
		lots  int
		limit time.Duration
	}{{b.scaled(500), time.Second}, {b.scaled(50_000), 15 * time.Second}} {
		var csv, xlsx strings.Builder
		check(spreadsheet.WriteCSV(&csv, lotSheet(size.lots)))
		check(spreadsheet.WriteXLSX(&xlsx, lotSheet(size.lots)))
		for _, file := range [][3]string{{"CSV", spreadsheet.CSVType, csv.String()}, {"xlsx", spreadsheet.XLSXType, xlsx.String()}} {
			name := fmt.Sprintf("%s lots as %s", report.Count(size.lots), file[0])
			request := importRequest(s.newSale(), file[1], file[2])
			first := s.timeImport(request, "added", size.lots)
			listed := s.catchUp()
			again := s.timeImport(request, "unchanged", size.lots)
			rows = append(rows, []string{name, report.Time(first).String(), report.Time(listed).String(), report.Time(again).String()})
			b.atMost(name, first, size.limit)
		}
	}
	b.report.Table([]string{"Sheet", "Import", "Projections caught up in", "Again"}, rows...)
}

func (s *site) timeImport(request rig.Request, outcome string, lots int) time.Duration {
	began := time.Now()
	got := load.Number(s.call(request), `"`+outcome+`":`)
	expect(got == int64(lots), "the import left %d of %d lots %s", got, lots, outcome)
	return time.Since(began)
}

func importRequest(sale, contentType, file string) rig.Request {
	return rig.Request{Method: http.MethodPost, Path: "/v1/sales/" + sale + "/import", Body: file, Header: http.Header{"Content-Type": {contentType}}}
}

var saleBody = `{"title":"Spring sale","seller_id":"house","currency":"USD","time_zone":"UTC","stagger_ms":10000,"first_close_at":"` + inDays(7) + `"}`

func inDays(days int) string { return time.Now().UTC().AddDate(0, 0, days).Format(time.RFC3339) }

func (s *site) newSale() string { return s.post("/v1/sales", saleBody, "id") }

func lotSheet(lots int) spreadsheet.Table {
	sheet := spreadsheet.Table{Name: "Lots", Header: []string{
		"lot_number", "title", "description", "category", "low_estimate", "high_estimate", "starting_price", "reserve_price", "buy_now_price", "condition",
	}}
	for lot := range lots {
		terms := hotPlan().Terms(lot)
		sheet.Add(spreadsheet.Int(int64(lot+1)), spreadsheet.Text(terms.Title), spreadsheet.Text(terms.Description), spreadsheet.Text(terms.Category),
			spreadsheet.Int(1200), spreadsheet.Int(1800), spreadsheet.Int(600), spreadsheet.Int(1000), spreadsheet.Int(5000), spreadsheet.Text("Good"))
	}
	return sheet
}

func lotCSV(lots int) string {
	var csv strings.Builder
	check(spreadsheet.WriteCSV(&csv, lotSheet(lots)))
	return csv.String()
}
