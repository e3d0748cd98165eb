package web

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"

	"outcry/internal/view"
	"outcry/outbox/webhooks"
)

// A button opens a control.
type button struct {
	control
	URL string
}

// Called gives the button another label.
func (b button) Called(label string) button {
	b.Label = label
	return b
}

// Button leads to a control, if the visitor may use it. After its id come the names and values of its address.
func (v *visit) Button(id string, address ...string) ([]button, error) {
	c, route, known := v.site.control(id)
	if !known {
		return nil, errors.New("there is no control for " + id)
	}
	if !v.Can(route.Needs) {
		return nil, nil
	}
	query := url.Values{}
	for pair := range slices.Chunk(address, 2) {
		query.Set(pair[0], pair[1])
	}
	return []button{{c, (&url.URL{Path: "/console/do/" + id, RawQuery: query.Encode()}).String()}}, nil
}

// LotButtons, SaleButtons and WebhookButtons lead to the controls that apply to a subject now: those named, or all.
func (v *visit) LotButtons(l lot, only ...string) []button {
	return v.buttons(subject{Lot: &l}, "auction", l.ID, only)
}

func (v *visit) SaleButtons(s view.Sale, only ...string) []button {
	return v.buttons(subject{Sale: &s}, "sale", s.ID, only)
}

func (v *visit) WebhookButtons(e webhooks.Endpoint, only ...string) []button {
	return v.buttons(subject{Webhook: &e}, "webhook", e.ID, only)
}

func (v *visit) buttons(s subject, param string, id uuid.UUID, only []string) (buttons []button) {
	for _, c := range controls {
		if len(only) > 0 && !slices.Contains(only, c.Route) || c.Apart {
			continue
		}
		_, route, _ := v.site.control(c.Route)
		if strings.Contains(slotted(route), "{"+param+"}") && (c.When == nil || c.When(s)) {
			offered, _ := v.Button(c.Route, param, id.String())
			buttons = append(buttons, offered...)
		}
	}
	return buttons
}
