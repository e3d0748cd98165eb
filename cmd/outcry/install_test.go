//go:build slow

package main_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// shell runs a script in dir, with $checkout naming this repository.
func shell(t *testing.T, dir, script string, environment ...string) string {
	t.Helper()
	checkout, err := filepath.Abs("../..")
	require.NoError(t, err)
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(append(os.Environ(), "checkout="+checkout), environment...)
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

// requireSelfContained runs an auction on a binary that has no checkout beside it.
func requireSelfContained(t *testing.T, binary string) {
	cmd := outcrytest.Command(t, "serve")
	cmd.Path = binary
	server := outcrytest.Launch(t, cmd)
	id := server.Auction(outcrytest.JSON{"preset": "fixed", "ends_at": server.In(5 * time.Second)})
	server.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 1000}).Expect(http.StatusCreated)
	server.Get("/auctions/" + id).Expect(http.StatusOK)
	outcrytest.Eventually(t, "ann has won", func() bool {
		return server.Get("/v1/auctions/"+id).Value("outcome.winner_id") == "ann"
	})
	require.Zero(t, server.Interrupt())
}

func TestAReleaseArchiveRunsAnAuction(t *testing.T) {
	dir := t.TempDir()
	output := shell(t, dir, `
		make -s -C "$checkout" dist DIST="$PWD/dist" VERSION=v0.0.1 PLATFORMS=`+runtime.GOOS+"/"+runtime.GOARCH+`
		(cd dist && shasum -a 256 -c SHA256SUMS)
		tar -xzf dist/outcry_v0.0.1_*.tar.gz --strip-components 1
		echo "version $(./outcry --version)"`)
	require.Contains(t, output, "version v0.0.1\n")
	requireSelfContained(t, filepath.Join(dir, "outcry"))
}

func TestGoInstallFromACloneRunsAnAuction(t *testing.T) {
	dir := t.TempDir()
	// Built as the release is, whose compiled packages it then reuses.
	shell(t, dir, `git clone -q "file://$checkout" clone && (cd clone && go install ./cmd/outcry) && rm -rf clone`,
		"GOBIN="+dir, "CGO_ENABLED=0", "GOFLAGS=-trimpath")
	requireSelfContained(t, filepath.Join(dir, "outcry"))
}

func TestAGeneratedTypeScriptClientRunsAnAuction(t *testing.T) {
	t.Parallel()
	server := outcrytest.Serve(t, "--test")
	output := shell(t, t.TempDir(),
		`cp -R "$checkout"/docs/typescript/. . && npm ci --no-audit && npm run generate && npm start`,
		"OUTCRY_URL="+server.URL, "OUTCRY_API_KEY="+outcrytest.AdminKey)
	require.Contains(t, output, "settled: ann paid 3100")
}

func TestTheWelcomesCurlLineWorks(t *testing.T) {
	t.Parallel()
	server, _ := firstStart(t)
	line := regexp.MustCompile(`curl .*`).FindString(server.Output())
	require.Contains(t, shell(t, t.TempDir(), line), `"status":"live"`)
}
