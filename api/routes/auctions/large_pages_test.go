package auctions_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestAPageOfLargeItemsEndsEarlyAndLeadsToTheRest(t *testing.T) {
	t.Parallel()
	const lots, description = 420, 50_000
	s := outcrytest.Start(t)
	sale := apitest.DraftSale(s, nil)
	var sheet strings.Builder
	sheet.WriteString("lot,title,starting price,description\n")
	for lot := range lots {
		fmt.Fprintf(&sheet, "%d,Clock,10,%s\n", lot+1, strings.Repeat("x", description))
	}
	preview := sale.Upload("?dry_run=true", sheet.String()).Expect(200)
	require.Equal(t, lots, preview.Int("added"))
	require.True(t, preview.Bool("abridged"))
	require.Less(t, len(preview.Body), 9<<20)
	sale.Upload("", sheet.String()).Expect(200)
	s.CatchUp()

	for _, list := range []string{"/v1/auctions", sale.Path + "/lots", "/v1/feed"} {
		first := s.Get(list + "?limit=1000").Expect(200)
		require.Less(t, len(first.Body), 17<<20, list)
		rest := s.Get(list + "?limit=1000&cursor=" + first.String("next_cursor")).Expect(200)
		descriptions := strings.Count(string(first.Body)+string(rest.Body), strings.Repeat("x", description))
		require.Equal(t, lots, descriptions, list)
	}
}
