//go:build slow

package node_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAlertsAreQuietUntilTheyShouldFire(t *testing.T) {
	for _, args := range [][]string{
		{"check", "rules", "../../../docs/deploy/alerts.yaml"},
		{"test", "rules", "testdata/alerts_test.yaml"},
	} {
		output, err := exec.Command("promtool", args...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
}
