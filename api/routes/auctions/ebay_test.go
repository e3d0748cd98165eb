package auctions_test

import (
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// ebayHistories holds real auctions from Jank and Shmueli's Modeling Online Auctions. Their licence is unsettled, so
// they are kept beside the repository.
const ebayHistories = "../../../../shared/ebay/"

func readEbay(t *testing.T, name string) (rows []map[string]string) {
	file, err := os.Open(ebayHistories + name)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("the real bid histories are not at %s", ebayHistories)
	}
	require.NoError(t, err)
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// eBay records a winner's maximum as the closing price, so charging the top bid would match too. Lifting the winner's
// maximum shows that the price comes from the runner-up.
func TestRealEbayAuctionsCloseAtTheirRealPrices(t *testing.T) {
	t.Parallel()
	auctions, bids := readEbay(t, "auctions.csv"), readEbay(t, "bids.csv")
	require.Len(t, auctions, 314)
	var increments []outcrytest.JSON
	for _, band := range [][2]int{
		{0, 5}, {100, 25}, {500, 50}, {2500, 100}, {10_000, 250}, {25_000, 500}, {50_000, 1000}, {100_000, 2500},
		{250_000, 5000}, {500_000, 10_000},
	} {
		increments = append(increments, outcrytest.JSON{"from": band[0], "step": band[1]})
	}

	for _, replay := range []struct {
		column      string
		lift, match int
	}{{"explained", 0, 299}, {"explained_when_lifted", 1_000_000, 246}} {
		t.Run(replay.column, func(t *testing.T) {
			t.Parallel()
			s := outcrytest.Start(t)
			number := func(text string) int {
				n, err := strconv.Atoi(text)
				require.NoError(t, err)
				return n
			}
			ids := map[string]string{}
			for _, auction := range auctions {
				ids[auction["auction"]] = s.Auction(outcrytest.JSON{
					"title": auction["item"], "starting_price": number(auction["starting_price"]),
					"ends_at": s.In(time.Duration(number(auction["days"])) * 24 * time.Hour),
					"preset":  "proxy", "rules": outcrytest.JSON{"increments": increments},
				})
			}
			winners := map[string]string{}
			for _, bid := range bids {
				maximum := number(bid["max_amount"]) + replay.lift*number(bid["winning"])
				status := s.Bid(ids[bid["auction"]], outcrytest.JSON{
					"bidder_id": bid["bidder"], "max_amount": maximum,
				}).Status
				require.Contains(t, []int{201, 409}, status)
				if bid["winning"] == "1" {
					winners[bid["auction"]] = bid["bidder"]
				}
			}
			s.Advance(11 * 24 * time.Hour)

			matched := 0
			for _, auction := range auctions {
				if auction[replay.column] == "1" {
					closed := s.Get("/v1/auctions/" + ids[auction["auction"]]).Expect(200)
					require.Equal(t, number(auction["closing_price"]), closed.Int("outcome.price"), "auction %s",
						auction["auction"])
					require.Equal(t, winners[auction["auction"]], closed.String("outcome.winner_id"), "auction %s",
						auction["auction"])
					matched++
				}
			}
			require.Equal(t, replay.match, matched)
		})
	}
}
