package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/watch"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/clock"
)

// nodeConnections bounds what one gateway asks of the nodes at once, however many watchers arrive together.
const nodeConnections = 16

var errNoNode = fmt.Errorf("%w: it cannot get a snapshot from a node", watch.ErrUnavailable)

// node is the cluster, as a gateway reaches it over HTTP.
type node struct {
	api    client.Client
	clock  *clock.Clock // follows the times in snapshots
	logger *slog.Logger

	unrelayed atomic.Bool // a node says that changes are not reaching NATS
}

func newNode(url string, logger *slog.Logger) *node {
	transport := &http.Transport{
		MaxConnsPerHost: nodeConnections, MaxIdleConnsPerHost: nodeConnections, IdleConnTimeout: time.Minute,
	}
	api := client.Client{URL: url, HTTP: &http.Client{Transport: transport, Timeout: 5 * time.Second}}
	return &node{api: api, clock: clock.New(), logger: logger}
}

// era returns the database's era, or "" if no node answers.
func (n *node) era(ctx context.Context) string {
	status, err := client.Ask[watch.Status](ctx, n.api, client.Request{Path: client.Path("watch", "status")})
	if err != nil {
		return "" // Snapshots fail too then, and those failures are logged.
	}
	if was := n.unrelayed.Swap(!status.Relayed); !was && !status.Relayed {
		n.logger.Warn("the nodes are not relaying changes to NATS; asking them for snapshots instead")
	}
	return status.Era
}

func (n *node) snapshot(ctx context.Context, id uuid.UUID, token string) (watch.Snapshot, error) {
	api, asked, status := n.api, time.Now(), 0
	api.Key = token
	path := client.Path("auctions", id.String(), "watch", "snapshot")
	snapshot, err := client.Ask[watch.Snapshot](ctx, api, client.Request{Path: path})
	if problem, refused := errors.AsType[*client.Problem](err); refused {
		status = problem.Status
	}
	switch {
	case err == nil:
		n.clock.Correct(snapshot.Auction.ServerTime.Time(), asked, time.Now())
		return snapshot, nil
	case status == http.StatusNotFound:
		return snapshot, domain.ErrNoAuction
	case status == http.StatusUnauthorized:
		return snapshot, fmt.Errorf("%w: the nodes do not accept this token", auth.ErrUnauthenticated)
	case status == http.StatusTooManyRequests && token != "":
		return snapshot, fmt.Errorf("%w requests for this bidder", watch.ErrTooMany)
	case ctx.Err() == nil:
		n.logger.Warn("a node gave no snapshot", "auction", id, "error", err)
	}
	return snapshot, errNoNode
}
