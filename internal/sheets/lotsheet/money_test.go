package lotsheet_test

import (
	"testing"

	"github.com/bojanz/currency"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"outcry/internal/sheets/lotsheet"
)

func TestMoney(t *testing.T) {
	for _, c := range []struct {
		cell, neighbour, currency, locale string
		want                              int64
		fault                             string
	}{
		{cell: "125.5", currency: "EUR", want: 12550},
		{cell: ".5", currency: "EUR", want: 50},
		{cell: "1 200,50 €", currency: "EUR", want: 120050},
		{cell: "120,-", currency: "EUR", want: 12000},
		{cell: "CHF 1’200.50", currency: "CHF", want: 120050},
		{cell: "$1,000,000", currency: "CAD", want: 100000000},
		{cell: "₹1,00,000", currency: "INR", want: 10000000},
		{cell: "¥1,000", currency: "JPY", want: 1000},
		{cell: "12.5000", currency: "USD", want: 1250},
		{cell: "1,000", currency: "USD", fault: "could be 1 or 1000"},
		{cell: "1,000", currency: "USD", locale: "en", want: 100000},
		{cell: "1,000", currency: "USD", locale: "de", want: 100},
		{cell: "$1,000", currency: "USD", want: 100000},
		{cell: "1,000", neighbour: "$2,000", currency: "USD", want: 100000},
		{cell: "£1,250", currency: "GBP", want: 125000},
		{cell: "1.000 €", currency: "EUR", want: 100000},
		{cell: "$1.000", currency: "USD", fault: "ambiguous"},
		{cell: "€1,000", neighbour: "2,50", currency: "EUR", fault: "ambiguous"},
		{cell: "KWD 1,000", currency: "KWD", fault: "ambiguous"},
		{cell: "1 euro", currency: "EUR", want: 100},
		{cell: "$ -", currency: "USD"},
		{cell: "NR", currency: "USD"},
		{cell: "#N/A", currency: "USD", fault: "not an amount"},
		{cell: "1.000", currency: "EUR", locale: "pt_BR", want: 100000},
		{cell: "1,000", neighbour: "2.50", currency: "USD", want: 100000},
		{cell: "1.200", neighbour: "2.50", currency: "USD", fault: "ambiguous"},
		{cell: "1.200", neighbour: "2.50", currency: "KWD", want: 1200},
		{cell: "1.200", currency: "KWD", fault: "ambiguous"},
		{cell: "10.005", currency: "EUR", fault: "a fraction of the smallest unit"},
		{cell: "10.005", currency: "EUR", locale: "en", fault: "never rounded"},
		{cell: "10.5", currency: "JPY", fault: "never rounded"},
		{cell: "12.50", currency: "EUR", locale: "de", fault: "does not fit the chosen locale"},
		{cell: "$5", currency: "EUR", fault: "not an amount in EUR"},
		{cell: "5k", currency: "EUR", fault: "not an amount in EUR"},
		{cell: "-5", currency: "EUR", fault: "negative"},
		{cell: "100-200", currency: "EUR", fault: "not an amount"},
		{cell: "10 20", currency: "EUR", fault: "not an amount"},
		{cell: "1.2E+11", currency: "EUR", fault: "scientific notation"},
		{cell: "￥６００", currency: "JPY", want: 600},
		{cell: "99999999999999999999", currency: "EUR", fault: "too large"},
	} {
		t.Run(c.cell, func(t *testing.T) {
			file := "Lot;Start;Reserve\n1;" + c.cell + ";" + c.neighbour
			sheet, err := lotsheet.Read([]byte(file), lotsheet.Options{Currency: c.currency, Locale: c.locale})
			require.NoError(t, err)
			if c.fault != "" {
				require.ErrorContains(t, sheet.Faults, c.fault)
				return
			}
			require.Empty(t, sheet.Faults)
			require.EqualValues(t, c.want, sheet.Rows[0].StartingPrice)
		})
	}
}

func TestAmountsReadBackAsTheirLocaleWritesThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		minor := rapid.Int64Range(0, 1e15).Draw(t, "minor")
		opts := lotsheet.Options{
			Currency: rapid.SampledFrom([]string{"EUR", "USD", "JPY", "KWD", "CHF"}).Draw(t, "currency"),
			Locale:   rapid.SampledFrom([]string{"en", "en-IN", "de", "de-CH", "fr", "nl", "sv"}).Draw(t, "locale"),
		}
		amount, err := currency.NewAmountFromInt64(minor, opts.Currency)
		require.NoError(t, err)
		cell := currency.NewFormatter(currency.NewLocale(opts.Locale)).Format(amount)
		sheet, err := lotsheet.Read([]byte("Lot;Start\n1;"+cell), opts)
		require.NoError(t, err)
		require.Empty(t, sheet.Faults)
		require.EqualValues(t, minor, sheet.Rows[0].StartingPrice)
	})
}
