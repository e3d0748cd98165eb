package watch

import (
	"net/http"
	"slices"
	"time"

	"outcry/api"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/outbox"
	"outcry/outbox/relay"
)

// GatewayRoutes declares what gateways ask of a node.
func GatewayRoutes(s *api.Server) {
	api.Handle(s, api.Route{
		ID: "get-watch-status", Method: http.MethodGet, Path: "/v1/watch/status", Tag: "Watching", Needs: auth.Public,
		Class: work.Lookups, Durable: true, Summary: "Tell a gateway whether it can trust what it holds and hears",
	}, gatewayStatus)
	api.Handle(s, api.Route{
		ID: "get-watch-snapshot", Method: http.MethodGet, Path: "/v1/auctions/{id}/watch/snapshot", Tag: "Watching",
		Needs: auth.Public, Class: work.Lookups, Durable: true,
		Summary:     "Read the snapshot that a gateway's watcher starts from",
		Description: "It includes every answered write. With a bidder token it has that bidder's seat.",
	}, gatewaySnapshot)
}

// longestRelayLag is far above the relay's usual delay.
const longestRelayLag = 2 * time.Second

func gatewayStatus(c *api.Call, _ *api.None) (Status, error) {
	head := c.Follower.Head()
	lags, err := c.Stored.Lags(c)
	relayed := slices.ContainsFunc(lags, func(lag outbox.Lag) bool {
		return lag.Consumer == relay.WatchConsumer && (lag.Position >= head || lag.Age < longestRelayLag)
	})
	// The era is read after a query, so it is that of the server which answers now.
	return Status{Era: c.Witness.Era(), Relayed: relayed}, err
}

// gatewaySnapshot never lags: a change that it lacked could already have passed the gateway by on NATS.
func gatewaySnapshot(c *api.Call, in *api.ByID) (Snapshot, error) {
	last, err := c.Stored.Last(c, in.ID)
	if err != nil {
		return Snapshot{}, err
	}
	if last == 0 {
		return Snapshot{}, domain.ErrNoAuction
	}
	state, err := c.Live.Get(c, in.ID, c.Caller.BidderID)
	// While the standby is away, the missing events are not relayed either.
	if err == nil && state.Sequence < last && c.Witness.Confirming() {
		state, err = c.VisibleAuction(c, c.Caller, in.ID, last)
	}
	if err != nil {
		return Snapshot{}, err
	}
	snapshot, err := SnapshotOf(&state, c.Caller.BidderID, c.Clock.Now())
	if snapshot.Seat != "" {
		snapshot.Seat = c.Auth.Signer.Seat(in.ID, c.Caller.BidderID)
	}
	return snapshot, err
}
