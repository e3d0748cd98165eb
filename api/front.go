package api

import (
	"io"
	"net/http"
	"sync/atomic"

	"outcry/api/wire"
)

// A Front is the handler of a socket that stays open while the parts behind it are replaced.
// The zero value has nothing behind it.
type Front struct{ behind atomic.Pointer[http.Handler] }

// Open sends requests to a handler from now on.
func (f *Front) Open(handler http.Handler) { f.behind.Store(&handler) }

// Shut answers requests with 503 from now on.
func (f *Front) Shut() { f.behind.Store(nil) }

func (f *Front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if handler := f.behind.Load(); handler != nil {
		(*handler).ServeHTTP(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	if r.URL.Path == "/healthz" {
		w.Header().Set("Content-Type", jsonType)
		_, _ = io.WriteString(w, `{"status":"ok"}`) // A client that has gone needs no answer.
		return
	}
	w.Header().Set("Content-Type", wire.ProblemType)
	w.Header().Set("Retry-After", "1")
	w.WriteHeader(http.StatusServiceUnavailable)
	_ = EncodeProblem(w, Unavailable("this server is starting afresh, since what it held may no longer be true"))
}
