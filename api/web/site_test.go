package web_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

type object = outcrytest.JSON

const markup = `"><i id=x>'&amp;{{.}}`

// A visitor keeps cookies, and follows no redirect.
type visitor struct {
	t    *testing.T
	base string
	http *http.Client
}

type reply struct {
	*http.Response
	text string
}

func newVisitor(t *testing.T, s *outcrytest.Server) visitor {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	client := &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return visitor{t, s.URL, client}
}

func (v visitor) send(status int, method, path, body string, headers ...string) reply {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, v.base+path, strings.NewReader(body))
	require.NoError(v.t, err)
	request.Header.Set("Accept", "text/html")
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := v.http.Do(request)
	require.NoError(v.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(v.t, err)
	require.Equal(v.t, status, response.StatusCode, "%s %s", method, path)
	return reply{response, string(text)}
}

func (v visitor) get(status int, path string) reply {
	v.t.Helper()
	return v.send(status, http.MethodGet, path, "")
}

func (v visitor) signIn(key string) reply {
	return v.send(303, http.MethodPost, "/console/sign-in", "key="+url.QueryEscape(key))
}

func TestATokenLinkBecomesASessionOnEveryNode(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.Web.LoginURL = "https://shop.example/login?lang=de" })
	ann := newVisitor(t, s)
	require.Equal(t, "https://shop.example/login?lang=de&return_to="+url.QueryEscape(s.URL+"/my/bids?standing=won"),
		ann.get(303, "/my/bids?standing=won").Header.Get("Location"))
	require.Empty(t, ann.get(401, "/?token=a.b.c").Cookies())
	require.Empty(t, ann.get(401, "/?token="+outcrytest.AdminKey).Cookies(), "a key is no bidder")

	link := "/my/bids?standing=won&token=" + s.Bidder("ann").Credential
	signedIn := ann.get(303, link)
	require.Equal(t, "/my/bids?standing=won", signedIn.Header.Get("Location"))
	cookie := signedIn.Cookies()[0]
	require.True(t, cookie.HttpOnly)
	require.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
	overTLS := newVisitor(t, s).send(303, http.MethodGet, link, "", "X-Forwarded-Proto", "https")
	require.True(t, overTLS.Cookies()[0].Secure)
	ann.get(303, "/console") // A bidder is no operator.
	ann.signIn(outcrytest.AdminKey)

	ann.base = s.Join().URL
	require.Contains(t, ann.get(200, "/my/bids").Header.Get("Content-Security-Policy"),
		"default-src 'none'; script-src 'self';")
	ann.get(200, "/console")
	ann.send(303, http.MethodPost, "/sign-out", "")
	ann.get(401, "/my/bids")
}

func TestAConsoleSessionHidesItsKeyAndEndsWithIt(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	key := s.Post("/v1/keys", object{"name": "desk", "role": "support"}).Expect(201)
	secret := key.String("key")
	desk := newVisitor(t, s)
	desk.send(401, http.MethodPost, "/console/sign-in", "key=wrong")
	desk.send(401, http.MethodPost, "/console/sign-in", "key="+s.Bidder("ann").Credential)
	for next, want := range map[string]string{
		"/console/sales": "/console/sales", "https://elsewhere.example/": "/console", "//elsewhere.example": "/console",
	} {
		signedIn := desk.send(303, http.MethodPost, "/console/sign-in?next="+url.QueryEscape(next), "key="+secret)
		require.Equal(t, want, signedIn.Header.Get("Location"))
	}
	cookie := desk.signIn(secret).Cookies()[0]
	require.True(t, cookie.HttpOnly)
	require.Equal(t, http.SameSiteStrictMode, cookie.SameSite)
	s.WithCredential(cookie.Value).Get("/v1/outages").Expect(401)
	require.Equal(t, secret, s.Auth.Sessions.Open(cookie.Value).Credential)
	require.Zero(t, s.Auth.Sessions.Open(s.Auth.Sessions.Start(secret, time.Now())))
	require.Zero(t, s.Auth.Sessions.Open(cookie.Value[4:]))

	desk.get(200, "/console/v1/outages")
	desk.get(403, "/console/v1/nodes")
	s.Do(http.MethodDelete, "/v1/keys/"+key.String("id"), nil)
	desk.get(401, "/console/v1/outages")
	desk.get(303, "/console")
}

func TestOnlyOurOwnPagesCanUseASession(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.Edge.AllowedOrigins = []string{"*"} })
	id := s.Auction()
	ann := newVisitor(t, s)
	ann.get(303, "/?token="+s.Bidder("ann").Credential)
	ann.signIn(outcrytest.AdminKey)
	bids := "/v1/auctions/" + id + "/bids"
	for _, foreign := range [][]string{
		{"Origin", "https://elsewhere.example"}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		for _, path := range []string{
			"/my" + bids, "/console/v1/auctions/" + id + "/pause", "/sign-out", "/console/sign-in",
		} {
			ann.send(403, http.MethodPost, path, `{"amount": 1000}`, append(foreign, "Idempotency-Key", "k")...)
		}
		ann.send(403, http.MethodGet, "/my/v1/watch", "", append(foreign, "Upgrade", "websocket")...)
	}
	ann.send(401, http.MethodPost, bids, `{"amount": 1000}`, "Idempotency-Key", "k") // The API honours no cookie.
	ann.send(201, http.MethodPost, "/my"+bids, `{"amount": 1000}`, "Idempotency-Key", "k", "Origin", s.URL)
	ann.send(404, http.MethodPost, "/auctions/"+id+"/pay", "") // Only the demo simulates payment.
}

func TestEveryPageRespectsRolesAndKeepsMarkupAsText(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, func(c *node.Config) { c.WebhookAllow = []string{"127.0.0.1"} })
	receiver := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(receiver.Close)
	webhook := s.Post("/v1/webhooks", object{"url": receiver.URL}).Expect(201).String("id")
	sale := s.Post("/v1/sales", object{
		"title": markup, "seller_id": "house", "currency": "EUR", "time_zone": "UTC",
		"first_close_at": s.In(time.Hour), "stagger_ms": 7_200_000,
	}).Expect(201).String("id")
	var lots []object
	for i := range 2 {
		lots = append(lots, object{
			"lot_number": fmt.Sprint(i, "<i id=x>"), "title": markup, "description": markup,
			"category": markup, "starting_price": 1000,
		})
	}
	added := s.Post("/v1/sales/"+sale+"/lots", object{"lots": lots}).Expect(201)
	closed, open := added.String("items.0.id"), added.String("items.1.id")
	newVisitor(t, s).get(404, "/auctions/"+open) // a draft
	s.Post("/v1/sales/"+sale+"/publish", object{"reason": markup, "actor": markup}).Expect(200)
	const who = "ann" // The API refuses markup in an id.
	bidder := s.Bidder(who)
	bidder.Bid(closed, object{"amount": 1000}).Expect(201)
	bid := bidder.Bid(open, object{"amount": 1000}).Expect(201).Int("sequence")
	s.Advance(90 * time.Minute)

	requireText := func(page reply, shown bool) {
		t.Helper()
		require.NotContains(t, page.text, "<i id=x>", page.Request.URL)
		require.NotContains(t, page.text, "ZgotmplZ", page.Request.URL)
		require.Equal(t, shown, strings.Contains(page.text, "&lt;i id=x&gt;"), page.Request.URL)
	}
	v := newVisitor(t, s)
	v.get(303, "/?token="+bidder.Credential)
	for _, path := range []string{
		"/", "/?show=all", "/?q=" + url.QueryEscape(markup), "/sales/" + sale, "/auctions/" + open,
		"/auctions/" + closed, "/my/bids", "/my/inbox", "/my/statements/" + closed,
	} {
		requireText(v.get(200, path), true)
	}
	for path, status := range map[string]int{
		"/auctions/nonsense": 404, "/nowhere": 404, "/?cursor=x": 400, "/my/bids?standing=x": 400,
		"/my/statements/" + open + "?bidder=bob": 403,
	} {
		require.Contains(t, v.get(status, path).text, `id="problem"`)
	}

	const all = "admin host support analyst audit"
	auction := "/console/auctions/" + open
	pages := map[string]string{
		"/console": all, "/console/sales": all, "/console/sales/" + sale: all, "/console/search": all,
		auction: all, "/console/auctions/" + closed: all,
		"/console/sales/" + sale + "/results":                                "admin host analyst audit",
		"/console/sales/" + sale + "/results?by=buyer":                       "admin host analyst audit",
		"/console/bidder?id=" + who:                                          "admin host support audit",
		fmt.Sprint("/console/do/void-bid?auction=", open, "&sequence=", bid): "admin support",
		"/console/do/amend-auction?auction=" + open:                          "admin host",
		"/console/sales/" + sale + "/approvals":                              "admin host support audit",
		auction + "/verify":                                                  "admin support audit",
		auction + "/replay":                                                  "admin audit",
		auction + "/statement?bidder=" + who:                                 "admin support audit",
		"/console/analytics":                                                 "admin analyst audit",
	}
	plain := map[string]string{
		"/console/do/create-auction": "admin host", "/console/do/create-sale": "admin host",
		"/console/health": "admin audit", "/console/docs": all, "/console/outages": "admin support audit",
		"/console/keys": "admin audit", "/console/webhooks": "admin audit",
		"/console/webhooks/" + webhook: "admin audit",
	}
	for _, role := range auth.KeyRoles {
		v.signIn(s.As(role).Credential)
		for showsText, list := range map[bool]map[string]string{true: pages, false: plain} {
			for path, roles := range list {
				if strings.Contains(roles, string(role)) {
					requireText(v.get(200, path), showsText)
				} else {
					v.get(403, path)
				}
			}
		}
	}
	require.Equal(t, 1, s.Get("/v1/auctions/"+open).Int("bid_count"), "previews void nothing")

	outcrytest.Eventually(t, "the webhook is called", func() bool {
		return len(s.Get("/v1/webhooks/"+webhook+"/attempts").Items()) > 0
	})
	v.signIn(outcrytest.AdminKey)
	require.Contains(t, v.get(200, "/console/health").text, "Notices are not reaching "+receiver.URL)
	require.Regexp(t, `(?s)[1-9] waiting.*Send again now.*What is failing.*answered 404`,
		v.get(200, "/console/webhooks/"+webhook).text)

	docs := newVisitor(t, s).get(200, "/console/docs").text
	for _, route := range s.API.Routes() {
		require.Contains(t, docs, `id="`+route.ID+`"`)
	}
}

func TestATokenLinkSignsInOnlyAsAPageAndLeadsNowhereElse(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	v, query := newVisitor(t, s), "?token="+s.Bidder("eve").Credential

	require.Empty(t, v.send(http.StatusForbidden, http.MethodGet, "/"+query, "", "Sec-Fetch-Dest", "image").Cookies())
	require.Empty(t, v.send(http.StatusForbidden, http.MethodGet, "/"+query, "", "Accept", "image/avif,*/*").Cookies())
	require.Equal(t, "/shop.example", v.get(http.StatusSeeOther, "/%2Fshop.example"+query).Header.Get("Location"))
}
