package gateway

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/clock"
	"outcry/internal/watch"
)

// nodeConnections bounds what one gateway asks of the nodes at once, however many watchers arrive together.
const nodeConnections = 16

var errNoNode = fmt.Errorf("%w: it cannot get a snapshot from a node", watch.ErrUnavailable)

// node is the cluster, as a gateway reaches it over HTTP.
type node struct {
	url    string
	client *http.Client
	clock  *clock.Clock // follows the times in snapshots
	logger *slog.Logger
}

func newNode(url string, logger *slog.Logger) *node {
	transport := &http.Transport{MaxConnsPerHost: nodeConnections, MaxIdleConnsPerHost: nodeConnections, IdleConnTimeout: time.Minute}
	return &node{url: url, client: &http.Client{Transport: transport, Timeout: 5 * time.Second}, clock: clock.New(), logger: logger}
}

func (n *node) snapshot(ctx context.Context, id uuid.UUID, token string) (watch.Snapshot, error) {
	var snapshot watch.Snapshot
	asked := time.Now()
	status, err := n.get(ctx, "/v1/auctions/"+id.String()+"/watch/snapshot", token, &snapshot)
	switch {
	case err == nil && status == http.StatusOK:
		n.clock.Correct(snapshot.Auction.ServerTime.Time(), asked, time.Now())
		return snapshot, nil
	case status == http.StatusNotFound:
		return snapshot, domain.ErrNoAuction
	case status == http.StatusUnauthorized:
		return snapshot, fmt.Errorf("%w: the nodes do not accept this token", auth.ErrUnauthenticated)
	case status == http.StatusTooManyRequests && token != "":
		return snapshot, fmt.Errorf("%w requests for this bidder", watch.ErrTooMany)
	case ctx.Err() == nil:
		n.logger.Warn("a node gave no snapshot", "auction", id, "status", status, "error", err)
	}
	return snapshot, errNoNode
}

func (n *node) get(ctx context.Context, path, token string, into *watch.Snapshot) (status int, _ error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, n.url+path, nil)
	if err != nil {
		return 0, err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	reply, err := n.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		_, err = io.Copy(io.Discard, reply.Body) // to keep the connection
		return reply.StatusCode, err
	}
	return reply.StatusCode, json.UnmarshalRead(reply.Body, into)
}
