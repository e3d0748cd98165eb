package api

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/api/wire"
	"outcry/domain"
)

// ByID is the input of a route about one auction, sale or key, or is embedded in it.
type ByID struct {
	ID uuid.UUID `path:"id" format:"uuid"`
}

// AuctionID is ByID for a Direct route.
func AuctionID(c *gin.Context) (uuid.UUID, error) {
	id, err := uuid.Parse(c.Param("id"))
	if err != nil {
		return id, domain.ErrNoAuction
	}
	return id, nil
}

// ByBidder is the input of a route about one bidder, or is embedded in it.
type ByBidder struct {
	BidderID string `path:"id" doc:"Your id for the bidder."`
}

// Resolve implements huma.Resolver. It refuses a token that is another bidder's.
func (in *ByBidder) Resolve(ctx huma.Context) []error {
	if _, err := callOf(ctx.Context()).Caller.ActingFor(in.BidderID); err != nil {
		return []error{err}
	}
	return nil
}

// PagedByID is the input of a list under one auction or sale.
type PagedByID struct {
	ByID
	Paging
}

// WithBody is the input of a write to one auction, sale or endpoint.
type WithBody[Body any] struct {
	ByID
	Body Body
}

// OptionalBody lets a write that needs no fields be sent without a body.
type OptionalBody[Body any] struct {
	ByID
	Body *Body // empty if none was sent, and never nil in a handler
}

// Resolve implements huma.Resolver.
func (in *OptionalBody[Body]) Resolve(huma.Context) []error {
	in.Body = cmp.Or(in.Body, new(Body))
	return nil
}

// Previewed is the input of a write with a dry run. It takes that in the query too, as an import does, so that a
// preview is never mistaken for the real thing.
type Previewed[Body wire.Previewable] struct {
	DryRun  bool   `query:"dry_run" doc:"The same as in the body."`
	Preview string `query:"preview" doc:"The same as in the body."`
	Body    Body
}

// Previewing reports whether only a dry run is asked for, and what an earlier one promised.
func (in *Previewed[Body]) Previewing() (dryRun bool, _ domain.Promise) {
	dryRun, token := in.Body.Previewed()
	return dryRun || in.DryRun, domain.Promise{Preview: cmp.Or(token, in.Preview)}
}

// CorrectionOf is Previewed for one auction.
type CorrectionOf[Body wire.Previewable] struct {
	ByID
	Previewed[Body]
}

// Time is a time in a query. Its Instant is 0 only if it was left out.
type Time struct{ Instant domain.Instant }

// UnmarshalText reads an RFC 3339 time.
func (t *Time) UnmarshalText(text []byte) error {
	if readTime(&t.Instant, string(text)) != nil {
		return errors.New("must be an RFC 3339 time such as 2030-01-31T18:00:00Z")
	}
	t.Instant = max(t.Instant, 1)
	return nil
}

// DateOrTime is a time in a query that may be given as a date.
type DateOrTime struct {
	Instant domain.Instant
	IsDate  bool
}

// UnmarshalText takes a date as its first instant in UTC.
func (t *DateOrTime) UnmarshalText(text []byte) error {
	t.IsDate = readTime(&t.Instant, string(text)) != nil
	if t.IsDate && readTime(&t.Instant, string(text)+"T00:00:00Z") != nil {
		return errors.New("must be a date such as 2030-01-31, or an RFC 3339 time")
	}
	return nil
}

// readTime allows for a + that was not escaped, and so arrives as a space.
func readTime(into *domain.Instant, text string) error {
	return into.UnmarshalText([]byte(strings.ReplaceAll(text, " ", "+")))
}

const notText = "must be UTF-8 text with no NUL"

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

// inputProblem replaces huma's reply to an input that it refuses.
func inputProblem(_ int, message string, causes ...error) huma.StatusError {
	const mostFaults = 20
	p := NewProblem(http.StatusBadRequest, "VALIDATION", message)
	var sentences []string
	for _, cause := range causes[:min(len(causes), mostFaults)] {
		detail, ok := errors.AsType[*huma.ErrorDetail](cause)
		if !ok { // It is a resolver's.
			return ProblemFor(cause)
		}
		if detail.Location == "path.id" {
			return notFound("id")
		}
		fault := faultOf(detail)
		p.Errors = append(p.Errors, fault)
		sentences = append(sentences, fault.Field+": "+fault.Message)
	}
	p.Detail = cmp.Or(strings.Join(sentences, "; "), message)
	return p
}

func faultOf(detail *huma.ErrorDetail) wire.Fault {
	location, message := detail.Location, detail.Message
	if missing, ok := strings.CutPrefix(message, "expected required property "); ok {
		location, message = location+"."+strings.TrimSuffix(missing, " to be present"), "is required"
	}
	if _, field, ok := strings.Cut(location, "."); ok {
		location = field
	}
	return wire.Fault{Field: location, Message: strings.TrimPrefix(message, "invalid value: ")}
}
