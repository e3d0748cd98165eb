package stored

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/store/eventlog"
)

func FuzzFeedCursor(f *testing.F) {
	f.Add(Cursor{eventlog.Position{Commit: 812, Place: 3}, [4]byte{1, 2, 3, 4}}.String())
	f.Add("")
	f.Add("812-3")
	f.Fuzz(func(t *testing.T, text string) {
		cursor, err := parseCursor(text)
		if err != nil {
			require.ErrorAs(t, err, new(*domain.Invalid))
			return
		}
		require.GreaterOrEqual(t, min(cursor.Commit, cursor.Place), int64(0))
		again, err := parseCursor(cursor.String())
		require.NoError(t, err)
		require.Equal(t, cursor, again)
	})
}
