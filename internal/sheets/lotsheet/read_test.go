package lotsheet_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"outcry/internal/sheets/lotsheet"
	"outcry/internal/view"
)

var euros = lotsheet.Options{Currency: "EUR"}

func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return data
}

func read(t *testing.T, data []byte) *lotsheet.Sheet {
	t.Helper()
	sheet, err := lotsheet.Read(data, euros)
	require.NoError(t, err)
	require.Empty(t, sheet.Faults)
	return sheet
}

func requireCatalogue(t *testing.T, data []byte) {
	t.Helper()
	var lots []map[string]any
	for _, r := range read(t, data).Rows {
		lots = append(lots, map[string]any{
			"lot_number": r.LotNumber, "title": r.Title, "description": r.Description,
			"low_estimate": view.OrNull(r.LowEstimate), "high_estimate": view.OrNull(r.HighEstimate),
			"starting_price": view.OrNull(r.StartingPrice), "reserve_price": view.OrNull(r.ReservePrice),
		})
	}
	got, err := json.Marshal(lots)
	require.NoError(t, err)
	require.JSONEq(t, string(fixture(t, "expected.json")), string(got))
}

func workbook(t testing.TB, edit func(*excelize.File), rows ...[]any) []byte {
	book := excelize.NewFile()
	for i, row := range rows {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	if edit != nil {
		edit(book)
	}
	out, err := book.WriteToBuffer()
	require.NoError(t, err)
	return out.Bytes()
}

func TestEveryWayOfSavingGivesTheSameCatalogue(t *testing.T) {
	for _, name := range []string{
		"clean.csv", "excel-unicode.txt", "invaluable.csv", "liveauctioneers-windows.csv",
		"semicolons-decimal-commas.csv", "title-row-and-gaps.csv",
	} {
		t.Run(name, func(t *testing.T) { requireCatalogue(t, fixture(t, name)) })
	}
	clean := string(fixture(t, "clean.csv"))
	header, _, _ := strings.Cut(clean, "\n")
	for name, text := range map[string]string{
		"old Mac line ends": strings.ReplaceAll(clean, "\n", "\r"),
		"row of sums":       clean + "Total,,,16550,24350,10775.50,15000\n",
		"separator hint":    "sep=,\n" + clean,
		"repeated header":   strings.Replace(clean, "12A,", header+"\n12A,", 1),
		"bare units":        strings.Replace(clean, "starting_price,reserve_price", "Start Bid €,reserve_in_eur", 1),
		"units in headings": strings.Replace(clean, "starting_price,reserve_price", "Start Price (€),Reserve (EUR)", 1),
	} {
		t.Run(name, func(t *testing.T) { requireCatalogue(t, []byte(text)) })
	}
}

func TestWorkbookMoneyIsReadAsStoredNotAsShown(t *testing.T) {
	requireCatalogue(t, workbook(t, func(book *excelize.File) {
		noDecimals, err := book.NewStyle(&excelize.Style{NumFmt: 3})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", "D4", "G8", noDecimals))
		_, err = book.NewSheet("Notes")
		require.NoError(t, err)
	},
		[]any{"Spring sale"}, nil,
		[]any{"Lot", "Title", "Description", "Low Est", "High Est", "Start Price", "Reserve"},
		[]any{1, "Oak longcase clock", "Eight-day movement,\nbrass dial", 1200, 1800, 600, "1.000,00 €"},
		[]any{2, "Pair of Sèvres vases", `Marked "1771", one restored`, 250, 400, 125.5},
		[]any{12, "Müller & Söhne barometer", nil, 80, 120, 40.00000000000001},
		[]any{"12A", "Barometer stand", "Sold without lot 12", 20, 30, 10},
		[]any{13, "Diamond rivière, 14 ct", "Estimate in €; report enclosed", 15000, 22000, 10000, 14000},
	))
}

func TestEncodingIsJudgedOnTheWholeFile(t *testing.T) {
	for _, title := range []string{"Sèvres", "S\xe8vres"} {
		sheet := read(t, []byte("Lot,Title\n1,"+strings.Repeat("x", 9000)+"\n2,"+title))
		require.Equal(t, "Sèvres", sheet.Rows[1].Title)
	}
}

func TestOptionalAndExtraColumns(t *testing.T) {
	sheet := read(t, []byte(",Lot,Title,Consignor,SKU,Link group,Buy now,ImageFile.1,ImageFile.2,Shelf,Currency\n"+
		`0,7,12" plate,c-1,sku-7,pair,90,`+
		`"https://img.example/w_1,h_2/a.jpg, https://img.example/b.jpg",https://img.example/c.jpg,B4,eur`))
	require.Equal(t, []lotsheet.Row{{
		Line: 2, LotNumber: "7", Title: `12" plate`, ConsignorID: "c-1", ExternalID: "sku-7",
		LinkGroup: "pair", BuyNowPrice: 9000,
		Images: []string{"https://img.example/w_1,h_2/a.jpg", "https://img.example/b.jpg", "https://img.example/c.jpg"},
		Extra:  map[string]string{"Shelf": "B4"},
	}}, sheet.Rows)
	require.Equal(t, []lotsheet.ExtraColumn{{Heading: "Shelf", Name: "Shelf"}}, sheet.Extra)
	require.True(t, sheet.Has(lotsheet.BuyNowPrice))
	require.False(t, sheet.Has(lotsheet.ReservePrice))
}

func TestEveryRowsFaultIsReportedWithItsPlace(t *testing.T) {
	const file = "Lot,Title,Start,Currency\n1,\"Two\nlines\",ten\n,Chair,5\n2a,Rug,5,EUR,200\n2A,Lamp,5,USD\n"
	sheet, err := lotsheet.Read([]byte(file), euros)
	require.NoError(t, err)
	var places []string
	for _, f := range sheet.Faults {
		places = append(places, fmt.Sprint(f.Line, " ", f.Column))
	}
	require.Equal(t, []string{"2 Start", "4 Lot", "5 #5", "6 Currency", "6 Lot"}, places)
}

func TestUnusableFilesNameTheCause(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	huge := &zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: lotsheet.MaxUnpackedBytes + 1}
	_, err := archive.CreateRaw(huge)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	twoSheets := workbook(t, func(book *excelize.File) {
		_, err := book.NewSheet("Day 2")
		require.NoError(t, err)
		require.NoError(t, book.SetCellStr("Day 2", "A1", "Lot"))
	}, []any{"Lot"})

	for cause, file := range map[string]string{
		"empty":                     "",
		"no header row":             "Thing,Colour\nChair,red\n",
		"line 2: a cell opens":      "Lot,Title\n1,\"Chair\n2,Table\n",
		"could both be the reserve": "Lot,Reserve,Reserve Price\n",
		"amounts are in EUR":        "Lot,Reserve (USD)\n",
		`heading says "$"`:          "Lot,Reserve $\n",
		`heading says "cents"`:      "Lot,reserve_price_cents\n",
		"neither text nor":          "\x89PNG\x00\x00",
		".xls workbook":             "\xd0\xcf\x11\xe0",
		"both hold lots":            string(twoSheets),
		"unzip size exceeds":        bomb.String(),
		"more than 200 columns":     "Lot\n" + strings.Repeat("x,", 201),
		"longer than 1 MiB":         "Lot\n" + strings.Repeat(",", 2<<20),
		"more than 100000 lots":     "Lot\n" + strings.Repeat("1\n", lotsheet.MaxRows+1),
		"file is larger than 64 Mi": string(make([]byte, lotsheet.MaxBytes+1)),
	} {
		_, err := lotsheet.Read([]byte(file), euros)
		require.ErrorContains(t, err, cause)
		require.ErrorAs(t, err, new(lotsheet.Faults))
	}
}

func catalogue(lots int) []byte {
	out := []byte("Lot,Title,Description,Low Est,High Est,Start\n")
	for i := range lots {
		out = fmt.Appendf(out, "%d,Chair %d,\"Oak, carved\",100,200,\"1,050.50\"\n", i+1, i)
	}
	return out
}

func TestFiftyThousandLots(t *testing.T) {
	require.Len(t, read(t, catalogue(50_000)).Rows, 50_000)
}

func BenchmarkRead(b *testing.B) {
	data := catalogue(50_000)
	for b.Loop() {
		_, err := lotsheet.Read(data, euros)
		require.NoError(b, err)
	}
}

func FuzzRead(f *testing.F) {
	names := []string{"clean.csv", "excel-unicode.txt", "four-errors.csv", "semicolons-decimal-commas.csv"}
	for _, name := range names {
		f.Add(fixture(f, name))
	}
	for _, name := range []string{"hibid-af360.csv", "saleroom.csv", "ebay-file-exchange.csv", "proxibid.csv"} {
		f.Add(fixture(f, "vendors/"+name))
	}
	f.Add([]byte("Item,Qty,Lot Type,Estimate,Reserve Total,Step,Premium\nA,2,1,1-2,4,0:1|5:2,0:5%|9:2%"))
	f.Add(workbook(f, nil, []any{"Lot", "Start"}, []any{1, 2.5}))
	f.Fuzz(func(t *testing.T, data []byte) {
		sheet, err := lotsheet.Read(data, euros)
		if err != nil {
			require.ErrorAs(t, err, new(lotsheet.Faults))
			return
		}
		for _, row := range sheet.Rows {
			require.True(t, row.Faulty != nil || row.LotNumber != "" || !sheet.Numbered)
			require.GreaterOrEqual(t, int64(row.StartingPrice), int64(0))
			completed, _ := sheet.Complete(row, nil)
			require.Positive(t, completed.Quantity)
		}
	})
}

func TestAFormulaWithoutItsResultIsRefused(t *testing.T) {
	withFormula := func(cell string) []byte {
		setFormula := func(book *excelize.File) { require.NoError(t, book.SetCellFormula("Sheet1", cell, "D3*2")) }
		return workbook(t, setFormula,
			[]any{"Spring sale"}, []any{"Lot", "Title", "Reserve", "Start"}, []any{1, "Clock", nil, 600},
			[]any{"Total"})
	}
	_, err := lotsheet.Read(withFormula("C3"), lotsheet.Options{Currency: "EUR"})
	var faults lotsheet.Faults
	require.ErrorAs(t, err, &faults)
	require.Len(t, faults, 1)
	require.Equal(t, "Reserve", faults[0].Column)
	require.Contains(t, faults[0].Message, "cell C3 has a formula with no saved result")

	for _, outsideTheLots := range []string{"B1", "D4"} {
		require.Len(t, read(t, withFormula(outsideTheLots)).Rows, 1)
	}
}

func TestALotNumberInFullWidthDigitsIsThatNumber(t *testing.T) {
	sheet := read(t, []byte("Lot,Title\n１２Ａ,Clock\n"))
	require.Equal(t, "12A", sheet.Rows[0].LotNumber)
}
