package web

import (
	"net/http"
	"slices"
	"strings"

	"outcry/api"
	"outcry/api/wire"
	"outcry/internal/auth"
)

// signedInAs is the header in which a page's script says whom the page was made for.
const signedInAs = "X-Signed-In-As"

var errSessionChanged = api.NewProblem(http.StatusConflict, "SESSION_CHANGED", "someone else has signed in")

// bridge serves the API to an area's scripts, with the session as the credential. The API itself honours no cookie.
func (s *Site) bridge(in *area) {
	relay := func(w http.ResponseWriter, r *http.Request) {
		// A WebSocket opens with a GET, so every method is checked as a write is.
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
		credential := s.session(in, r).Credential
		if s.isAnothers(r, credential) {
			w.Header().Set("Content-Type", wire.ProblemType)
			w.WriteHeader(http.StatusConflict)
			_ = api.EncodeProblem(w, errSessionChanged) // The visitor has left.
			return
		}
		if strings.HasSuffix(r.URL.Path, "/watch") {
			credential = "" // A socket can bid, and would outlive the session. The pages need only its public news.
		}
		r = r.Clone(r.Context())
		authorize(r, credential)
		s.api.ServeHTTP(w, r)
	}
	s.mux.Handle(in.Bridge+"/v1/", http.StripPrefix(in.Bridge, http.HandlerFunc(relay)))
	s.handle(in, "GET "+in.Bridge+"/session", auth.Public, func(v *visit) error { return answer(v, v.Who()) })
}

// isAnothers reports whether a page's request would go out as someone who has since signed in from another tab.
func (s *Site) isAnothers(r *http.Request, credential string) bool {
	expected, stated := r.Header[signedInAs]
	if !stated || credential == "" {
		return false
	}
	caller, err := s.api.Auth.Authenticate(r.Context(), credential)
	return err == nil && whoIs(caller) != expected[0]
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
