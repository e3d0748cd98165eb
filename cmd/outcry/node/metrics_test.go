package node_test

import (
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/testing/outcrytest"
)

func doc(t *testing.T, name string) string {
	text, err := os.ReadFile("../../../docs/" + name)
	require.NoError(t, err)
	return string(text)
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(config *node.Config) { config.MetricsListen = "127.0.0.1:0" })
	id := s.Auction()
	s.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 1000}).Expect(http.StatusCreated)
	s.Bidder("bob").Bid(id, outcrytest.JSON{"amount": 1000}).Expect(http.StatusConflict)
	s.CatchUp()
	private := outcrytest.NewClient(t, s.MetricsURL, "")
	scrape := string(private.Get("/metrics").Expect(http.StatusOK).Body)

	t.Run("count what happened, under labels that name no auction", func(t *testing.T) {
		for _, line := range []string{
			`outcry_bid_decisions_total{code="ACCEPTED"} 1`, `outcry_bid_decisions_total{code="BID_TOO_LOW"} 1`,
			`outcry_ready 1`, `outcry_database_up 1`, `outcry_partitions_unowned 0`, `outcry_overdue_seconds 0`,
		} {
			require.Contains(t, scrape, "\n"+line+"\n")
		}
		require.NotContains(t, scrape, id)
	})
	t.Run("are not public, nor are profiles", func(t *testing.T) {
		for _, path := range []string{"/metrics", "/debug/pprof/heap"} {
			private.Get(path).Expect(http.StatusOK)
			s.For(t).Get(path).Expect(http.StatusNotFound)
		}
	})
	t.Run("include all that the alerts and the runbook name", func(t *testing.T) {
		pages := doc(t, "deploy/alerts.yaml") + doc(t, "runbook.md")
		for _, name := range regexp.MustCompile(`outcry_\w+`).FindAllString(pages, -1) {
			require.Regexp(t, `(?m)^(# TYPE )?`+name+`\b`, scrape)
		}
	})
	t.Run("are all documented", func(t *testing.T) {
		page := doc(t, "monitoring.md")
		for _, match := range regexp.MustCompile(`# TYPE (outcry_\w+)`).FindAllStringSubmatch(scrape, -1) {
			require.True(t, regexp.MustCompile("`"+match[1]+"[`{]").MatchString(page), "docs/monitoring.md lacks %s",
				match[1])
		}
	})
}

func TestEveryAlertHasARunbookEntry(t *testing.T) {
	names := func(pattern, text string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
		return found
	}
	alerts := names(`alert: (\w+)`, doc(t, "deploy/alerts.yaml"))
	require.NotEmpty(t, alerts)
	require.Equal(t, alerts, names(`(?m)^## (Outcry\w+)`, doc(t, "runbook.md")))
}
