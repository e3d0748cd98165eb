package projections_test

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/projections"
)

// afterBatch is a tracer that is called when a batch of queries has been answered.
type afterBatch struct{ do func() }

func (afterBatch) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (afterBatch) TraceBatchStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	return ctx
}

func (afterBatch) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData)     {}
func (afterBatch) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
func (a afterBatch) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)   { a.do() }

func TestASearchFillsItsPageThoughAMatchClosesMeanwhile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	first := w.Create(domain.Terms{Title: "Clock"}, time.Minute)
	for range 5 {
		w.Create(domain.Terms{Title: "Clock"}, time.Hour)
	}
	w.settle()
	config := w.Pool.Config()
	config.ConnConfig.Tracer = afterBatch{do: sync.OnceFunc(func() {
		w.Pass(2 * time.Minute)
		w.settle()
	})}
	pool := must(pgxpool.NewWithConfig(t.Context(), config))
	defer pool.Close()

	page := must(projections.NewReader(pool, w.Log).Auctions(t.Context(),
		projections.AuctionQuery{Search: "clock", Status: domain.StatusLive, Order: projections.ByEnding, Limit: 3}))

	require.NotEqual(t, domain.StatusLive, w.state(first).Status)
	require.Len(t, page, 3, "a short page is taken for the last")
}
