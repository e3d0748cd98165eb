package web

import (
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
)

// Images come from wherever a lot says. All else is this server's, and nothing is inline.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
	"img-src 'self' https: http:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// A visit is one request for a page. Templates reach its exported members.
type visit struct {
	auth.Caller
	Area       *area
	Previewing bool         // a bidder's page is being shown to the staff
	Faults     []wire.Fault // in the page's query, for the template "faults"

	site       *Site
	w          http.ResponseWriter
	r          *http.Request
	session    auth.Session
	credential string
	status     int   // of the reply
	failure    error // of the first call to the API that failed
}

func (s *Site) handle(in *area, pattern string, needs auth.Permission, page func(*visit) error) {
	s.mux.HandleFunc(pattern, s.serve(in, needs, page))
}

func (s *Site) serve(in *area, needs auth.Permission, page func(*visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Referrer-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		v := &visit{Area: in, site: s, w: w, r: r.WithContext(work.Keep(r.Context())), status: http.StatusOK}
		defer work.Release(v.r.Context())
		if err := v.open(needs, page); err != nil {
			v.fail(err)
		}
	}
}

func (v *visit) open(needs auth.Permission, page func(*visit) error) error {
	if v.site.origins.Check(v.r) != nil {
		return refusal(http.StatusForbidden, "another site's page sent this request")
	}
	if v.Area == bidders && v.r.Method == http.MethodGet && v.r.URL.Query().Has("token") {
		return v.followTokenLink()
	}
	v.session = v.site.session(v.Area, v.r)
	if err := v.identify(v.session.Credential); err != nil {
		return err
	}
	switch {
	case v.Can(needs):
		return page(v)
	case v.SignedIn():
		return refusal(http.StatusForbidden, "a key with the role "+string(v.Role)+" may not open this page")
	case v.SignInURL() != "" && v.r.Method == http.MethodGet:
		return v.redirect(v.SignInURL())
	}
	return refusal(http.StatusUnauthorized, "sign in to see this page")
}

func (v *visit) redirect(to string) error {
	if v.failure == nil {
		http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	}
	return v.failure
}

func refusal(status int, detail string) *wire.Problem {
	return &wire.Problem{Status: status, Detail: detail}
}

// fail shows what the API refused. Any other error is ours, and goes to the log alone.
func (v *visit) fail(err error) {
	problem, known := errors.AsType[*wire.Problem](err)
	if !known {
		v.site.api.Logger.Error("page failed", "route", v.r.Pattern, "error", err)
		problem = refusal(http.StatusInternalServerError, "the page could not be made; try again in a moment")
	}
	if problem.Status == http.StatusServiceUnavailable || problem.Status == http.StatusTooManyRequests {
		v.w.Header().Set("Retry-After", "1")
	}
	v.failure, v.status = nil, problem.Status
	if err := show(v, "problem", problem); err != nil {
		http.Error(v.w, problem.Detail, problem.Status)
	}
}

// keepFaults lets a page be shown although the API refused a part of its query, so that the form can say why.
func (v *visit) keepFaults() {
	if problem, refused := errors.AsType[*wire.Problem](v.failure); refused && len(problem.Errors) > 0 {
		v.failure, v.status, v.Faults = nil, problem.Status, problem.Errors
	}
}

// SignedIn reports whether the visitor has a session in this area.
func (v *visit) SignedIn() bool { return v.Role != auth.Anonymous }

// Now is the time that countdowns run on.
func (v *visit) Now() domain.Instant { return v.site.api.Clock.Now() }

// Demo is nil outside the demo.
func (v *visit) Demo() *Demo { return v.site.Demo }

// Param returns a parameter of the page's query.
func (v *visit) Param(name string) string { return strings.TrimSpace(v.r.URL.Query().Get(name)) }

// refreshing reports whether a script is asking for the page again, and will leave its data-keep parts as they are.
func (v *visit) refreshing() bool { return v.r.Header.Get("X-Refresh") != "" }

// At reports whether the page is the one at path.
func (v *visit) At(path string) bool { return v.r.URL.Path == path }

// With returns the page's address with one parameter changed, from the start of its lists.
func (v *visit) With(name, value string) string {
	query := v.r.URL.Query()
	maps.DeleteFunc(query, func(param string, _ []string) bool { return isPlace(param) })
	query.Del(name)
	if value != "" {
		query.Set(name, value)
	}
	return v.address(query)
}

func (v *visit) address(query url.Values) string {
	path := "/" + strings.TrimLeft(v.r.URL.Path, "/") // two slashes would name another host
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}
