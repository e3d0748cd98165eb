package rival

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/gin-gonic/gin"
)

const bidsRoute = "/v1/auctions/:id/bids"

func newRouter() *gin.Engine {
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.GET("/readyz", func(c *gin.Context) { c.Status(http.StatusOK) })
	return router
}

// Bare is the ceiling: gin with no database. It accepts every bid, answers a read with
// the given bytes, and writes them to every watcher five times a second from one loop.
func Bare(ctx context.Context, body []byte) http.Handler {
	router, audience := newRouter(), &audience{}
	router.POST(bidsRoute, func(c *gin.Context) {
		var in bid
		if c.ShouldBindJSON(&in) != nil {
			c.Status(http.StatusBadRequest)
			return
		}
		c.JSON(http.StatusCreated, decision{Accepted: true, Leading: true, Price: in.Amount, Sequence: 1})
	})
	router.GET("/v1/auctions/:id", func(c *gin.Context) { c.Data(http.StatusOK, "application/json", body) })
	router.GET("/v1/auctions/:id/watch", audience.join)
	go audience.push(ctx, body)
	return router
}

type audience struct {
	mu      sync.Mutex
	sockets []*websocket.Conn
}

func (a *audience) join(c *gin.Context) {
	socket, err := websocket.Accept(c.Writer, c.Request, nil)
	if err != nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.sockets = append(a.sockets, socket)
}

func (a *audience) push(ctx context.Context, message []byte) {
	for ticks := time.Tick(time.Second / 5); ctx.Err() == nil; <-ticks {
		a.mu.Lock()
		a.sockets = slices.DeleteFunc(a.sockets, func(socket *websocket.Conn) bool {
			return socket.Write(context.Background(), websocket.MessageText, message) != nil
		})
		a.mu.Unlock()
	}
}
