package pgtest

import (
	"bytes"
	"encoding/hex"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/store/localpg"
)

// DumpHolds reports whether pg_dump's output for a database has any of some texts, as text or within a bytea.
func DumpHolds(t testing.TB, url string, texts ...string) bool {
	t.Helper()
	var version int
	const major = `SELECT current_setting('server_version_num')::integer / 10000`
	require.NoError(t, Connect(t, url).QueryRow(t.Context(), major).Scan(&version))
	program, err := localpg.Tool("", "pg_dump", version)
	require.NoError(t, err)
	dump, err := exec.CommandContext(t.Context(), program, "--dbname", url).Output()
	require.NoError(t, err)
	return slices.ContainsFunc(texts, func(text string) bool {
		return bytes.Contains(dump, []byte(text)) || bytes.Contains(dump, hex.AppendEncode(nil, []byte(text)))
	})
}
