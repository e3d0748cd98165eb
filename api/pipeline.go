package api

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/internal/auth"
	"outcry/internal/platform/listener"
	"outcry/internal/platform/work"
	"outcry/internal/store/eventlog"
)

// pipeline is what a request passes on the way to its handler: admission, the checks that all input shares, a turn in
// its class of work, and idempotency.
type pipeline struct {
	server   *Server
	route    Route
	bodyType reflect.Type // nil without a JSON body
	bind     gin.HandlerFunc

	signedIn, anonymous *work.Lane
}

// call is one request, as its handler's context carries it.
type call struct {
	gin    *gin.Context
	caller auth.Caller
	id     uuid.UUID
	file   []byte
}

type callKey struct{}

func callOf(ctx context.Context) *call {
	current, _ := ctx.Value(callKey{}).(*call)
	return current
}

// newID is the id for the thing that this request creates. A retry under the same Idempotency-Key gets the same id, so a
// handler that finds it taken should answer with what is there.
func newID(ctx context.Context) uuid.UUID {
	if current := callOf(ctx); current != nil && current.id != uuid.Nil {
		return current.id
	}
	return eventlog.NewID()
}

func (p pipeline) serve(c *gin.Context) error {
	writer := patientWriter{c.Writer, c}
	c.Writer = writer
	writer.setDeadline(time.Time{}) // The time that the handler takes is not the client's.
	defer writer.renew()
	caller, err := p.server.admit(c, p.route.Needs)
	if err != nil {
		return err
	}
	if !isText(c.Request.URL.Path) { // PostgreSQL could not hold it
		return invalid("path", notText)
	}
	// The body comes before the turn, so that a slow client holds none.
	current, body := &call{gin: c, caller: caller}, []byte(nil)
	switch {
	case p.route.TakesFile:
		var release func()
		if current.file, release, err = p.server.uploads.receive(c, p.route.MaxBody); err != nil {
			return err
		}
		defer release()
		if body = current.file; len(body) == 0 {
			return invalid("body", "is required")
		}
	case p.route.Method != http.MethodGet:
		if body, err = p.readJSON(c); err != nil {
			return err
		}
	}
	turn, err := p.takeTurn(c, caller)
	if err != nil {
		return err
	}
	defer turn.End()
	if p.route.Method == http.MethodGet {
		p.run(c.Request.Context(), current)
		return nil
	}
	return p.once(c, caller, body, func(ctx context.Context, id uuid.UUID) {
		current.id = id
		p.run(ctx, current)
	})
}

// takeTurn waits in the request's class, and gives the request that class's connections.
func (p pipeline) takeTurn(c *gin.Context, caller auth.Caller) (*work.Turn, error) {
	lane := p.signedIn
	if caller.Role == auth.Anonymous {
		lane = p.anonymous
	}
	ctx, turn, err := lane.Take(c.Request.Context())
	c.Request = c.Request.WithContext(ctx)
	return turn, err
}

// readJSON reads a write's body and leaves a copy for huma. It is JSON whatever its Content-Type says: curl
// calls it a form, and no cookie is honoured here, so a foreign page gains nothing by posting one.
func (p pipeline) readJSON(c *gin.Context) ([]byte, error) {
	var body bytes.Buffer
	if err := readBody(c, &body, cmp.Or(p.route.MaxBody, maxJSONBody)); err != nil {
		return nil, err
	}
	c.Request.Body = io.NopCloser(bytes.NewReader(body.Bytes()))
	if body.Len() == 0 {
		if p.bodyType != nil && p.bodyType.Kind() != reflect.Pointer {
			return nil, invalid("body", "is required")
		}
		return nil, nil
	}
	c.Request.Header.Set("Content-Type", jsonType)
	return body.Bytes(), decodeJSON(body.Bytes(), reflect.New(cmp.Or(p.bodyType, reflect.TypeFor[none]())).Interface())
}

func (p pipeline) run(ctx context.Context, current *call) {
	if p.route.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.route.Timeout)
		defer cancel()
	}
	current.gin.Request = current.gin.Request.WithContext(context.WithValue(ctx, callKey{}, current))
	p.bind(current.gin)
}

const notText = "must be UTF-8 text with no NUL"

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

// patientWriter lets a reply take as long as it needs, so long as the client keeps reading. Meanwhile
// the request holds no turn.
type patientWriter struct {
	gin.ResponseWriter
	call *gin.Context
}

func (w patientWriter) Write(p []byte) (int, error) {
	ctx := w.call.Request.Context()
	listener.Hold(ctx, len(p))
	work.Yield(ctx)
	w.renew()
	return w.ResponseWriter.Write(p)
}

func (w patientWriter) renew() { w.setDeadline(time.Now().Add(writeTimeout)) }

func (w patientWriter) setDeadline(deadline time.Time) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(deadline) // A closed connection fails the write.
}

func (w patientWriter) WriteString(s string) (int, error) { return w.Write([]byte(s)) }

func (w patientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
