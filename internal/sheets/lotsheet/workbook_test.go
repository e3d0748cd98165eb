package lotsheet_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"outcry/internal/sheets/lotsheet"
)

func format(t *testing.T, book *excelize.File, cell string, style excelize.Style) {
	id, err := book.NewStyle(&style)
	require.NoError(t, err)
	require.NoError(t, book.SetCellStyle("Sheet1", cell, cell, id))
}

func TestAMergedCellHoldsForAllThatItCovers(t *testing.T) {
	sheet := read(t, workbook(t, func(book *excelize.File) {
		for _, m := range [][2]string{
			{"A1", "E1"}, {"A2", "A3"}, {"B2", "B3"}, {"C2", "D2"}, {"E2", "E3"},
			{"A4", "E4"}, {"E5", "E7"}, {"C8", "D8"},
		} {
			require.NoError(t, book.MergeCell("Sheet1", m[0], m[1]))
		}
	},
		[]any{"Spring sale"}, []any{"Lot", "Title", "Estimate", nil, "Reserve"}, []any{nil, nil, "Low", "High"},
		[]any{"Furniture"}, []any{1, "A", 10, 20, 50}, []any{2, "B"}, []any{3, "C"}, []any{4, "D", 30},
	))
	var got [][3]int64
	for _, row := range sheet.Rows {
		got = append(got, [3]int64{int64(row.LowEstimate), int64(row.HighEstimate), int64(row.ReservePrice)})
	}
	require.Equal(t, [][3]int64{{1000, 2000, 5000}, {0, 0, 5000}, {0, 0, 5000}, {3000, 3000, 0}}, got)
}

func TestADateOrAPercentageIsNoPrice(t *testing.T) {
	sheet, err := lotsheet.Read(workbook(t, func(book *excelize.File) {
		format(t, book, "B3", excelize.Style{NumFmt: 9})
		format(t, book, "B4", excelize.Style{CustomNumFmt: new("dd.mm.yyyy")})
		format(t, book, "B6", excelize.Style{CustomNumFmt: new(`[Red]#,##0.00 "DM"`)})
		format(t, book, "C6", excelize.Style{NumFmt: 9})
	},
		[]any{"Lot", "Start", "Premium"}, []any{1, time.Date(2027, 1, 13, 0, 0, 0, 0, time.UTC)}, []any{2, 0.5},
		[]any{3, 46400}, []any{4, true}, []any{5, 46400, 0.175},
	), euros)
	require.NoError(t, err)
	require.Len(t, sheet.Faults, 4)
	for i, want := range []string{"B2 holds a date", "B3 holds a percentage", "B4 holds a date", "B5 holds a truth"} {
		require.Contains(t, sheet.Faults[i].Message, want)
	}
	require.EqualValues(t, 4640000, sheet.Rows[4].StartingPrice)
	require.EqualValues(t, 1750, sheet.Rows[4].Premium[0].BasisPoints)
}

func TestALongNumberKeepsItsDigits(t *testing.T) {
	sheet := read(t, workbook(t, func(book *excelize.File) {
		format(t, book, "A2", excelize.Style{NumFmt: 2})
		format(t, book, "B2", excelize.Style{Font: &excelize.Font{Bold: true}})
		format(t, book, "C2", excelize.Style{NumFmt: 11})
	}, []any{"Lot", "SKU", "ISBN"}, []any{1, 9780201379624, 9780201379624}))
	row := sheet.Rows[0]
	require.Equal(t, []string{"1", "9780201379624", "9780201379624"},
		[]string{row.LotNumber, row.ExternalID, row.Extra["ISBN"]})
}

func TestATemplatesOtherWorksheetsAreNoLots(t *testing.T) {
	sheet := read(t, workbook(t, func(book *excelize.File) {
		_, err := book.NewSheet("Items")
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow("Items", "A1", &[]any{"Item Name", "Opening Bid"}))
		require.NoError(t, book.SetSheetRow("Items", "A2", &[]any{"Spa day", 50}))
	}, []any{"Name", "Description"}, []any{"Lot Number", "Leave it empty"}))
	require.Equal(t, "Spa day", sheet.Rows[0].Title)
}

func TestACellFormattedAsAnotherCurrencyIsRefused(t *testing.T) {
	for code, foreign := range map[string]bool{
		`#,##0.00 [$€-407]`: true, `"£"#,##0`: true, `[$CHF] #,##0`: true, `[$£-809]#,##0.00`: true, `#,##0 "kr"`: true,
		`_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-`: true,
		`"$"#,##0.00`: false, `[$$-409]#,##0`: false, `#,##0 [$USD]`: false, `#,##0.00`: false,
	} {
		sheet, err := lotsheet.Read(workbook(t, func(book *excelize.File) {
			format(t, book, "B2", excelize.Style{CustomNumFmt: &code})
		}, []any{"Lot", "Start"}, []any{1, 60}), lotsheet.Options{Currency: "USD"})
		require.NoError(t, err)
		if foreign {
			require.ErrorContains(t, sheet.Faults, "cell B2 is formatted as", code)
		} else {
			require.Empty(t, sheet.Faults, code)
		}
	}
}

func TestAHeadingOverSeveralAmountsSpeaksForThemAll(t *testing.T) {
	sheet := read(t, workbook(t, func(book *excelize.File) { require.NoError(t, book.MergeCell("Sheet1", "C1", "D1")) },
		[]any{nil, nil, "Per lot"}, []any{"Lot", "Qty", "Start", "Reserve"}, []any{1, 6, 60, 300}))
	row, faults := sheet.Complete(sheet.Rows[0], nil)
	require.Empty(t, faults)
	require.EqualValues(t, 1000, row.StartingPrice)
	require.EqualValues(t, 5000, row.ReservePrice)
}

func TestASectionsTitleIsNeverLostInSilence(t *testing.T) {
	under := func(title string) []byte {
		return workbook(t, func(book *excelize.File) { require.NoError(t, book.MergeCell("Sheet1", "A2", "C2")) },
			[]any{"Lot", "Title", "Start"}, []any{title}, []any{1, "Chair", 60})
	}
	require.Equal(t, []string{"Section titles were passed over: line 2."}, read(t, under("Furniture")).Notes)
	_, err := lotsheet.Read(under("Consignor: V1"), euros)
	require.ErrorContains(t, err, "seems to name a seller")
}
