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

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/puddle/v2"

	"outcry/api/wire"
	"outcry/commands"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/work"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/replies"
	"outcry/outbox/webhooks"
	"outcry/projections"
	"outcry/projections/stored"
)

// NewProblem returns an error that reaches the client as it is. Wrapped, it has the text of the whole error.
func NewProblem(status int, code, detail string) *wire.Problem {
	return &wire.Problem{
		Type: "about:blank", Title: http.StatusText(status), Status: status, Code: code, Detail: detail,
	}
}

// Invalid is a 400 whose message continues the field's name: invalid("limit", "must be positive").
func Invalid(field, message string) *wire.Problem {
	p := NewProblem(http.StatusBadRequest, "VALIDATION", field+" "+message)
	p.Errors = []wire.Fault{{Field: field, Message: message}}
	return p
}

func notFound(thing string) *wire.Problem {
	return NewProblem(http.StatusNotFound, "NOT_FOUND", "no such "+thing)
}

// Unavailable is a 503, which tells the client to try again.
func Unavailable(detail string) *wire.Problem {
	return NewProblem(http.StatusServiceUnavailable, "UNAVAILABLE", detail)
}

// knownErrors are the errors whose own text is fit for a client.
var knownErrors = []struct {
	err    error
	status int
	code   string
}{
	{auth.ErrUnauthenticated, http.StatusUnauthorized, "UNAUTHENTICATED"},
	{replies.ErrOutcomeUnknown, http.StatusConflict, "OUTCOME_UNKNOWN"},
	{replies.ErrWithheld, http.StatusConflict, string(domain.CodeTakenDown)},
	{auth.ErrForbidden, http.StatusForbidden, "FORBIDDEN"},
	{auth.ErrInvalidKey, http.StatusBadRequest, "VALIDATION"},
	{auth.ErrNoSuchKey, http.StatusNotFound, "NOT_FOUND"},
	{auth.ErrUnconfirmed, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{auth.ErrKeyNameTaken, http.StatusConflict, "NAME_TAKEN"},
	{webhooks.ErrNoEndpoint, http.StatusNotFound, "NOT_FOUND"},
	{webhooks.ErrNoDelivery, http.StatusNotFound, "NOT_FOUND"},
	{webhooks.ErrDisabled, http.StatusConflict, "ENDPOINT_DISABLED"},
	{webhooks.ErrTooManyEndpoints, http.StatusConflict, "TOO_MANY_ENDPOINTS"},
	{stored.ErrUnknownCursor, http.StatusConflict, "CURSOR_UNKNOWN"},
	{replies.ErrMismatch, http.StatusUnprocessableEntity, "IDEMPOTENCY_MISMATCH"},
	{work.ErrShed, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{commands.ErrBusy, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{commands.ErrUnavailable, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{eventlog.ErrUnconfirmed, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{eventlog.ErrLostHistory, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{projections.ErrNotYet, http.StatusServiceUnavailable, "UNAVAILABLE"},
	{replies.ErrStillRunning, http.StatusServiceUnavailable, "UNAVAILABLE"},
}

// ProblemFor is the one place where errors become HTTP. One that it does not know is a 500 that tells nothing.
func ProblemFor(err error) *wire.Problem {
	if p, ok := errors.AsType[*wire.Problem](err); ok {
		wrapped := *p
		wrapped.Detail = err.Error()
		return &wrapped
	}
	if bad, ok := errors.AsType[*domain.Invalid](err); ok {
		return Invalid(bad.Field, bad.Message)
	}
	if refusal, ok := errors.AsType[*domain.Refusal](err); ok {
		return refused(refusal)
	}
	if limited, ok := errors.AsType[*auth.RateLimitError](err); ok {
		p := NewProblem(http.StatusTooManyRequests, "RATE_LIMITED", limited.Error())
		p.RetryAfter = limited.RetryAfter()
		return p
	}
	for _, known := range knownErrors {
		if errors.Is(err, known.err) {
			return NewProblem(known.status, known.code, err.Error())
		}
	}
	if damaged, ok := errors.AsType[*eventlog.Damaged](err); ok { // Its cause could quote a secret.
		const stopped = "event %d of %s cannot be read, so it is stopped; all else goes on"
		detail := fmt.Sprintf(stopped, damaged.Sequence, damaged.Stream)
		return NewProblem(http.StatusInternalServerError, "DAMAGED", detail)
	}
	if isPassing(err) {
		return Unavailable("the database did not answer in time; send the request again, with the same Idempotency-Key")
	}
	const untold = "the server failed; its log has the cause under this reply's " + requestIDHeader
	return NewProblem(http.StatusInternalServerError, "INTERNAL", untold)
}

// NamingLots turns the refusals of single lots into one problem that lists them all. array is the request's field
// that holds the lots, if one does.
func NamingLots(err error, array string) error {
	lots, byLot := errors.AsType[domain.LotErrors](err)
	if !byLot {
		return err
	}
	all := ProblemFor(lots[0].Err)
	all.Detail, all.Errors = lots.Error(), nil
	for _, lot := range lots {
		for _, fault := range ProblemFor(lot.Err).Errors {
			if array != "" {
				fault.Field = fmt.Sprintf("%s[%d].%s", array, lot.Index, fault.Field)
			}
			all.Errors = append(all.Errors, fault)
		}
	}
	return all
}

func refused(refusal *domain.Refusal) *wire.Problem {
	status := http.StatusConflict
	switch refusal.Code {
	case domain.CodeNotFound:
		status = http.StatusNotFound
	case domain.CodeTooManyBids:
		status = http.StatusTooManyRequests
	case domain.CodeIdempotencyMismatch:
		status = http.StatusUnprocessableEntity
	}
	p := NewProblem(status, string(refusal.Code), refusal.Message)
	if refusal.Field != "" {
		p.Errors = []wire.Fault{{Field: refusal.Field, Message: refusal.Message}}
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

// fail answers with the problem that err stands for, unless it is nil.
func (s *Server) fail(c *gin.Context, err error) {
	if err == nil {
		return
	}
	p := ProblemFor(err)
	header := c.Writer.Header()
	if p.Status == http.StatusInternalServerError {
		s.Logger.Error("request failed",
			"request_id", header.Get(requestIDHeader), "method", c.Request.Method, "route", c.FullPath(),
			"error", err)
	}
	if c.Writer.Written() {
		panic(http.ErrAbortHandler)
	}
	switch p.Status {
	case http.StatusUnauthorized:
		header.Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		header.Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(p.RetryAfter.Seconds())))))
	}
	header.Del("Content-Disposition")
	header.Set("Content-Type", wire.ProblemType)
	c.Abort()
	c.Status(p.Status)
	_ = EncodeProblem(c.Writer, p) // A client that has gone needs no answer.
}

// EncodeProblem allows invalid UTF-8, which a message may quote from the request.
func EncodeProblem(w io.Writer, p any) error {
	return json.MarshalWrite(w, p, jsontext.AllowInvalidUTF8(true))
}
