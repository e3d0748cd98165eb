package api

import (
	"context"
	"net/http"
	"slices"
	"time"

	"outcry/api/watch"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/outbox"
	"outcry/outbox/relay"
)

// NewGateway returns the server of a gateway, which only holds watchers. It needs Hub, Auth and Ready.
func NewGateway(config Config) (*Server, error) { return newServer(config, (*Server).watchRoutes) }

func (s *Server) gatewayRoutes() {
	route(s, Route{
		ID: "get-watch-status", Method: http.MethodGet, Path: "/v1/watch/status", Tag: "Watching", Needs: auth.Public,
		Summary: "Tell a gateway whether it can trust what it holds and hears", Class: work.Lookups,
	}, s.gatewayStatus)
	route(s, Route{
		ID: "get-watch-snapshot", Method: http.MethodGet, Path: "/v1/auctions/{id}/watch/snapshot", Tag: "Watching", Needs: auth.Public,
		Summary:     "Read the snapshot that a gateway's watcher starts from",
		Description: "It includes every answered write. With a bidder token it has that bidder's seat.",
		Class:       work.Lookups,
	}, s.gatewaySnapshot)
}

// longestRelayLag is far above the relay's usual delay.
const longestRelayLag = 2 * time.Second

func (s *Server) gatewayStatus(ctx context.Context, _ auth.Caller, _ *none) (watch.Status, error) {
	head := s.Follower.Head()
	lags, err := outbox.Lags(ctx, s.Pool)
	relayed := slices.ContainsFunc(lags, func(lag outbox.Lag) bool {
		return lag.Consumer == relay.WatchConsumer && (lag.Position >= head || lag.Age < longestRelayLag)
	})
	// The era is read after a query, so it is that of the server which answers now.
	return watch.Status{Era: s.Witness.Era(), Relayed: relayed}, err
}

// gatewaySnapshot never lags: a change that it lacked could already have passed the gateway by on NATS.
func (s *Server) gatewaySnapshot(ctx context.Context, caller auth.Caller, in *ByID) (watch.Snapshot, error) {
	last, err := s.Log.Last(ctx, in.ID)
	if err != nil {
		return watch.Snapshot{}, err
	}
	if last == 0 {
		return watch.Snapshot{}, domain.ErrNoAuction
	}
	state, err := s.Live.Get(ctx, in.ID, caller.BidderID)
	// While the standby is away, the missing events are not relayed either.
	if err == nil && state.Sequence < last && s.Witness.Confirming() {
		state, err = s.visibleAuction(ctx, caller, in.ID, last)
	}
	if err != nil {
		return watch.Snapshot{}, err
	}
	snapshot, err := watch.SnapshotOf(&state, caller.BidderID, s.Clock.Now())
	if snapshot.Seat != "" {
		snapshot.Seat = s.Auth.Signer.Seat(in.ID, caller.BidderID)
	}
	return snapshot, err
}
