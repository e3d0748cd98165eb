package api

import (
	"cmp"
	"strings"
	"time"

	"github.com/google/uuid"

	"outcry/domain"
)

// ByID is the input of a route about one auction, sale or key, or is embedded in it.
type ByID struct {
	ID uuid.UUID `path:"id" format:"uuid"`
}

// ByBidder is the input of a route about one bidder, or is embedded in it.
type ByBidder struct {
	BidderID string `path:"id" doc:"Your id for the bidder."`
}

// pagedByID is the input of a list under one auction or sale.
type pagedByID struct {
	ByID
	Paging
}

// withBody is the input of a write to one auction, sale or endpoint.
type withBody[Body any] struct {
	ByID
	Body Body
}

// optionalBody lets a write that needs no fields be sent without a body.
type optionalBody[Body any] struct {
	ByID
	Body *Body
}

// body is empty if none was sent.
func (in *optionalBody[Body]) body() *Body { return cmp.Or(in.Body, new(Body)) }

// queryTime reads an optional time.
func queryTime(field, text string) (t domain.Instant, _ error) {
	if text == "" {
		return 0, nil
	}
	if readTime(&t, text) != nil {
		return 0, invalid(field, "must be an RFC 3339 time such as 2030-01-31T18:00:00Z")
	}
	return max(t, 1), nil
}

// dateOrTime reads an optional time, or a date as its first instant in UTC.
func dateOrTime(field, text string) (t domain.Instant, _ error) {
	if len(text) == len(time.DateOnly) {
		text += "T00:00:00Z"
	}
	if text != "" && readTime(&t, text) != nil {
		return 0, invalid(field, "must be a date such as 2030-01-31, or an RFC 3339 time")
	}
	return t, nil
}

// readTime allows for a + that was not escaped, and so arrives as a space.
func readTime(into *domain.Instant, text string) error {
	return into.UnmarshalText([]byte(strings.ReplaceAll(text, " ", "+")))
}
