package audit

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/domain"
)

func TestEachMeaningNamesOnlyMembersThatKeysMaySee(t *testing.T) {
	n := narrator{now: &domain.State{Auction: domain.Auction{Terms: &domain.Terms{Currency: "USD"}}}}
	for _, kind := range domain.Events {
		require.NotContains(t, n.meaning(new(Entry), kind.New()), "{", "list that field as shown for %s", kind.Type)
	}
}

func TestASpanIsInPeoplesWords(t *testing.T) {
	for d, words := range map[time.Duration]string{
		0: "less than a thousandth of a second", 1623675 * time.Microsecond: "1.6 seconds",
		999 * time.Millisecond: "1 second", 59600 * time.Millisecond: "1 minute",
		71*time.Hour + 50*time.Minute + 2*time.Second: "2 days 23 hours",
	} {
		require.Equal(t, words, span(d))
	}
}
