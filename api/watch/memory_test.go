//go:build !race

package watch_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// It is not parallel, so that the process holds nothing else. The race detector would deepen every stack.
func TestAWatcherCostsUnder20KBAndNoEncoding(t *testing.T) {
	const watchers, allowed = 400, 20_000
	s := outcrytest.Start(t)
	inUse := func() int64 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.GC() // Pools take two.
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc + memory.StackInuse)
	}
	for _, headers := range []string{socketHeaders, eventHeaders} {
		id, token := s.Auction(), "?token="+s.Bidder("ann").Credential
		last := s.Anonymous().Watch(path(id) + token)
		before, counted := inUse(), s.Hub.Stats()
		for range watchers {
			dial(t, s, path(id), headers)
		}
		s.Anonymous().Watch(path(id)).Next("snapshot")
		last.UntilSequence(bid(s, id, "ann", "amount", 1000))
		each := (inUse() - before) / watchers
		t.Logf("%d bytes for each watcher, the client's included", each)
		require.Less(t, each, int64(allowed))
		require.EqualValues(t, 1, s.Hub.Stats().Encodings-counted.Encodings)
		require.Greater(t, s.Hub.Stats().Pushes-counted.Pushes, int64(watchers/2))
	}
}
