package main

import (
	"context"
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/api/client"
	"outcry/internal/sheets/lotsheet"
)

// fields is a request's JSON body, made of the flags that were given.
type fields map[string]any

// with adds the values that are not zero. A flag for which zero means something is a pointer.
func (f fields) with(more fields) fields {
	for name, value := range more {
		if !reflect.ValueOf(value).IsZero() {
			f[name] = value
		}
	}
	return f
}

// amounts holds money flags as they were typed, in major units, by their names in the API.
type amounts map[string]string

func (f fields) addAmounts(typed amounts, currency string) error {
	for name, text := range typed {
		if text == "" {
			continue
		}
		minor, err := lotsheet.ParseAmount(text, lotsheet.Options{Currency: currency, Locale: "en"})
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		f[name] = minor
	}
	return nil
}

func millis(d *time.Duration) *int64 {
	if d == nil {
		return nil
	}
	return new(d.Milliseconds())
}

// jsonFlag is a flag that holds JSON.
type jsonFlag string

// MarshalJSON passes the flag on as it was typed.
func (j jsonFlag) MarshalJSON() ([]byte, error) { return []byte(j), nil }

// Validate is called by kong.
func (j jsonFlag) Validate() error {
	if j == "" {
		return nil
	}
	return json.Unmarshal([]byte(j), new(map[string]jsontext.Value))
}

// causeFlags say who asks for a change, and why.
type causeFlags struct {
	Actor  string `help:"Who is acting, as recorded in the event."`
	Reason string `help:"Why, as recorded in the event."`
}

func (c causeFlags) body(more fields) fields {
	return fields{}.with(fields{"actor": c.Actor, "reason": c.Reason}).with(more)
}

// currencyOf asks for the currency of an auction or a sale.
func (f remoteFlags) currencyOf(ctx context.Context, collection, id string) (string, error) {
	reply, err := client.Ask[struct {
		Currency string `json:"currency"`
	}](ctx, f.client(), get(nil, collection, id))
	return reply.Currency, err
}

// priced adds amounts to a body, in the currency of an auction or a sale.
func (f remoteFlags) priced(ctx context.Context, body fields, typed amounts, collection, id string) error {
	currency, err := f.currencyOf(ctx, collection, id)
	if err != nil {
		return err
	}
	return body.addAmounts(typed, currency)
}
