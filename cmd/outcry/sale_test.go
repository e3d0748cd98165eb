package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"outcry/internal/testing/outcrytest"
)

// terminal runs the real binary as a client of one server.
type terminal struct {
	t   *testing.T
	url string
}

// exits returns the output with each run of spaces made one.
func (c terminal) exits(code int, line string, more ...string) string {
	c.t.Helper()
	output, got := outcrytest.Run(c.t, append(append(strings.Fields(line), more...), "--url", c.url)...)
	require.Equal(c.t, code, got, "outcry %s printed:\n%s", line, output)
	return strings.Join(strings.Fields(output), " ")
}

func (c terminal) prints(want, line string, more ...string) {
	c.t.Helper()
	require.Contains(c.t, c.exits(0, line, more...), want)
}

func (c terminal) id(line string, more ...string) string {
	c.t.Helper()
	var reply struct {
		ID    string `json:"id"`
		Items []struct {
			ID string `json:"id"`
		} `json:"items"`
	}
	require.NoError(c.t, json.Unmarshal([]byte(c.exits(0, line, append(more, "--json")...)), &reply))
	if len(reply.Items) > 0 {
		return reply.Items[0].ID
	}
	return reply.ID
}

func TestASaleFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	c := terminal{t, s.URL}
	sheets, err := filepath.Abs("../../internal/sheets/lotsheet/testdata")
	require.NoError(t, err)

	sale := c.id("sale create --title Spring --seller house --currency EUR --time-zone Europe/Berlin "+
		"--premium 25,1000:20 --first-close", s.In(time.Hour))
	c.prints("stagger 10s", "sale amend "+sale+" --stagger 10s --require-approval")
	require.Contains(t, c.exits(1, "sale import "+sale, sheets+"/four-errors.csv"), "line 3, Title: title is required")
	c.prints("add lot 2 starting_price - -> 125.50", "sale import --dry-run "+sale, sheets+"/clean.csv")
	c.prints("5 added, 0 changed", "sale import "+sale, sheets+"/invaluable.csv")
	vase := c.id("sale add-lot " + sale + " --lot-number 3 --title Vase --starting-price 5 " +
		"--buy-now 20.50 --extra shelf=B4")
	c.prints("status draft lots 6", "sale publish --dry-run "+sale)
	c.prints("status published", "sale publish "+sale)
	c.prints("2 live 125.50", "sale lots "+sale)
	clock := c.id("sale lots " + sale)

	require.Contains(t, c.exits(1, "auction buy-now "+vase+" ann 20.50"),
		"not approved for this sale (BIDDER_NOT_APPROVED)")
	c.prints("ann 2000.00", "sale approve "+sale+" ann --limit 2,000")
	c.prints("ann 2000.00", "sale approvals "+sale)
	c.prints("price 20.50", "auction buy-now "+vase+" ann 20.50")
	c.prints("price 1500.00", "auction absentee-bid "+clock+" ann --amount 1500 --actor desk-2")
	c.prints("no approval", "sale revoke "+sale+" ann")
	for _, action := range []string{"pause --reason storm", "resume", "reschedule --by 15m"} {
		c.prints("lots changed 5", "sale "+action+" "+sale)
	}
	c.prints("lots changed 2", "sale lower-reserves --percent 10 "+sale)
	s.Advance(2 * time.Hour)

	c.prints(sale+" published 6", "sale list")
	c.prints("lots changed 2", "sale pay "+sale+" ann")
	c.prints("ann 2 1520.50 355.13 0.00 1875.63 0.00 0.00 EUR", "sale results --by buyer "+sale)
	c.prints("3 paid ann 20.50 5.13 25.63 EUR Vase", "sale results "+sale)
	c.prints("total 1520.50 355.13 1875.63", "sale results "+sale)
	c.prints("3 paid 1 20.50 5.13 0.00 25.63 0.00 0.00 Vase", "sale invoice "+sale+" ann")
	c.prints("ann 2 1520.50 355.13 0.00 1875.63 1875.63 0.00 0.00 EUR", "sale invoice "+sale)
	c.prints("payout 1520.50", "sale payout "+sale+" house")
	s.CatchUp()
	c.prints("hammer 1520.50", "analytics results --sale "+sale)
	c.prints("key currency offered sold sell_through hammer premium commission as_of",
		"analytics results --seller nobody")
	c.prints(`"freshness": {`, "analytics results --by sale --json")
	c.prints("start accepted refused", "analytics bids --interval minute --sale "+sale)
	c.prints("BIDDER_NOT_APPROVED 1", "analytics refusals")
	c.prints("1500.00 EUR", "analytics price-curve "+clock)
	c.prints(vase+" 3 settled", "auction list --status settled")
	file := filepath.Join(t.TempDir(), "results.xlsx")
	c.exits(0, "sale results "+sale+" --output", file)
	saved, err := os.Open(file)
	require.NoError(t, err)
	defer saved.Close()
	book, err := excelize.OpenReader(saved)
	require.NoError(t, err)
	require.Equal(t, []string{"Lots", "Buyers", "Consignors"}, book.GetSheetList())
}

func TestAnAuctionFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	c := terminal{t, s.URL}

	id := c.id(`auction create --title Clock --seller house --starting-price 10 --reserve 50 --ends-in 1h`,
		"--rules", `{"max_extensions":3}`)
	require.Contains(t, c.exits(1, "auction lower-reserve "+id+" 20.005"), "never rounded")
	c.prints("reserve 20.00", "auction lower-reserve "+id+" 20")
	c.prints("title Watch", "auction amend "+id+" --title Watch --reserve 0")
	require.Contains(t, c.exits(1, "auction amend "+id, "--rules", `{"max_extension":3}`), "max_extension")
	c.prints("status paused", "auction pause "+id)
	c.prints("status live", "auction resume "+id)
	c.exits(0, "auction reschedule --by=-10m "+id)
	c.prints("leading true", "auction absentee-bid "+id+" bob --max 20")
	c.prints("price 21.00", "auction absentee-bid "+id+" ann --max 30")
	s.Advance(5 * 24 * time.Hour)

	c.exits(0, "auction remove-strike "+id)
	require.Contains(t, c.exits(1, "auction offer "+id+" --amount 0"), "amount")
	c.prints("runner_up: 18.00 to bob", "auction offer "+id+" --amount 18")
	c.exits(0, "auction extend-offer "+id, s.In(30*24*time.Hour))
	c.prints("status unsold", "auction cancel-offer "+id)
	c.exits(0, "auction offer "+id+" --bidder ann")
	c.prints("paid 21.00 by ann", "auction pay "+id+" ann")
	c.prints("status settled", "auction show "+id)
	require.Contains(t, c.exits(1, "auction withdraw "+id), "AUCTION_CLOSED")
	require.Contains(t, c.exits(1, "auction pause --api-key wrong "+id), "UNAUTHENTICATED")
}

func TestSealedBidsFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	c := terminal{t, s.URL}
	id := c.id("auction create --title Tender --seller house --starting-price 600 --ends-in 1h --format sealed",
		"--rules", `{"pays": "second"}`)
	c.prints("leading sealed price sealed", "auction absentee-bid "+id+" ann --amount 900 --actor desk")
	c.prints("leading sealed price sealed", "auction absentee-bid "+id+" ben --amount 700 --actor desk")
	c.prints("price sealed bids 2 leader -", "auction show "+id)
	s.Advance(2 * time.Hour)
	c.prints("price 700.00 bids 2 leader ann", "auction show "+id)
	c.prints("format sealed, pays second", "auction show "+id)

	sale := c.id("sale create --title Land --seller house --currency EUR --time-zone UTC --format sealed",
		"--first-close", s.In(time.Hour))
	c.prints("format sealed, pays own", "sale show "+sale)
	c.prints("format timed", "sale amend "+sale+" --format timed")
	require.Contains(t, c.exits(80, "sale amend "+sale+" --format dutch"), "must be timed or sealed")
}
