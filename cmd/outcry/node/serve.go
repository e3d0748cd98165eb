package node

import (
	"context"
	"net/http"
	"strings"

	"outcry/api/routes"
	"outcry/api/web"
	"outcry/commands"
	"outcry/commands/edits"
	"outcry/internal/store/replies"
	"outcry/projections/stored"
)

func (n *Node) serveAPI(ctx context.Context) (err error) {
	n.Editor = &edits.Editor{Engine: n.Engine, Log: n.Log, Clock: n.Clock}
	n.Stored, n.Replies, n.Ready = stored.NewReader(n.Log, n.pools, n.Witness), replies.NewStore(n.pools), n.isReady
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
