package audit

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
)

func TestEachMeaningNamesOnlyMembersThatKeysMaySee(t *testing.T) {
	n := narrator{now: &domain.State{Auction: domain.Auction{Terms: &domain.Terms{Currency: "USD"}}}}
	for _, kind := range domain.Events {
		require.NotContains(t, n.meaning(new(Entry), kind.New()), "{", "list that field as shown for %s", kind.Type)
	}
}
