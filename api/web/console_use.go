package web

import (
	"cmp"
	"errors"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/client"
	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/internal/view"
	"outcry/outbox/webhooks"
)

// A subject is what a control acts on, as it stands now. A lot of a sale has both.
type subject struct {
	Lot     *lot
	Sale    *view.Sale
	Key     *auth.Key
	Webhook *webhooks.Endpoint
	Named   string // the bidder's id
}

// A use is one control, opened on one subject. The console only shows its form and reviews its request: the browser
// sends that to the API itself.
type use struct {
	*visit
	control
	subject

	route   api.Route
	members []member
	query   url.Values
	body    jsontext.Value // the request under review
}

// The parameter of a control's address that holds the {id} of each collection.
var idParams = map[string]string{
	"auctions": "auction", "sales": "sale", "bidders": "bidder_id", "keys": "key", "webhooks": "webhook",
}

// slotted is a route's path, with each parameter under the name that it has in a control's address.
func slotted(route api.Route) string {
	return strings.Replace(route.Path, "{id}", "{"+idParams[strings.Split(route.Path, "/")[2]]+"}", 1)
}

var slot = regexp.MustCompile(`\{(\w+)\}`)

func (s *Site) control(id string) (control, api.Route, bool) {
	c := slices.IndexFunc(controls, func(c control) bool { return c.Route == id })
	r := slices.IndexFunc(s.api.Routes(), func(r api.Route) bool { return r.ID == id })
	if c < 0 || r < 0 {
		return control{}, api.Route{}, false
	}
	return controls[c], s.api.Routes()[r], true
}

func openControl(v *visit) (*use, error) {
	c, route, known := v.site.control(v.r.PathValue("control"))
	switch {
	case !known:
		return nil, refusal(http.StatusNotFound, "there is no page at this address")
	case !v.Can(route.Needs):
		return nil, refusal(http.StatusForbidden, "a key with the role "+string(v.Role)+" may not do this")
	}
	u := &use{visit: v, control: c, route: route, query: v.r.URL.Query()}
	u.members = v.site.members(bodyOf(v.site.operation(route)), "")
	if strings.Contains(u.path(), "{bidder_id}") {
		u.members = append(u.members, member{path: "bidder_id"})
	}
	if u.readSubject(); v.failure == nil && c.When != nil && !c.When(u.subject) {
		return nil, refusal(http.StatusConflict, "“"+c.Label+"” is not possible as things stand now"+u.standing())
	}
	return u, v.failure
}

func (u *use) readSubject() {
	v, collection := u.visit, strings.Split(u.route.Path, "/")[2]
	u.Named = v.Param("bidder_id")
	if !strings.Contains(u.route.Path, "{id}") {
		return
	}
	id, _ := uuid.Parse(v.Param(idParams[collection]))
	path := client.Path(collection, id.String())
	switch collection {
	case "auctions":
		if u.Lot = get[*lot](v, path, nil); u.Lot != nil && u.Lot.SaleID != nil {
			u.Sale = get[*view.Sale](v, client.Path("sales", u.Lot.SaleID.String()), nil)
		}
	case "sales":
		u.Sale = get[*view.Sale](v, path, nil)
	case "webhooks":
		u.Webhook = get[*webhooks.Endpoint](v, path, nil)
	case "keys":
		keys := getAll[auth.Key](v, "/v1/keys", nil)
		if i := slices.IndexFunc(keys, func(key auth.Key) bool { return key.ID == id }); i >= 0 {
			u.Key = &keys[i]
		} else {
			v.failure = cmp.Or(v.failure, error(refusal(http.StatusNotFound, "there is no such key")))
		}
	}
}

func (u *use) standing() string {
	switch {
	case u.Lot != nil:
		return ". " + u.Lot.Name() + " is marked “" + u.Lot.Stage() + "”"
	case u.Sale != nil:
		return ". " + u.Sale.Title + " is marked “" + words(string(u.Sale.State)) + "”"
	case u.Webhook != nil && !u.Webhook.Enabled:
		return ". The webhook is disabled"
	}
	return ""
}

func showControl(v *visit) error {
	u, err := openControl(v)
	if err != nil {
		return err
	}
	return show(v, "console/control", u)
}

// reviewControl takes the request that the form would send, and answers with what that would do. The browser asks
// again just before it sends, and goes on only if the answer is the one that was confirmed.
func reviewControl(v *visit) error {
	u, err := openControl(v)
	if err == nil {
		u.body, err = io.ReadAll(http.MaxBytesReader(v.w, v.r.Body, api.MaxJSONBody))
		if err != nil {
			return refusal(http.StatusRequestEntityTooLarge, "the form holds too much")
		}
		err = showPart(v, "console/control", "review", u)
	}
	if problem, refused := errors.AsType[*wire.Problem](err); refused {
		v.w.Header().Set("Content-Type", wire.ProblemType)
		v.w.WriteHeader(problem.Status)
		return api.EncodeProblem(v.w, problem)
	}
	return err
}

// Bidder is the bidder that the control's address or its form names.
func (u *use) Bidder() string { return cmp.Or(u.Named, u.Sent("bidder_id")) }

// Sent is a member of the request under review, as text.
func (u *use) Sent(path string) string { return value{json: lookUp(u.body, path)}.Text() }

// Request is the method and the path, in which the browser fills what the form asks for.
func (u *use) Request() string { return u.route.Method + " " + u.path() }

func (u *use) path() string {
	return slot.ReplaceAllStringFunc(slotted(u.route), func(named string) string {
		return cmp.Or(url.PathEscape(u.Param(strings.Trim(named, "{}"))), named)
	})
}

// Patches reports whether what the request leaves out stays as it is.
func (u *use) Patches() bool { return u.route.Method == http.MethodPatch || u.Copies }

// Currency is the subject's, or else the API's default.
func (u *use) Currency() string {
	return cmp.Or(client.OrZero(u.Lot).Currency, client.OrZero(u.Sale).Currency, "USD")
}

// Confirm is the label of the button that sends the request.
func (u *use) Confirm() string {
	switch {
	case u.route.Method == http.MethodPatch:
		return "Save the changes"
	case strings.HasPrefix(u.Label, "New "):
		return "Create"
	}
	return u.Label
}

// Back is the subject's page.
func (u *use) Back() string {
	switch {
	case u.Lot != nil:
		return "/console/auctions/" + u.Lot.ID.String()
	case u.Sale != nil:
		return "/console/sales/" + u.Sale.ID.String()
	}
	return operators.Home
}

// present is the JSON of what the control edits, whose members have the names that they have in the request.
func (u *use) present() (text jsontext.Value) {
	switch {
	case !u.Edits:
	case u.Route == "approve-bidder":
		text, _ = json.Marshal(u.Approval())
	case u.Lot != nil:
		text, _ = json.Marshal(u.Lot)
	case u.Sale != nil:
		text, _ = json.Marshal(u.Sale)
	default:
		text, _ = json.Marshal(u.Webhook)
	}
	return text
}

// Own runs the control's own template of a kind, "ask" or "effect", if it has one.
func (u *use) Own(kind string) (template.HTML, error) {
	own := u.site.templates["console/control"].Lookup(kind + "-" + u.Route)
	if own == nil {
		return "", u.failure
	}
	var html strings.Builder
	err := own.Execute(&html, u)
	return template.HTML(html.String()), cmp.Or(u.failure, err)
}
