package analytics

import (
	"fmt"

	"github.com/gin-gonic/gin"

	"outcry/domain"
	"outcry/internal/sheets/spreadsheet"
	"outcry/projections"
)

// writeAnalysis gives each line its freshness, which a header would not carry into a saved file.
func writeAnalysis(c *gin.Context, name string, table spreadsheet.Table, asOf domain.Instant) error {
	table.Header = append(table.Header, "as_of")
	for i, row := range table.Rows {
		table.Rows[i] = append(row, spreadsheet.Text(asOf.String()))
	}
	c.Header("Content-Disposition", fmt.Sprintf(`attachment; filename="%s.csv"`, name))
	c.Header("Content-Type", spreadsheet.CSVType)
	return spreadsheet.WriteCSV(c.Writer, table)
}

func summaryTable(lines []projections.Summary) spreadsheet.Table {
	var table spreadsheet.Table
	eachFigure(new(projections.Summary), func(name string, _ spreadsheet.Cell) {
		table.Header = append(table.Header, name)
	})
	for i := range lines {
		var row []spreadsheet.Cell
		eachFigure(&lines[i], func(_ string, cell spreadsheet.Cell) { row = append(row, cell) })
		table.Add(row...)
	}
	return table
}

func eachFigure(line *projections.Summary, visit func(name string, cell spreadsheet.Cell)) {
	visit("key", spreadsheet.Text(line.Key))
	visit("currency", spreadsheet.Text(line.Currency))
	for _, count := range line.Counts.Figures() {
		visit(count.Name, spreadsheet.Int(*count.Value))
	}
	visit("offered", spreadsheet.Int(line.Offered))
	for _, amount := range line.Amounts.Figures() {
		visit(amount.Name, spreadsheet.BigMoney(&amount.Value.Int, line.Currency))
	}
	for _, rate := range line.Rates.Figures() {
		var cell spreadsheet.Cell
		if rate.Value != nil {
			cell = spreadsheet.Float(*rate.Value)
		}
		visit(rate.Name, cell)
	}
}

func activityTable(lines []projections.Activity) spreadsheet.Table {
	table := spreadsheet.Table{Header: []string{"start", "accepted", "refused", "voided"}}
	for _, line := range lines {
		table.Add(spreadsheet.Text(line.Start.String()), spreadsheet.Int(line.Accepted), spreadsheet.Int(line.Refused),
			spreadsheet.Int(line.Voided))
	}
	return table
}

func refusalTable(lines []projections.Refusals) spreadsheet.Table {
	table := spreadsheet.Table{Header: []string{"code", "bids"}}
	for _, line := range lines {
		table.Add(spreadsheet.Text(string(line.Code)), spreadsheet.Int(line.Bids))
	}
	return table
}

func curveTable(points []projections.PricePoint, currency string) spreadsheet.Table {
	table := spreadsheet.Table{Header: []string{"sequence", "time", "price", "currency"}}
	for _, point := range points {
		table.Add(spreadsheet.Int(point.Sequence), spreadsheet.Text(point.Time.String()),
			spreadsheet.Money(point.Price, currency), spreadsheet.Text(currency))
	}
	return table
}
