package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/puddle/v2"

	"outcry/api/watch"
	"outcry/commands"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/replies"
	"outcry/outbox/webhooks"
	"outcry/projections"
)

const problemType = "application/problem+json"

// Problem is an error as a client sees it (RFC 9457).
type Problem struct { //nolint:errname // It is the name in RFC 9457 and in generated clients.
	Type   string  `json:"type"`
	Title  string  `json:"title"`
	Status int     `json:"status"`
	Code   string  `json:"code" doc:"A stable name for the cause." example:"VALIDATION"`
	Detail string  `json:"detail" doc:"The cause in words, which may change."`
	Errors []Fault `json:"errors,omitempty"`

	retryAfter time.Duration
}

// Fault is one thing wrong with a request: a field of it, or a cell of an uploaded sheet.
type Fault struct {
	Field   string  `json:"field,omitzero"`
	Line    *int    `json:"line,omitzero" doc:"For a sheet. 0 is the whole file."`
	Column  *string `json:"column,omitzero" doc:"For a sheet. Empty if no one column is the cause."`
	Message string  `json:"message"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (*Problem) ContentType(string) string { return problemType }

func problem(status int, code, detail string) *Problem {
	return &Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Code: code, Detail: detail}
}

// invalid is a 400 whose message continues the field's name: invalid("limit", "must be positive").
func invalid(field, message string) *Problem {
	p := problem(http.StatusBadRequest, "VALIDATION", field+" "+message)
	p.Errors = []Fault{{Field: field, Message: message}}
	return p
}

func notFound(thing string) *Problem {
	return problem(http.StatusNotFound, "NOT_FOUND", "no such "+thing)
}

func unavailable(detail string) *Problem {
	return problem(http.StatusServiceUnavailable, "UNAVAILABLE", detail)
}

// knownErrors are the errors whose own text is fit for a client.
var knownErrors = []struct {
	err    error
	status int
	code   string
}{
	{auth.ErrUnauthenticated, http.StatusUnauthorized, "UNAUTHENTICATED"},
	{replies.ErrOutcomeUnknown, http.StatusConflict, "OUTCOME_UNKNOWN"},
	{auth.ErrForbidden, http.StatusForbidden, "FORBIDDEN"},
	{auth.ErrInvalidKey, http.StatusBadRequest, "VALIDATION"},
	{auth.ErrNoSuchKey, http.StatusNotFound, "NOT_FOUND"},
	{auth.ErrUnconfirmed, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{auth.ErrKeyNameTaken, http.StatusConflict, "NAME_TAKEN"},
	{watch.ErrHandshake, http.StatusBadRequest, "VALIDATION"},
	{watch.ErrForeignOrigin, http.StatusForbidden, "FORBIDDEN"},
	{watch.ErrOtherBidder, http.StatusForbidden, "FORBIDDEN"},
	{watch.ErrTooMany, http.StatusTooManyRequests, "TOO_MANY"},
	{watch.ErrUnavailable, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{webhooks.ErrNoEndpoint, http.StatusNotFound, "NOT_FOUND"},
	{webhooks.ErrNoDelivery, http.StatusNotFound, "NOT_FOUND"},
	{webhooks.ErrTooManyEndpoints, http.StatusConflict, "TOO_MANY_ENDPOINTS"},
	{replies.ErrMismatch, http.StatusUnprocessableEntity, "IDEMPOTENCY_MISMATCH"},
	{work.ErrShed, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{commands.ErrBusy, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{commands.ErrUnavailable, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{eventlog.ErrUnconfirmed, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{eventlog.ErrLostHistory, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{projections.ErrNotYet, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{replies.ErrStillRunning, http.StatusServiceUnavailable, "UNAVAILABLE"},
}

// problemFor is the one place where errors become HTTP. One that it does not know is a 500 that tells nothing.
func problemFor(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if bad, ok := errors.AsType[*domain.Invalid](err); ok {
		return invalid(bad.Field, bad.Message)
	}
	if refusal, ok := errors.AsType[*domain.Refusal](err); ok {
		return refused(refusal)
	}
	if limited, ok := errors.AsType[*auth.RateLimitError](err); ok {
		p := problem(http.StatusTooManyRequests, "RATE_LIMITED", limited.Error())
		p.retryAfter = limited.RetryAfter()
		return p
	}
	for _, known := range knownErrors {
		if errors.Is(err, known.err) {
			return problem(known.status, known.code, err.Error())
		}
	}
	if damaged, ok := errors.AsType[*eventlog.Damaged](err); ok { // Its cause could quote a secret.
		return problem(http.StatusInternalServerError, "DAMAGED",
			fmt.Sprintf("event %d of %s cannot be read, so it is stopped; all else goes on", damaged.Sequence, damaged.Stream))
	}
	if isPassing(err) {
		return unavailable("the database did not answer in time; send the request again, with the same Idempotency-Key")
	}
	return problem(http.StatusInternalServerError, "INTERNAL", "the server failed; its log has the cause under this reply's "+requestIDHeader)
}

func refused(refusal *domain.Refusal) *Problem {
	status := http.StatusConflict
	switch refusal.Code {
	case domain.CodeNotFound:
		status = http.StatusNotFound
	case domain.CodeTooManyBids:
		status = http.StatusTooManyRequests
	case domain.CodeIdempotencyMismatch:
		status = http.StatusUnprocessableEntity
	}
	p := problem(status, string(refusal.Code), refusal.Message)
	if refusal.Field != "" {
		p.Errors = []Fault{{Field: refusal.Field, Message: refusal.Message}}
	}
	return p
}

// isPassing reports whether trying again may help: the database is out of reach, overloaded, restarting or a standby.
func isPassing(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && slices.ContainsFunc(
		[]string{"08", "40", "53", "57", "25006", "55P03"},
		func(class string) bool { return strings.HasPrefix(refusal.Code, class) },
	) {
		return true
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[net.Error](err)
	return connecting || network || errors.Is(err, puddle.ErrClosedPool) ||
		pgconn.SafeToRetry(err) || errors.Is(err, context.Canceled) ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

// fail answers with the problem that err stands for.
func (s *Server) fail(c *gin.Context, err error) {
	p := problemFor(err)
	header := c.Writer.Header()
	if p.Status == http.StatusInternalServerError {
		s.Logger.Error("request failed", "request_id", header.Get(requestIDHeader), "method", c.Request.Method, "route", c.FullPath(), "error", err)
	}
	if c.Writer.Written() {
		panic(http.ErrAbortHandler)
	}
	switch p.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(p.retryAfter.Seconds())))))
	}
	header.Del("Content-Disposition")
	header.Set("Content-Type", problemType)
	c.Abort()
	c.Status(p.Status)
	_ = encodeProblem(c.Writer, p) // A client that has gone needs no answer.
}

// encodeProblem allows invalid UTF-8, which a message may quote from the request.
func encodeProblem(w io.Writer, p any) error {
	return json.MarshalWrite(w, p, jsontext.AllowInvalidUTF8(true))
}
