package docs_test

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/store/localpg"
)

// Docker's default of 64 MB is too little for the private PostgreSQL's parallel queries.
func TestDockerRunGivesPostgreSQLSharedMemory(t *testing.T) {
	lines := regexp.MustCompile(`(?m)^docker run .*`).FindAllString(read(t, "install.md")+read(t, "../README.md"), -1)
	require.NotEmpty(t, lines)
	for _, line := range lines {
		require.Contains(t, line, "--shm-size")
	}
}

func TestTheImageCanBackUpEverySupportedServer(t *testing.T) {
	recipe := read(t, "../Dockerfile")
	own, err := strconv.Atoi(regexp.MustCompile(`FROM postgres:(\d+)`).FindStringSubmatch(recipe)[1])
	require.NoError(t, err)
	for version := localpg.OldestVersion; version < own; version++ {
		require.Contains(t, recipe, fmt.Sprint("postgresql-client-", version))
	}
}

func TestSystemdNeverGivesUp(t *testing.T) {
	unit := read(t, "deploy/outcry.service")
	require.Regexp(t, `(?ms)^StartLimitIntervalSec=0$.*^\[Service\]$.*^Restart=always$`, unit)
}
