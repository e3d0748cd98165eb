package lru_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/platform/lru"
)

func overBudget() *lru.Cache[string, int] {
	c := lru.New[string, int](100)
	for i, key := range []string{"a", "b", "c", "d"} {
		c.Put(key, i, 40)
	}
	return c
}

func TestOnlyTrimEvictsAndItTakesTheLeastRecentlyUsed(t *testing.T) {
	c := overBudget()
	_, found := c.Get("a")
	require.True(t, found)
	c.Trim(nil)
	require.Equal(t, []string{"d", "a"}, c.Keys())
	require.Equal(t, 80, c.Bytes())
}

func TestTrimStopsAtAValueThatIsNotReleased(t *testing.T) {
	c := overBudget()
	c.Trim(func(value int) bool { return value != 1 })
	require.Equal(t, []string{"b", "c", "d"}, c.Keys())
}

func TestTheSizeFollowsEveryChange(t *testing.T) {
	c := overBudget()
	c.Put("a", 9, 5)
	require.Equal(t, 125, c.Bytes())
	value, found := c.Remove("a")
	require.Equal(t, []any{9, true, 120, 3}, []any{value, found, c.Bytes(), c.Len()})
	_, found = c.Remove("a")
	require.False(t, found)
	c.Clear()
	require.Zero(t, c.Bytes())
}

func TestResizingKeepsAValuesPlace(t *testing.T) {
	c := overBudget()
	c.Resize("a", 1)
	c.Resize("absent", 1000)
	require.Equal(t, 121, c.Bytes())
	require.Equal(t, []string{"a", "b", "c", "d"}, c.Keys())
}
