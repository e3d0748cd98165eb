package web

import (
	"net/http"
	"slices"

	"outcry/api"
	"outcry/internal/auth"
)

// bridge serves the API to an area's scripts, with the session as the credential. The API itself honours no cookie.
func (s *Site) bridge(in *area) {
	relay := func(w http.ResponseWriter, r *http.Request) {
		// A WebSocket opens with a GET and can bid, so every method is checked as a write is.
		asWrite := *r
		asWrite.Method = http.MethodPost
		if s.origins.Check(&asWrite) != nil {
			http.Error(w, "another site's page sent this request", http.StatusForbidden)
			return
		}
		if s.mints(r) {
			http.Error(w, "tokens cannot be minted from these pages", http.StatusForbidden)
			return
		}
		r = r.Clone(r.Context())
		authorize(r, s.session(in, r))
		s.api.ServeHTTP(w, r)
	}
	s.mux.Handle(in.Bridge+"/v1/", http.StripPrefix(in.Bridge, http.HandlerFunc(relay)))
}

// mints reports whether a request is for a route that gives out a bidder's token. Only the host's own server has a use
// for one. To a person at the console, or a script with their session, it would show that bidder's maxima.
func (s *Site) mints(r *http.Request) bool {
	return slices.ContainsFunc(s.api.Routes(), func(route api.Route) bool {
		return route.Needs == auth.MintTokens && route.Path == r.URL.Path
	})
}

func authorize(r *http.Request, credential string) {
	r.Header.Del("Authorization")
	if credential != "" {
		r.Header.Set("Authorization", "Bearer "+credential)
	}
}
