package web

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
)

func TestATypedAmountMeansWhatItsWriterMeant(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		text, code, locale string
		want               domain.Money // 0 for a refusal
	}{
		{"12,50", "USD", "en", 1250}, {"12.50", "USD", "de", 1250}, {" $12.5 ", "USD", "en", 1250},
		{"1.200,00", "USD", "en", 120_000}, {"1,200.00", "EUR", "de", 120_000}, {"1 200", "EUR", "de", 120_000},
		{"1,200", "USD", "en", 120_000}, {"1.200", "USD", "en", 120}, {"1.200", "EUR", "de", 120_000},
		{"1.500", "KWD", "en", 1500}, {"1,500", "KWD", "de", 1500}, {"１２００", "JPY", "en", 1200},
		{"12.505", "USD", "en", 0}, {"12,505", "EUR", "de", 0}, {"12.5", "JPY", "en", 0},
		{"2k", "USD", "en", 0}, {"1e3", "USD", "en", 0}, {"-5", "USD", "en", 0}, {"€5", "USD", "en", 0},
		{"", "USD", "en", 0}, {"5", "???", "en", 0},
	} {
		got, err := parseTyped(c.text, c.code, c.locale)
		require.Equal(t, c.want, got, c)
		require.Equal(t, c.want == 0, err != nil, c)
	}
}
