package spreadsheet_test

import (
	"bytes"
	"encoding/csv"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"outcry/internal/sheets/spreadsheet"
)

func TestCSVTextCannotBecomeAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1":        "'=1+1",
		"+1":          "'+1",
		"-1":          "'-1",
		"@SUM(A1)":    "'@SUM(A1)",
		"  =1":        "'  =1",
		"\t=1":        "\t'=1",
		"＝1":          "'＝1",
		"Chair;=1+1":  "Chair;'=1+1",
		"Chair\n=1+1": "Chair\n'=1+1",
		"Eight-day":   "Eight-day",
	} {
		table := spreadsheet.Table{Header: []string{text, "n"}}
		table.Add(spreadsheet.Text(text), spreadsheet.Int(-5))
		var out bytes.Buffer
		require.NoError(t, spreadsheet.WriteCSV(&out, table))
		got, err := csv.NewReader(&out).ReadAll()
		require.NoError(t, err)
		require.Equal(t, [][]string{{want, "n"}, {want, "-5"}}, got)
	}
}

func TestMoneyFollowsTheMinorUnit(t *testing.T) {
	for code, want := range map[string]string{"EUR": "125.50", "JPY": "12550", "KWD": "12.550"} {
		require.Equal(t, want, spreadsheet.Money(int64(12550), code).String())
	}
	require.Equal(t, "0.00", spreadsheet.Money(int64(0), "EUR").String())
}

func TestXLSXKeepsTextAndNumbersApart(t *testing.T) {
	lots := spreadsheet.Table{Name: "Lots", Header: []string{"title", "lot", "price"}}
	lots.Add(spreadsheet.Text("=1+1"), spreadsheet.Text("007"), spreadsheet.Money(int64(12550), "EUR"))
	var out bytes.Buffer
	require.NoError(t, spreadsheet.WriteXLSX(&out, lots, spreadsheet.Table{Name: "Buyers"}))

	book, err := excelize.OpenReader(&out)
	require.NoError(t, err)
	require.Equal(t, []string{"Lots", "Buyers"}, book.GetSheetList())
	rows, err := book.GetRows("Lots")
	require.NoError(t, err)
	require.Equal(t, []string{"=1+1", "007", "125.5"}, rows[1])
	formula, err := book.GetCellFormula("Lots", "A2")
	require.NoError(t, err)
	require.Empty(t, formula)
}
