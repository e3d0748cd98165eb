package node

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"outcry/api/routes"
	"outcry/api/watch"
	"outcry/api/web"
	"outcry/commands"
	"outcry/commands/corrections"
	"outcry/commands/edits"
	"outcry/commands/erasure"
	"outcry/internal/auth"
	"outcry/internal/platform/machine"
	"outcry/internal/platform/work"
	"outcry/internal/store/database"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/replies"
	"outcry/migrations"
	"outcry/outbox"
	"outcry/outbox/relay"
	"outcry/outbox/webhooks"
	"outcry/projections"
	"outcry/projections/notices"
	"outcry/projections/stored"
)

// steps start the node's parts in order. A step may use what earlier ones
// made, and adds to n.consumers and n.metrics for later ones.
func (n *Node) steps() []func(context.Context) error {
	return []func(context.Context) error{
		n.openDatabase,
		n.upgradeProjections,
		n.startAuth,
		n.startEngine,
		n.startReads,
		n.startNotices,
		n.startRelay,
		n.startConsumers,
		n.serveMetrics,
		n.serveAPI,
	}
}

func (n *Node) openDatabase(ctx context.Context) (err error) {
	if n.Pool, err = database.Open(ctx, n.config.Database, "operations", operationsConnections); err != nil {
		return err
	}
	n.background.Defer(n.Pool.Close)
	if err := migrations.Apply(ctx, n.Pool); err != nil {
		return err
	}
	if n.pools, err = work.OpenPools(ctx, n.Pool.Config(), 2*n.config.PoolSize); err != nil {
		return err
	}
	n.background.Defer(n.pools.Close)
	n.Log = eventlog.Over(n.pools)
	n.background.GoOrFail("confirm commits", func(ctx context.Context) error { return n.Witness.Run(ctx, n.Log) })
	return n.awaitStart(ctx, n.Witness.Confirming) // What the node reads from here on, it knows the history of.
}

// upgradeProjections comes before the engine, so that its time counts as an outage. Were the node to serve meanwhile,
// lots would close that bidders could not find.
func (n *Node) upgradeProjections(ctx context.Context) error {
	return projections.RebuildIfPending(ctx, n.Pool, n.Log, n.Logger)
}

func (n *Node) startAuth(context.Context) error {
	authenticator, firstKey, err := auth.Open(n.background.Context, n.pools.Of(work.Authentication), n.config.Auth)
	if err != nil {
		return err
	}
	if firstKey != "" && n.config.ShowKey != nil {
		n.config.ShowKey(firstKey) // now, because a later step may fail
	}
	n.Auth = authenticator
	n.background.Go(n.Auth.Keys.Run)
	n.background.Go(n.Auth.Sessions.Run)
	return nil
}

func (n *Node) startEngine(ctx context.Context) (err error) {
	n.Engine, err = commands.Start(work.As(ctx, work.Commands), commands.Config{
		Log: n.Log, Clock: n.Clock, Logger: n.Logger,
		Advertise: cmp.Or(n.config.Advertise, n.host.listener.PeerURL()),
		MaxQueue:  n.config.MaxQueue, CacheBytes: cmp.Or(n.config.CacheBytes, machine.Caches().Engine),
	})
	if err != nil {
		return err
	}
	n.Work = work.NewScheduler(func() bool { return n.Engine.Busy() })
	n.metrics.MustRegister(append(n.Engine.Collectors(), n.Work.Collectors()...)...)
	return nil
}

// startReads starts the read models, and the watchers, corrections and erasures that ask them.
func (n *Node) startReads(ctx context.Context) (err error) {
	if n.Follower, err = outbox.NewFollower(ctx, n.Log, n.Witness, n.pools, n.Logger); err != nil {
		return err
	}
	n.Live = projections.NewLive(n.Follower, cmp.Or(n.config.CacheBytes, machine.Caches().Live))
	n.Reader = projections.NewReader(n.pools, n.Log)
	n.consumers = append(n.consumers, projections.NewConsumer(n.Logger))

	n.Hub = watch.NewHub(watch.Local{Live: n.Live, Clock: n.Clock}, n.config.Watchers)
	n.background.Go(func(ctx context.Context) { n.Hub.Guard(ctx, n.Follower.Polled) })
	n.metrics.MustRegister(n.Hub.Collectors()...)

	n.Corrector = &corrections.Corrector{
		Engine: n.Engine, Log: n.Log, Clock: n.Clock, AuctionsOf: n.Reader.AuctionsOfSince,
	}
	n.background.Go(func(ctx context.Context) { n.Corrector.Run(work.As(ctx, work.Commands), n.Logger) })

	n.Replies = replies.NewStore(n.pools)
	n.Eraser = &erasure.Eraser{Log: n.Log, Replies: n.Replies, Projections: n.Reader}
	n.background.Go(func(ctx context.Context) { n.Eraser.Run(work.As(ctx, work.Commands), n.Logger) })
	return nil
}

func (n *Node) startNotices(context.Context) error {
	guard, err := webhooks.NewGuard(n.config.WebhookAllow)
	if err != nil {
		return err
	}
	n.Webhooks = webhooks.New(webhooks.Config{
		Pool: n.pools, Work: n.Work, Clock: n.Clock, Guard: guard, Types: notices.Types,
		Timeout: n.config.WebhookTimeout, Logger: n.Logger,
	})
	n.consumers = append(n.consumers, notices.NewConsumer(n.Log, n.Webhooks, n.Logger))
	n.background.GoOrFail("send webhooks", n.Webhooks.Run)
	return nil
}

func (n *Node) startRelay(context.Context) error {
	if n.config.NATSURL == "" {
		return nil
	}
	conn, err := relay.Dial(n.config.NATSURL, "outcry relay", n.Logger)
	if err != nil {
		return err
	}
	n.background.Defer(conn.Close)
	config := relay.Config{Conn: conn, Log: n.Log, Seat: n.Auth.Signer.Seat, Logger: n.Logger}
	consumers, err := relay.Consumers(config)
	n.consumers = append(n.consumers, consumers...)
	return err
}

func (n *Node) startConsumers(ctx context.Context) error {
	n.background.Go(n.Follower.Run)
	config := outbox.Config{
		Node: n.Engine.Cluster().ID, Follower: n.Follower, Logger: n.Logger,
		GiveWay: n.Engine.AwaitTimers, Busy: n.Engine.Busy,
	}
	n.background.GoOrFail("consume the outbox", func(ctx context.Context) error {
		return outbox.Run(ctx, config, n.consumers...)
	})
	// Hold the node back until each consumer has its cursor. One that starts at the outbox's end would otherwise
	// miss the node's first commits.
	return n.awaitStart(ctx, func() bool {
		lags, _ := outbox.Lags(ctx, n.Pool) // none while the database is away
		return !slices.ContainsFunc(n.consumers, func(c outbox.Consumer) bool {
			return !slices.ContainsFunc(lags, func(lag outbox.Lag) bool { return lag.Consumer == c.Name })
		})
	})
}

func (n *Node) serveAPI(ctx context.Context) (err error) {
	n.Editor = &edits.Editor{Engine: n.Engine, Log: n.Log, Clock: n.Clock}
	n.Stored, n.Ready = stored.NewReader(n.Log, n.pools, n.Witness), n.isReady
	if n.config.TestClock {
		n.Config.Advance = n.Advance
	}
	if n.API, err = routes.New(n.Config, n.Hub); err != nil {
		return err
	}
	if n.pages, err = web.New(n.API, n.config.Web); err != nil {
		return err
	}
	n.host.serve(n.API.HTTPServer(), http.HandlerFunc(n.dispatch))
	return n.Engine.Open(ctx)
}

// dispatch keeps other nodes' requests, which have their own credential, clear of the API's limits, and bids clear
// of the pages' router.
func (n *Node) dispatch(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == commands.ForwardPath:
		n.Engine.ServeForwarded(w, r)
	case strings.HasPrefix(r.URL.Path, "/v1/"):
		n.API.ServeHTTP(w, r)
	default:
		n.pages.ServeHTTP(w, r)
	}
}
