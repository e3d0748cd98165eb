package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"outcry/internal/auth"
)

// An area is a part of the site with a session of its own, so that one browser can be a bidder and an operator at once.
type area struct {
	Home    string
	Bridge  string // the prefix under which its scripts reach the API
	Console bool

	cookie   string
	sameSite http.SameSite
}

var (
	// Lax, since a bidder arrives by a link from the host's site.
	bidders   = &area{Home: "/", Bridge: "/my", cookie: "outcry_bidder", sameSite: http.SameSiteLaxMode}
	operators = &area{
		Home: "/console", Bridge: "/console", Console: true,
		cookie: "outcry_console", sameSite: http.SameSiteStrictMode,
	}
)

const (
	consoleSessionLife = 12 * time.Hour
	// A cookie outlives its session by this, so that the pages can say why the visitor is no longer signed in.
	endedSessionNotice = 12 * time.Hour
	maxSignInForm      = 4 << 10
)

// session returns the one in an area's cookie, which is zero if there is none.
func (s *Site) session(in *area, r *http.Request) auth.Session {
	cookie, err := r.Cookie(in.cookie)
	if err != nil {
		return auth.Session{}
	}
	return s.api.Auth.Sessions.Open(cookie.Value)
}

// SessionEnded reports whether the visitor has a cookie that no longer signs them in.
func (v *visit) SessionEnded() bool {
	_, err := v.r.Cookie(v.Area.cookie)
	return err == nil && !v.SignedIn()
}

// SessionLeft is how many milliseconds the session has to run.
func (v *visit) SessionLeft() int64 { return time.Until(v.session.Expires).Milliseconds() }

// Who tells the visitor from anyone else who could sign in to the area. It is empty for nobody.
func (v *visit) Who() string { return whoIs(v.Caller) }

func whoIs(caller auth.Caller) string { return cmp.Or(caller.BidderID, caller.KeyName) }

// identify leaves the visitor signed out if the credential has expired, is revoked or belongs to the other area.
func (v *visit) identify(credential string) error {
	caller, err := v.site.api.Auth.Authenticate(v.r.Context(), credential)
	switch {
	case errors.Is(err, auth.ErrUnauthenticated):
		return nil
	case errors.Is(err, auth.ErrUnconfirmed):
		return refusal(http.StatusServiceUnavailable, err.Error())
	case err == nil && caller.IsKey() == v.Area.Console:
		v.Caller, v.credential = caller, credential
	}
	return err
}

func (v *visit) startSession(credential string, expires time.Time) {
	v.setCookie(v.site.api.Auth.Sessions.Start(credential, expires), time.Until(expires)+endedSessionNotice)
}

func (v *visit) setCookie(value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.Area.cookie, Value: value, Path: v.Area.Home, MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: v.Area.sameSite, Secure: v.secure(),
	})
}

func (v *visit) secure() bool {
	return v.r.TLS != nil || v.r.Header.Get("X-Forwarded-Proto") == "https"
}

// followTokenLink moves a token from the address to a cookie.
func (v *visit) followTokenLink() error {
	// A lot's picture can name this address, and must not change who is signed in. Plain HTTP has no Sec-Fetch-Dest.
	dest := v.r.Header.Get("Sec-Fetch-Dest")
	if dest != "" && dest != "document" || strings.HasPrefix(v.r.Header.Get("Accept"), "image/") {
		return refusal(http.StatusForbidden, "a sign-in link must be opened as a page")
	}
	if err := v.identify(v.Param("token")); err != nil {
		return err
	}
	if !v.SignedIn() {
		// Not a redirect to the login, which would go round for ever if the host made bad tokens.
		return refusal(http.StatusUnauthorized, "this sign-in link has expired or is not valid")
	}
	// Browsers drop a cookie of over 4,096 bytes, and the host's token may be larger. Outcry's own never is.
	token, _, err := v.site.api.Auth.Signer.Mint(v.BidderID, time.Until(v.Expires))
	if err != nil {
		return err
	}
	v.startSession(token, v.Expires)
	return v.redirect(v.With("token", ""))
}

// SignInURL leads to where the visitor can sign in, and back to this page. It is empty if there is no such place.
func (v *visit) SignInURL() string {
	here := v.With("token", "")
	if v.Area.Console {
		return "/console/sign-in?" + url.Values{"next": {here}}.Encode()
	}
	login, err := url.Parse(v.site.LoginURL)
	if err != nil || v.site.LoginURL == "" {
		return ""
	}
	scheme := "http://"
	if v.secure() {
		scheme = "https://"
	}
	query := login.Query()
	query.Set("return_to", scheme+v.r.Host+here)
	login.RawQuery = query.Encode()
	return login.String()
}

type signInPage struct{ Refused bool }

func signInForm(v *visit) error { return show(v, "console/sign-in", signInPage{}) }

func signIn(v *visit) error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxSignInForm)
	v.Caller = auth.Caller{}
	if err := v.identify(strings.TrimSpace(v.r.PostFormValue("key"))); err != nil {
		return err
	}
	if !v.SignedIn() {
		v.status = http.StatusUnauthorized
		return show(v, "console/sign-in", signInPage{Refused: true})
	}
	v.startSession(v.credential, time.Now().Add(consoleSessionLife))
	if next := v.Param("next"); strings.HasPrefix(next, operators.Home+"/") && !strings.Contains(next, `\`) {
		return v.redirect(next)
	}
	return v.redirect(operators.Home)
}

// signOut keeps the cookie if the session cannot be ended, so that the visitor can try again.
func signOut(v *visit) error {
	if v.SignedIn() {
		limited := v.site.api.Gate.CountWrite(v.Caller, netip.Addr{})
		if limited != nil || v.site.api.Auth.Sessions.End(v.r.Context(), v.session) != nil {
			return refusal(http.StatusServiceUnavailable, "you are still signed in; try again in a moment")
		}
	}
	v.setCookie("", -time.Second)
	return v.redirect(v.Area.Home)
}
