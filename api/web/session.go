package web

import (
	"errors"
	"net/http"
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
	maxSignInForm      = 4 << 10
)

// session returns the credential in an area's cookie, or "". No node stores a session, so every node knows it.
func (s *Site) session(in *area, r *http.Request) string {
	cookie, err := r.Cookie(in.cookie)
	switch {
	case err != nil:
		return ""
	case in.Console:
		return s.api.Auth.Signer.Unseal(cookie.Value)
	case auth.LooksLikeToken(cookie.Value):
		return cookie.Value
	}
	return ""
}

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

func (v *visit) setSession(value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: v.Area.cookie, Value: value, Path: v.Area.Home, MaxAge: int(life.Seconds()),
		HttpOnly: true, SameSite: v.Area.sameSite, Secure: v.secure(),
	})
}

func (v *visit) endSession() { v.setSession("", -time.Second) }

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
	session, _, err := v.site.api.Auth.Signer.Mint(v.BidderID, time.Until(v.Expires))
	if err != nil {
		return err
	}
	v.setSession(session, time.Until(v.Expires)+time.Second)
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
	v.setSession(v.site.api.Auth.Signer.Seal(v.credential, consoleSessionLife), consoleSessionLife)
	if next := v.Param("next"); strings.HasPrefix(next, operators.Home+"/") && !strings.Contains(next, `\`) {
		return v.redirect(next)
	}
	return v.redirect(operators.Home)
}

func signOut(v *visit) error {
	v.endSession()
	return v.redirect(v.Area.Home)
}
