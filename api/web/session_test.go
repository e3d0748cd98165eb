package web_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/testing/outcrytest"
)

func TestSigningOutEndsEveryCopyOfTheCookieOnEveryNode(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	other := s.Join()
	link := "/?token=" + s.Bidder("ann").Credential
	for _, area := range []struct {
		signIn           func(visitor) reply
		signOut, private string
	}{
		{func(v visitor) reply { return v.get(303, link) }, "/sign-out", "/my/v1/bidders/ann"},
		{func(v visitor) reply { return v.signIn(outcrytest.AdminKey) }, "/console/sign-out", "/console/v1/keys"},
	} {
		owner, elsewhere := newVisitor(t, s), newVisitor(t, s)
		cookie := area.signIn(owner).Cookies()[0]
		area.signIn(elsewhere)
		copyGets := func(on *outcrytest.Server) int {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, on.URL+area.private, nil)
			require.NoError(t, err)
			request.AddCookie(cookie)
			response, err := newVisitor(t, on).http.Do(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			return response.StatusCode
		}
		require.Equal(t, 200, copyGets(other))
		s.WithCredential(cookie.Value).Get("/v1/bidders/ann").Expect(401)

		owner.send(303, http.MethodPost, area.signOut, "")
		require.Equal(t, 401, copyGets(s))
		outcrytest.Eventually(t, "the other node knows", func() bool { return copyGets(other) == 401 })
		require.Equal(t, 401, copyGets(s.Join()), "a node that starts later")
		require.NotContains(t, owner.get(200, "/").text, "session has ended")
		elsewhere.get(200, area.private)
	}
}

func TestAnEndedSessionSaysSoAndLeavesThePublicPagesLive(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	for name, page := range map[string]string{"outcry_bidder": "/", "outcry_console": "/console/sign-in"} {
		expired := name + "=" + s.Auth.Sessions.Start(s.Bidder("ann").Credential, time.Now())
		v := newVisitor(t, s)
		require.Contains(t, v.send(200, http.MethodGet, page, "", "Cookie", expired).text, "Your session has ended")
		v.send(200, http.MethodGet, "/my/v1/auctions", "", "Cookie", expired)
		v.send(401, http.MethodGet, "/my/v1/bidders/ann", "", "Cookie", expired)
	}
}

func TestTheHostsLoginBringsABidderBackThroughATLSProxy(t *testing.T) {
	t.Parallel()
	var s *outcrytest.Server
	login := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("return_to")+"&token="+s.Bidder("ann").Credential, http.StatusFound)
	}))
	t.Cleanup(login.Close)
	s = outcrytest.Start(t, func(c *node.Config) { c.Web.LoginURL = login.URL })
	behind, err := url.Parse(s.URL)
	require.NoError(t, err)
	proxy := httptest.NewTLSServer(&httputil.ReverseProxy{Transport: &http.Transport{DisableKeepAlives: true},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(behind)
			r.SetXForwarded()
			r.Out.Host = r.In.Host
		}})
	t.Cleanup(proxy.Close)

	ann := newVisitor(t, s)
	var cookies []*http.Cookie
	ann.base, ann.http.Transport = proxy.URL, proxy.Client().Transport
	ann.http.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		cookies = append(cookies, next.Response.Cookies()...)
		return nil
	}
	require.Equal(t, proxy.URL+"/my/bids?standing=won", ann.get(200, "/my/bids?standing=won").Request.URL.String())
	ann.send(200, http.MethodPost, "/console/sign-in", "key="+outcrytest.AdminKey, "Origin", proxy.URL)
	require.Len(t, cookies, 2)
	for _, cookie := range cookies {
		require.True(t, cookie.Secure, cookie.Name)
	}
	ann.send(201, http.MethodPost, "/my/v1/auctions/"+s.Auction()+"/bids", `{"amount": 1000}`,
		"Idempotency-Key", "k", "Origin", proxy.URL)
}

func TestAWatchersSocketCarriesNoSession(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction()
	ann := newVisitor(t, s)
	ann.get(303, "/?token="+s.Bidder("ann").Credential)
	socket, _, err := websocket.Dial(t.Context(), s.URL+"/my/v1/watch", &websocket.DialOptions{HTTPClient: ann.http})
	require.NoError(t, err)
	defer func() { _ = socket.CloseNow() }()
	bid := object{"type": "bid", "auction_id": id, "idempotency_key": "k", "amount": 1000}
	require.NoError(t, wsjson.Write(t.Context(), socket, bid))
	var answer struct{ Status int }
	require.NoError(t, wsjson.Read(t.Context(), socket, &answer))
	require.Equal(t, 401, answer.Status)
}
