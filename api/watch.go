package api

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/api/watch"
	"outcry/internal/auth"
	"outcry/internal/view"
)

// WatchToken is embedded in the input of a route that a browser cannot send headers to.
type WatchToken struct {
	Token string `query:"token" doc:"A bidder token, in place of Authorization."`
}

type watchAuctionInput struct {
	ByID
	WatchToken
}

type watchAuctionsInput struct {
	Auctions []string `query:"auctions" doc:"Ids with commas between. A WebSocket can subscribe to more later."`
	WatchToken
}

func (s *Server) watchRoutes() {
	const transports = "A WebSocket, or server-sent events with Accept: text/event-stream. The JSON schema is that of each message."
	direct[watchAuctionInput, watch.Message[view.Auction]](s, Route{
		ID: "watch-auction", Method: http.MethodGet, Path: "/v1/auctions/{id}/watch", Tag: "Watching", Needs: auth.Public,
		Summary: "Watch an auction", Description: transports, Produces: []string{watch.EventStream},
	}, s.watchAuction)
	direct[watchAuctionsInput, watch.Message[view.Auction]](s, Route{
		ID: "watch-auctions", Method: http.MethodGet, Path: "/v1/watch", Tag: "Watching", Needs: auth.Public,
		Summary: "Watch many auctions on one connection", Description: transports, Produces: []string{watch.EventStream},
	}, s.watchAuctions)
}

func (s *Server) watchAuction(c *gin.Context) error {
	id, err := auctionID(c)
	if err != nil {
		return err
	}
	return s.watchAsSent(c, []uuid.UUID{id})
}

func (s *Server) watchAuctions(c *gin.Context) error {
	var ids []uuid.UUID
	for text := range strings.FieldsFuncSeq(strings.Join(c.QueryArray("auctions"), ","), func(r rune) bool { return r == ',' }) {
		id, err := uuid.Parse(text)
		if err != nil {
			return invalid("auctions", "must be auctions' ids with commas between")
		}
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return s.watchAsSent(c, ids)
}

// watchAsSent takes the credential from the header or the query. Proxies log URLs, so one may not hold an API key.
func (s *Server) watchAsSent(c *gin.Context, ids []uuid.UUID) error {
	credential, err := bearer(c.Request)
	if err != nil {
		return err
	}
	if credential == "" {
		if credential = c.Query("token"); credential != "" && !auth.LooksLikeToken(credential) {
			return fmt.Errorf("%w: token must be a bidder token; an API key goes in Authorization", auth.ErrUnauthenticated)
		}
	}
	return s.watch(c, credential, ids)
}

// watch hands the connection to the hub. Whoever the caller is, they are shown the public view.
func (s *Server) watch(c *gin.Context, credential string, ids []uuid.UUID) error {
	credential = strings.Clone(credential) // or it would keep the whole request line in memory
	caller, err := s.admitCredential(c, credential, auth.Public)
	if err != nil {
		return err
	}
	address := clientAddress(c)
	for range len(ids) - 1 {
		if err := s.countWatching(caller, address); err != nil {
			return err
		}
	}
	request := watch.Request{Auctions: ids}
	if caller.Role == auth.Bidder {
		request.Viewer = watch.Viewer{BidderID: caller.BidderID, Token: credential, Expires: caller.Expires}
	}
	if !caller.IsKey() && !s.gate.isProxy(address) {
		request.Viewer.Address = subscriber(address)
	}
	switch {
	case strings.EqualFold(c.GetHeader("Upgrade"), "websocket"):
		talk := &conversation{server: s, credential: credential, address: address}
		return s.Hub.ServeWebSocket(c.Writer, c.Request, request, s.Edge.AllowedOrigins, talk)
	case !strings.Contains(c.GetHeader("Accept"), watch.EventStream):
		return invalid("Accept", "must be "+watch.EventStream+", unless the request is a WebSocket handshake")
	case len(ids) == 0:
		return invalid("auctions", "is required for server-sent events")
	}
	return s.Hub.ServeEvents(c.Writer, c.Request, request)
}

// countWatching counts a subscription, or another message that is not a bid, as one read.
func (s *Server) countWatching(caller auth.Caller, address netip.Addr) error {
	if caller.Role == auth.Anonymous {
		return s.gate.countAddress(address)
	}
	return s.gate.countRead(caller)
}
