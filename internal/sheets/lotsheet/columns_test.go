package lotsheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/sheets/lotsheet"
)

func readings(sheet *lotsheet.Sheet) string {
	var fields []string
	for _, c := range sheet.Columns {
		fields = append(fields, string(c.Field))
	}
	return strings.Join(fields, " ")
}

func TestHowColumnsAreRead(t *testing.T) {
	type list = []string
	for _, c := range []struct {
		file    string
		options lotsheet.Options
		want    string
		fault   string
	}{
		{file: "Lot,Item #,Title,Lead,Titel\n1,7,a,b,c", want: "lot_number extra title extra extra"},
		{file: "Item,Description\n1,Vase", want: "lot_number description"},
		{file: "Item,Start\nVase,5", want: "title starting_price"},
		{file: "Lot,Reference\n1,A 7", want: "lot_number extra"},
		{file: "Reference,Title\nA7,Vase", want: "external_id title"},
		{file: "Lot,Qty,Lot Type\n1,2,Furniture", want: "lot_number quantity extra"},
		{file: "Lot,Order\n1,Lepidoptera", want: "lot_number extra"},
		{file: "Lot,Consignor,Consignor Name\n1,c1,Ann", want: "lot_number consignor_id extra"},
		{file: "Lot,Commission Code,Floor\n1,,-", want: "lot_number extra extra"},
		{file: "Lot,Value,Exclude From Buy Now\n1,€200,Y", want: "lot_number extra extra"},
		{file: "Title,Spring\nLot,Start Date,Cat\n1,14/05/2031,Art", want: "lot_number extra extra"},
		{file: "Lot,Start day 2\n1,50", want: "lot_number undecided", fault: "looks like a starting price"},
		{file: "Lot,Consignor Name\n1,Ann", want: "lot_number undecided", fault: "looks like a seller"},
		{file: "Lot,Floor\n1,50", want: "lot_number undecided", fault: "looks like a price"},
		{file: "Lot,Alaraja\n1,50 €\n2,sovitaan", want: "lot_number undecided", fault: "looks like a price"},
		{
			file: "Lot,Rsrv,Prem,Comms,Cedente\n1,5,2%,3%,M",
			want: "lot_number reserve_price premium commission consignor_id",
		},
		{file: "Kavel,Provisie\n1,15%", want: "lot_number commission"},
		{file: "Lot,Vnd\n1,AB", want: "lot_number undecided", fault: "looks like a seller"},
		{file: "Lot,Reserve (VND)\n1,5", want: "lot_number undecided", fault: `heading says "vnd"`},
		{file: "Lot,Uds.,Pezzi\n1,2,2", want: "lot_number undecided undecided", fault: "looks like a quantity"},
		{
			file: "Lot,Frais acheteur,Buyer Fee,Diritti,Buyer %\n1,25,25,25,25",
			want: "lot_number undecided undecided undecided undecided", fault: "looks like a charge",
		},
		{
			file: "Lot,Palkkio,Raja,Hinta\n1,20%,£5,5 CHF\n2,-,,", want: "lot_number undecided undecided undecided",
			fault: "looks like money",
		},
		{file: "Lot,Fabric,Shipping Fee,Shelf\n1,100% wool,£5,TOP 2", want: "lot_number extra extra extra"},
		{
			file:  "Lot,Qty,Start Price Each,Lot Reserve\n1,6,10,300",
			want:  "lot_number quantity starting_price undecided",
			fault: "reserve_price_each or reserve_price_total",
		},
		{
			file:    "Lot,Qty,Start Each,Reserve\n1,6,10,300",
			options: lotsheet.Options{Map: list{"#4:reserve_price_total"}},
			want:    "lot_number quantity starting_price reserve_price",
		},
		{
			file: "Lot,Qty,Start Each,Reserve\n1,1,10,30\n2,6,10,",
			want: "lot_number quantity starting_price reserve_price",
		},
		{file: "All prices per lot\nLot,Qty,Start\n1,6,60", want: "lot_number quantity undecided", fault: "each unit"},
		{file: "All prices in USD\nLot,Start\n1,5", want: "lot_number starting_price", fault: "says USD"},
		{file: "Currency:,gbp\nLot,Start\n1,5", want: "lot_number starting_price", fault: "says gbp"},
		{file: "Estimates (£)\nLot,Start\n1,5", want: "lot_number starting_price", fault: "says £"},
		{
			file: "ALL PRICES IN EUR\nSterling silver sale\nSterling silver\nLot,Start\n1,5",
			want: "lot_number starting_price",
		},
		{file: "Lot,Start,Minimum Bid\n1,5,9", want: "lot_number undecided undecided", fault: "both be the starting"},
		{file: "Lot,Estimate,Low Est\n1,5,9", want: "lot_number undecided undecided", fault: "both be the low"},
		{file: "Lot,Shelf,shelf\n1,a,b", want: "lot_number extra undecided", fault: "ignore #3"},
		{file: "Action(Currency=USD),Title\nAdd,a", want: "undecided title", fault: "amounts are in EUR"},
		{file: "Lot,Start (old)\n1,5", want: "lot_number undecided", fault: `heading says "old"`},
		{
			file: "Lot,Start (old),All in floor,Agreed USD\n1,5,6,7",
			want: "lot_number starting_price reserve_price undecided", fault: `heading says "usd"`,
			options: lotsheet.Options{Map: list{"#2:start,#3:reserve,#4:buy now"}},
		},
		{file: "Erä;Nimi\n1;Vase", want: "extra extra", fault: "no header row"},
		{
			file:    "Syksy\nErä;Nimi;Alaraja, alin\n1;Vase;5",
			options: lotsheet.Options{Map: list{"erä:lot,Nimi:title", "Alaraja, alin:reserve"}},
			want:    "lot_number title reserve_price",
		},
		{
			file: "Lot,Start,Minimum Bid\n1,5,9", options: lotsheet.Options{Map: list{"Minimum Bid:reserve_price"}},
			want: "lot_number starting_price reserve_price",
		},
		{
			file: "Lot,Reserve,Floor\n1,5,9", options: lotsheet.Options{Map: list{"Floor:reserve_price"}},
			want: "lot_number undecided reserve_price", fault: "both be the reserve",
		},
		{
			file: "Lot,Floor,Limit,Price,\n1,2,3,4,5", want: "lot_number ignored ignored extra reserve_price",
			options: lotsheet.Options{Ignore: list{"Floor,limit"}, Map: list{"Price:extra", "#5:reserve"}},
		},
		{file: "Lot,Price\n1,2", options: lotsheet.Options{PublicColumns: list{"Price"}}, want: "lot_number extra"},
		{
			file: "Lot,Reserve Each\n1,2", options: lotsheet.Options{PublicColumns: list{"Reserve Each"}},
			want: "lot_number reserve_price", fault: "is read as reserve_price",
		},
		{file: "Lot\n1", options: lotsheet.Options{Ignore: list{"Flor"}}, want: "lot_number", fault: "no such column"},
		{file: "Lot\n1", options: lotsheet.Options{Map: list{"Lot:colour"}}, fault: "not Heading:field"},
		{file: "Lot\n1", options: lotsheet.Options{DefaultStart: "0"}, fault: "above 0"},
		{file: "Lot\n1", options: lotsheet.Options{ImageBaseURL: "photos/"}, fault: "http or https"},
	} {
		t.Run(c.file, func(t *testing.T) {
			c.options.Currency = "EUR"
			sheet, err := lotsheet.Read([]byte(c.file), c.options)
			require.Equal(t, c.want, readings(sheet))
			if c.fault == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, c.fault)
			}
		})
	}
}

func TestHowCellsAreRead(t *testing.T) {
	options := lotsheet.Options{Currency: "EUR", DefaultStart: "60%", ImageBaseURL: "https://img.example/s"}
	const base = "https://img.example/s/"
	for _, c := range []struct {
		headings, cells string
		field           lotsheet.Field
		want, fault     string
	}{
		{"Qty;Reserve Total", "4;100", lotsheet.ReservePrice, "25.00", ""},
		{"Qty;Reserve (per lot)", "4;100", lotsheet.ReservePrice, "25.00", ""},
		{"Qty;Buy Now (all)", "4;1000", lotsheet.BuyNowPrice, "250.00", ""},
		{"Qty;Reserve Each", "4;100", lotsheet.ReservePrice, "100.00", ""},
		{"Qty;Reserve Total", "3;100", "", "", "does not divide evenly among 3"},
		{"Qty;Lot Type;Reserve Each", "4;1;100", lotsheet.ReservePrice, "400.00", ""},
		{"Qty;Lot Type", "4;All One Money", lotsheet.Quantity, "1", ""},
		{"Qty", "1,200", lotsheet.Quantity, "1200", ""},
		{"Qty", "2.5", "", "", "whole number"},
		{"Qty", "0", "", "", "whole number"},
		{"Step", "0:5 | 100:12,50", lotsheet.Increment, "0.00:5.00 | 100.00:12.50", ""},
		{"Step", "5%", "", "", "not an amount"},
		{"Premium", "22,5", lotsheet.Premium, "22.5%", ""},
		{"Premium", "None", lotsheet.Premium, "0%", ""},
		{"Premium", "N/A", lotsheet.Premium, "", ""},
		{"Premium", "0.25", "", "", "with a percent sign"},
		{"Commission", "0:15%|1000:10%", lotsheet.Commission, "0.00:15% | 1000.00:10%", ""},
		{"Commission", "€15", "", "", "not a percentage"},
		{"Seller", "17.0", lotsheet.ConsignorID, "17", ""},
		{"Linked Group", "-", lotsheet.LinkGroup, "", ""},
		{"SKU", "9.78020138E+12", "", "", "scientific notation"},
		{"Reserve", "", lotsheet.StartingPrice, "60.00", ""},
		{"Reserve", "50", lotsheet.StartingPrice, "50.00", ""},
		{"Images", `1 a.jpg 2.JPG,C:\x\3#.png`, lotsheet.Images,
			base + "1%20a.jpg | " + base + "2.JPG | " + base + "3%23.png", ""},
		{"Extra Images;Main Image", "2.jpg;1.jpg", lotsheet.Images, base + "1.jpg | " + base + "2.jpg", ""},
		{"Desc", `"<p>A &amp; B < C</p><ul><li>one<li>two</ul><script>x()</script>"`, lotsheet.Description,
			"A & B < C\n\n- one\n- two", ""},
		{"Desc", "<div>Oak</div><table><tr><td>H</td><td>5</td></tr></table>", lotsheet.Description, "Oak\n\nH 5", ""},
		{"Desc", "Marked <AB>, R&D, a<b and c>d", lotsheet.Description, "Marked <AB>, R&D, a<b and c>d", ""},
		{"Desc", "A St. Ives stoneware bowl. Chipped.", lotsheet.Title, "A St. Ives stoneware bowl", ""},
		{"Desc", strings.Repeat("wörd ", 30), lotsheet.Title, strings.Repeat("wörd ", 19) + "wörd…", ""},
	} {
		t.Run(c.headings+" "+c.cells, func(t *testing.T) {
			file := fmt.Sprintf("Lot;Low Est Each;%s\n1;100;%s", c.headings, c.cells)
			sheet, err := lotsheet.Read([]byte(file), options)
			require.NoError(t, err)
			row, faults := sheet.Complete(sheet.Rows[0], nil)
			if faults = append(faults, sheet.Faults...); c.fault != "" {
				require.ErrorContains(t, faults, c.fault)
				return
			}
			require.Empty(t, faults)
			require.Equal(t, c.want, row.Cell(c.field, "EUR").String())
		})
	}
}

func TestOneCellMayHoldBothEstimates(t *testing.T) {
	var got []string
	file := "Lot;Estimate\n1;100-200\n2;€1,000 – €1,500\n3;80/120\n4;50 to 70\n5;300,- - 400,-\n6;90\n7;On request"
	for _, row := range read(t, []byte(file)).Rows {
		got = append(got, fmt.Sprint(int64(row.LowEstimate/100), int64(row.HighEstimate/100)))
	}
	require.Equal(t, []string{"100 200", "1000 1500", "80 120", "50 70", "300 400", "90 0", "0 0"}, got)
}

func TestAHelperColumnIsPassedOverButAShiftedRowIsNot(t *testing.T) {
	sheet := read(t, []byte(",Lot,,Start,\n0,1,x,5,ok\n1,,,,\n"))
	require.Len(t, sheet.Rows, 1)
	require.Len(t, sheet.Notes, 3)

	sheet, err := lotsheet.Read([]byte("Lot,Start,\n1,1,000,\n"), euros)
	require.NoError(t, err)
	require.ErrorContains(t, sheet.Faults, "under no heading")
}

func TestARowOfSumsIsNoLot(t *testing.T) {
	for label, lots := range map[string]int{
		"Total (2 lots)": 1, "TOTAL: 2 items": 1, "Total lots: 2": 1, "Totaal": 1,
		"Total Recall": 2, "Total (oil can)": 2,
	} {
		require.Len(t, read(t, []byte("Title,Start\nVase,10\n"+label+",10")).Rows, lots, label)
	}
}

func TestARowMayLackItsLastCellsButNotOneInItsMiddle(t *testing.T) {
	const file = "Lot,Title,Description,Start,Reserve\n1,A,Oak,10,50\n"
	require.Len(t, read(t, []byte(file+"2,1984,Elm,10\n3,C,1850,10,\n")).Rows, 3)

	sheet, err := lotsheet.Read([]byte(file+"2,B,10,50\n"), euros)
	require.NoError(t, err)
	require.ErrorContains(t, sheet.Faults, "line 3, column Description: the row has 4 cells under 5 headings")
}
