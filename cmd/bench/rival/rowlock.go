// Package rival holds the servers that the benchmark sets beside Outcry: the usual
// row-lock design, gin with no database, and a bare loop that writes to sockets.
package rival

import (
	"context"
	_ "embed"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/cmd/bench/must"
	"outcry/domain"
)

//go:embed rowlock.sql
var schema string

type bid struct {
	BidderID  string `json:"bidder_id"`
	Amount    int64  `json:"amount"`
	MaxAmount int64  `json:"max_amount"`
}

type decision struct {
	Accepted   bool      `json:"accepted"`
	Code       string    `json:"code,omitempty"`
	Leading    bool      `json:"leading"`
	Price      int64     `json:"price"`
	MinNextBid int64     `json:"min_next_bid"`
	Sequence   int64     `json:"sequence"`
	EndsAt     time.Time `json:"ends_at"`
}

// Install creates the row-lock design's tables in an empty database, with auctions that
// share their terms. The increments are those of the presets.
func Install(ctx context.Context, pool *pgxpool.Pool, ids []uuid.UUID, terms domain.Terms, endsAt time.Time) {
	must.Get(pool.Exec(ctx, schema))
	rules := terms.Rules
	const insert = `INSERT INTO auctions SELECT unnest($1::uuid[]), $2, now(), $3, $4, $5, $6, $7, $8, $9, $10, $11`
	must.Get(pool.Exec(ctx, insert, ids, terms.SellerID, endsAt, terms.StartingPrice, terms.ReservePrice,
		rules.Proxy, rules.MaxPrice, rules.MaxJumpSteps,
		rules.SoftCloseWindow.Duration(), rules.SoftCloseExtension.Duration(), rules.MaxExtensions))
}

// RowLock takes each bid in one call of a SQL function, under SELECT ... FOR UPDATE.
// It has no authentication, history, read model or notice to pay for.
func RowLock(pool *pgxpool.Pool) http.Handler {
	router := newRouter()
	router.POST(bidsRoute, func(c *gin.Context) {
		var in bid
		id, err := uuid.Parse(c.Param("id"))
		key := c.GetHeader("Idempotency-Key")
		if err != nil || key == "" || c.ShouldBindJSON(&in) != nil {
			c.Status(http.StatusBadRequest)
			return
		}
		var out decision
		// A context that can end would cost pgx a watcher for each query.
		err = pool.QueryRow(context.Background(),
			`SELECT code, leads, price, min_next_bid, sequence, ends_at FROM place_bid($1, $2, $3, $4, $5, $6)`,
			[16]byte(id), in.BidderID, key, in.Amount, in.MaxAmount, time.Now(),
		).Scan(&out.Code, &out.Leading, &out.Price, &out.MinNextBid, &out.Sequence, &out.EndsAt)
		out.Accepted = out.Code == ""
		switch {
		case err != nil:
			c.String(http.StatusInternalServerError, "%v", err)
		case out.Accepted:
			c.JSON(http.StatusCreated, out)
		default:
			c.JSON(http.StatusConflict, out)
		}
	})
	return router
}
