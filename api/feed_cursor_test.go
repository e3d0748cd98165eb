package api

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/store/eventlog"
)

func FuzzFeedCursor(f *testing.F) {
	f.Add(feedCursor{eventlog.Position{Commit: 812, Place: 3}, [4]byte{1, 2, 3, 4}}.String())
	f.Add("")
	f.Add("812-3")
	f.Fuzz(func(t *testing.T, text string) {
		cursor, err := parseFeedCursor(text)
		if err != nil {
			require.Equal(t, "VALIDATION", problemFor(err).Code)
			return
		}
		require.GreaterOrEqual(t, min(cursor.Commit, cursor.Place), int64(0))
		again, err := parseFeedCursor(cursor.String())
		require.NoError(t, err)
		require.Equal(t, cursor, again)
	})
}
