package watch

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/api"
	"outcry/internal/auth"
	"outcry/internal/view"
)

// WatchToken is embedded in the input of a route that a browser cannot send headers to.
type WatchToken struct {
	Token string `query:"token" doc:"A bidder token, in place of Authorization."`
}

type watchAuctionInput struct {
	api.ByID
	WatchToken
}

type watchAuctionsInput struct {
	Auctions []string `query:"auctions" doc:"Ids with commas between. A WebSocket can subscribe to more later."`
	WatchToken
}

// Routes declares the routes that watchers connect to, on a node and on a gateway alike.
func (h *Hub) Routes(s *api.Server) {
	const transports = "A WebSocket, or server-sent events with Accept: text/event-stream. " +
		"The JSON schema is that of each message."
	api.Direct[watchAuctionInput, Message[view.Auction]](s, api.Route{
		ID: "watch-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}/watch", Tag: "Watching",
		Needs: auth.Public, Produces: []string{EventStream}, Durable: true, Summary: "Watch an auction",
		Description: transports,
	}, h.watchOne)
	api.Direct[watchAuctionsInput, Message[view.Auction]](s, api.Route{
		ID: "watch-auctions", Method: http.MethodGet, Path: "/v1/watch", Tag: "Watching", Needs: auth.Public,
		Produces: []string{EventStream}, Durable: true, Summary: "Watch many auctions on one connection",
		Description: transports,
	}, h.watchMany)
}

func (h *Hub) watchOne(s *api.Server, c *gin.Context) error {
	id, err := api.AuctionID(c)
	if err != nil {
		return err
	}
	return h.serve(s, c, []uuid.UUID{id})
}

func (h *Hub) watchMany(s *api.Server, c *gin.Context) error {
	var ids []uuid.UUID
	listed := strings.Join(c.QueryArray("auctions"), ",")
	for text := range strings.FieldsFuncSeq(listed, func(r rune) bool { return r == ',' }) {
		id, err := uuid.Parse(text)
		if err != nil {
			return api.Invalid("auctions", "must be auctions' ids with commas between")
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return h.serve(s, c, ids)
}

// credentialOf takes the credential from the header or the query. Proxies log URLs, so one may not hold an API key.
func credentialOf(c *gin.Context) (string, error) {
	credential, err := api.Bearer(c.Request)
	if err == nil && credential == "" {
		if credential = c.Query("token"); credential != "" && !auth.LooksLikeToken(credential) {
			err = fmt.Errorf("%w: token must be a bidder token; an API key goes in Authorization",
				auth.ErrUnauthenticated)
		}
	}
	return strings.Clone(credential), err // or it would keep the whole request line in memory
}

// serve takes over the connection. Whoever the caller is, they are shown the public view.
func (h *Hub) serve(s *api.Server, c *gin.Context, ids []uuid.UUID) error {
	credential, err := credentialOf(c)
	if err != nil {
		return err
	}
	caller, err := s.AdmitCredential(c, credential, auth.Public)
	if err != nil {
		return err
	}
	address := api.ClientAddress(c)
	for range len(ids) - 1 {
		if err := s.Gate.CountRead(caller, address); err != nil {
			return err
		}
	}
	var viewer Viewer
	if caller.Role == auth.Bidder {
		viewer = Viewer{BidderID: caller.BidderID, Token: credential, Expires: caller.Expires}
	}
	if !caller.IsKey() {
		viewer.Address = s.Gate.Subscriber(address)
	}
	switch {
	case strings.EqualFold(c.GetHeader("Upgrade"), "websocket"):
		return h.serveWebSocket(c, viewer, ids, &conversation{server: s, credential: credential, address: address})
	case !strings.Contains(c.GetHeader("Accept"), EventStream):
		return api.Invalid("Accept", "must be "+EventStream+", unless the request is a WebSocket handshake")
	case len(ids) == 0:
		return api.Invalid("auctions", "is required for server-sent events")
	}
	return h.serveEvents(c, viewer, ids)
}
