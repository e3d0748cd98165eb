package sales_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestASaleFollowsItsLots(t *testing.T) {
	t.Parallel()
	for _, size := range []int{5, 1001} { // the larger is read from the projections
		t.Run(fmt.Sprint(size, " lots"), func(t *testing.T) {
			t.Parallel()
			s := outcrytest.Start(t)
			sale, sheet := apitest.DraftSale(s, nil), "Lot,Title,Starting Price,Buy Now\n"
			for n := range size {
				sheet += fmt.Sprintf("%d,Clock,10,50\n", n+1)
			}
			sale.Upload("", sheet).Expect(200)
			ids, planned := sale.IDs(), s.Get(sale.Path).Time("first_close_at")
			lot := func(number string) string { return "/v1/auctions/" + ids[number] }
			requireShown := func(after time.Duration) {
				t.Helper()
				s.CatchUp()
				shown := s.Get(sale.Path)
				require.Equal(t, size-1, shown.Int("lot_count"))
				require.Equal(t, planned.Add(after), shown.Time("first_close_at"))
				require.True(t, planned.Add(after).Equal(shown.Time("first_close_local")))
				require.Equal(t, shown.Object(""), s.Get("/v1/sales").Object("items.0"))
			}

			s.Post(lot("1")+"/withdraw", nil).Expect(200)
			requireShown(0)
			require.Equal(t, size-1, s.Post(sale.Path+"/publish", nil).Expect(200).Int("lot_count"))
			require.Equal(t, size-1, s.Get(sale.Path+"/results?by=consignor").Int("items.0.lots"))

			s.As(auth.Host).Post(sale.Path+"/reschedule", object{"by_ms": 3_600_000}).Expect(200)
			requireShown(time.Hour)
			page := string(s.Anonymous().Get(strings.TrimPrefix(sale.Path, "/v1")).Expect(200).Body)
			moved := planned.Add(time.Hour).Format("2006-01-02T15:04")
			require.Regexp(t, fmt.Sprint(size-1, ` lots, closing from\s+<time[^>]*`, moved), page)

			s.Post(lot("2")+"/withdraw", nil).Expect(200)
			s.Bidder("ann").WithKey("k").Post(lot("3")+"/buy-now", object{"amount": 5000}).Expect(201)
			requireShown(time.Hour + 20*time.Second)
			s.As(auth.Host).Post(lot("5")+"/reschedule", object{"ends_at": planned}).Expect(200)
			requireShown(0)
			s.Advance(90 * time.Minute)
			requireShown(0)
		})
	}
}
