package analytics

import (
	"fmt"
	"slices"
	"strings"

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

// summaryColumns only grow at the end, as a workbook may find a figure by its column's letter.
var summaryColumns = strings.Fields(`key currency lots open sold no_bids under_reserve unpaid withdrawn awaiting_payment
	bids bidders last_minute_bids extended below_estimate within_estimate above_estimate
	winners_asked winners_paid second_chances second_chances_paid offered
	hammer extension_gain estimated_hammer low_estimate high_estimate
	sell_through hammer_to_estimate bids_per_lot bidders_per_lot last_minute_share payment_rate second_chance_rate
	cancelled premium tax total commission occasions`)

func summaryTable(lines []projections.Summary) spreadsheet.Table {
	table := spreadsheet.Table{Header: slices.Clone(summaryColumns)}
	for i := range lines {
		cells, row := cellsOf(&lines[i]), make([]spreadsheet.Cell, len(summaryColumns))
		for column, name := range summaryColumns {
			row[column] = cells[name]
		}
		table.Add(row...)
	}
	return table
}

// cellsOf leaves out the figures that a line lacks.
func cellsOf(line *projections.Summary) map[string]spreadsheet.Cell {
	cells := map[string]spreadsheet.Cell{
		"key": spreadsheet.Text(line.Key), "currency": spreadsheet.Text(line.Currency),
		"offered": spreadsheet.Int(line.Offered),
	}
	if line.Occasions > 0 {
		cells["occasions"] = spreadsheet.Int(line.Occasions)
	}
	for _, count := range line.Counts.Figures() {
		cells[count.Name] = spreadsheet.Int(*count.Value)
	}
	for _, amount := range line.Amounts.Figures() {
		cells[amount.Name] = spreadsheet.BigMoney(&amount.Value.Int, line.Currency)
	}
	for _, rate := range line.Rates.Figures() {
		if rate.Value != nil {
			cells[rate.Name] = spreadsheet.Float(*rate.Value)
		}
	}
	return cells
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
