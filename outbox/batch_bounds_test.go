package outbox_test

import (
	"context"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/logtest"
	"outcry/outbox"
)

// The limit is the process's, so this runs apart from the parallel tests.
func TestBatchesAndRecentCommitsAreBoundedByBytes(t *testing.T) {
	const limit, commits, description = 64 << 20, 150, 40_000
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	h := logtest.New(t)
	for range commits {
		h.Create(domain.Terms{Description: strings.Repeat("x", description)}, time.Hour)
		h.Commit()
	}
	first, _ := h.Log.Recent(0)
	require.Empty(t, first, "a few events are too many to keep, if they are large")
	last, _ := h.Log.Recent(h.Last - 1)
	require.Len(t, last, 1)

	var largest atomic.Int64
	h.Follow(h.Log, recorder(h, func(_ context.Context, batch outbox.Batch) error {
		largest.Store(max(largest.Load(), int64(len(batch.Commits))))
		return nil
	}))
	requireEachOnceInOrder(t, h)
	require.Less(t, largest.Load()*description, int64(limit/16))
}
