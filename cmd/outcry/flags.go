package main

import (
	"cmp"
	"fmt"
	"reflect"
	"time"

	"github.com/alecthomas/kong"
	"github.com/go-json-experiment/json"

	"outcry/api/wire"
	"outcry/domain"
	"outcry/internal/sheets/lotsheet"
)

// A flagReader turns flags, as they were typed, into the values of a request. An empty flag is one that was left out.
// It keeps its first error, so that a request can be written as one literal. After one, call sends nothing.
type flagReader struct {
	currency string
	err      error
}

// in sets the currency of amounts, given the error of looking it up.
func (r *flagReader) in(currency string, err error) *flagReader {
	r.currency, r.err = currency, cmp.Or(r.err, err)
	return r
}

func (r *flagReader) check(field string, err error) {
	if err != nil {
		r.err = cmp.Or(r.err, fmt.Errorf("%s: %w", field, err))
	}
}

// amount reads major units.
func (r *flagReader) amount(field, text string) *domain.Money {
	if text == "" {
		return nil
	}
	minor, err := lotsheet.ParseAmount(text, lotsheet.Options{Currency: r.currency, Locale: "en"})
	r.check(field, err)
	return &minor
}

func (r *flagReader) instant(field, text string) (t domain.Instant) {
	if text != "" {
		r.check(field, t.UnmarshalText([]byte(text)))
	}
	return t
}

// rules refuses a name that it does not know, which would otherwise never reach the server to be refused.
func (r *flagReader) rules(text string) (rules *domain.Overrides) {
	if text != "" {
		r.check("rules", json.Unmarshal([]byte(text), &rules, json.RejectUnknownMembers(true)))
	}
	return rules
}

// readMillis lets a flag be a domain.Millis, typed as in 15m.
func readMillis(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("duration", &text); err != nil {
		return err
	}
	d, err := time.ParseDuration(text)
	target.SetInt(d.Milliseconds())
	return err
}

// causeFlags say who asks for a change, and why.
type causeFlags struct {
	Actor  string `help:"Who is acting, as recorded in the event."`
	Reason string `help:"Why, as recorded in the event."`
}

func (c causeFlags) why() wire.Why { return wire.Why{Actor: c.Actor, Reason: c.Reason} }
