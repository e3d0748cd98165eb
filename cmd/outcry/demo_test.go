package main_test

import (
	"fmt"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

func TestDemoPrintsWorkingLinksAndLeavesRealDataAlone(t *testing.T) {
	t.Parallel()
	realDatabase, dataDir, port := pgtest.URL(t), t.TempDir(), pgtest.FreePort(t)
	cmd := outcrytest.Command(t, "demo", "--port", fmt.Sprint(port))
	cmd.Env = append(cmd.Env, "OUTCRY_DATABASE_URL="+realDatabase, "OUTCRY_DATA_DIR="+dataDir)
	p := outcrytest.LaunchAt(t, cmd, fmt.Sprint("http://127.0.0.1:", port))

	links := regexp.MustCompile(`(?s)(/auctions/\S+)\?token=(\S+).*/console#key=(\S+)`)
	outcrytest.Eventually(t, "the links are printed", func() bool { return links.MatchString(p.Output()) })
	printed := links.FindStringSubmatch(p.Output())
	require.Equal(t, "none", p.WithCredential(printed[2]).Get("/v1"+printed[1]).Expect(200).String("you.standing"))
	p.WithCredential(printed[3]).Get("/v1/nodes").Expect(200)
	p.Get("/v1/nodes").Expect(401) // OUTCRY_API_KEY is not the demo's.
	require.Zero(t, p.Interrupt())

	var events int
	require.NoError(t, pgtest.Connect(t, realDatabase).
		QueryRow(t.Context(), `SELECT count(*) FROM events`).Scan(&events))
	require.Zero(t, events)
	untouched, err := os.ReadDir(dataDir)
	require.NoError(t, err)
	require.Empty(t, untouched)
}
