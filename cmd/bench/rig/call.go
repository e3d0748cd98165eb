package rig

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"

	"outcry/cmd/bench/load"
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

// Call copies the reply's body to out. Any status but 2xx is an error, which wraps a Status.
func (s *Server) Call(ctx context.Context, r Request, out io.Writer) error {
	return s.call(ctx, s.Port, r, out)
}

// SignIn returns the cookie of a session in the console.
func (s *Server) SignIn(ctx context.Context) (*http.Cookie, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address(s.Port)+"/console/sign-in", strings.NewReader("key="+url.QueryEscape(s.key)))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	reply, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	return http.ParseSetCookie(reply.Header.Get("Set-Cookie"))
}

// HeapProfile records what a node's memory is held by.
func (s *Server) HeapProfile(ctx context.Context, out io.Writer) error {
	return s.call(ctx, s.metricsPort, Request{Path: "/debug/pprof/heap"}, out)
}

// Profile records where a node spends its CPU, for the given time in whole seconds.
func (s *Server) Profile(ctx context.Context, length time.Duration, out io.Writer) error {
	return s.call(ctx, s.metricsPort, Request{Path: fmt.Sprintf("/debug/pprof/profile?seconds=%d", max(1, length/time.Second))}, out)
}

// LiveMemory has a node collect its garbage, and returns the bytes of heap and stack in use.
func (s *Server) LiveMemory(ctx context.Context) (int64, error) {
	var profile bytes.Buffer
	err := s.call(ctx, s.metricsPort, Request{Path: "/debug/pprof/heap?gc=1&debug=1"}, &profile)
	return load.Number(profile.Bytes(), "# HeapAlloc = ") + load.Number(profile.Bytes(), "# Stack = "), err
}

func (s *Server) call(ctx context.Context, port int, r Request, out io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodGet), "http://"+address(port)+r.Path, strings.NewReader(r.Body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	if request.Method != http.MethodGet {
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Idempotency-Key", uuid.NewString())
	}
	for name, values := range r.Header {
		request.Header[name] = values
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		detail, _ := io.ReadAll(io.LimitReader(reply.Body, 500))
		return fmt.Errorf("%s %s: %w: %s", request.Method, r.Path, Status(reply.StatusCode), detail)
	}
	_, err = io.Copy(out, reply.Body)
	return err
}
