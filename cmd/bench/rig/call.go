package rig

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"outcry/cmd/bench/must"
)

// A Request is a single call, for setting up or timing. Load comes from package load.
type Request struct {
	Method string // GET by default
	Path   string
	Body   string
	Header http.Header // replaces the defaults: the admin key, JSON and a new idempotency key
}

// A Status is that of a reply that was not 2xx.
type Status int

func (s Status) Error() string { return fmt.Sprintf("%d %s", int(s), http.StatusText(int(s))) }

// Call asks the first server, and copies the reply's body to out. Any status but 2xx is an error that wraps a Status.
func (r *Rig) Call(request Request, out io.Writer) error {
	return r.send(r.Context, r.Ports[0], request, out)
}

// SignIn returns the cookie of a session in the console.
func (r *Rig) SignIn() *http.Cookie {
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.PostForm("http://"+address(r.Ports[0])+"/console/sign-in", url.Values{"key": {r.Key}})
	must.Succeed(err)
	defer reply.Body.Close()
	return must.Get(http.ParseSetCookie(reply.Header.Get("Set-Cookie")))
}

// Pprof copies one of the first node's profiles to out. The name may end in a query.
func (r *Rig) Pprof(name string, out io.Writer) {
	must.Succeed(r.send(r.Context, r.metricsPort, Request{Path: "/debug/pprof/" + name}, out))
}

func (r *Rig) send(ctx context.Context, port int, call Request, out io.Writer) error {
	method, target := cmp.Or(call.Method, http.MethodGet), "http://"+address(port)+call.Path
	request := must.Get(http.NewRequestWithContext(ctx, method, target, strings.NewReader(call.Body)))
	request.Header.Set("Authorization", "Bearer "+r.Key)
	if method != http.MethodGet {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", uuid.NewString())
	}
	maps.Copy(request.Header, call.Header)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		detail, _ := io.ReadAll(io.LimitReader(reply.Body, 500))
		return fmt.Errorf("%s %s: %w: %s", method, call.Path, Status(reply.StatusCode), detail)
	}
	_, err = io.Copy(out, reply.Body)
	return err
}
