package background_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/platform/background"
)

func TestWorkEndsBeforeWhatItUsesIsClosed(t *testing.T) {
	var order []string
	g := background.New(t.Context())
	g.Defer(func() { order = append(order, "pool") })
	g.Defer(func() { order = append(order, "log") })
	g.GoOrFail("read", func(ctx context.Context) error {
		<-ctx.Done()
		order = append(order, "work")
		return ctx.Err()
	})
	g.Stop()
	g.Stop()
	require.Equal(t, []string{"work", "log", "pool"}, order)
	require.Empty(t, g.Failed(), "to be stopped is no failure")
}

func TestWorkThatGivesUpIsReported(t *testing.T) {
	g := background.New(t.Context())
	defer g.Stop()
	g.GoOrFail("serve", func(context.Context) error { return errors.New("no socket") })
	require.EqualError(t, <-g.Failed(), "serve: no socket")
}
