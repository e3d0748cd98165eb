package api

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"reflect"
	"time"

	"github.com/gin-gonic/gin"

	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/internal/platform/listener"
	"outcry/internal/platform/work"
)

// pipeline is what a request passes on the way to huma and its handler: admission, the checks that all input shares,
// a turn in its class of work, and idempotency.
type pipeline struct {
	route    Route
	bodyType reflect.Type // nil without a JSON body

	signedIn, anonymous *work.Lane
}

func (p pipeline) serve(s *Server, c *gin.Context) (err error) {
	writer := patientWriter{c.Writer, c}
	c.Writer = writer
	writer.setDeadline(time.Time{}) // The time that the handler takes is not the client's.
	defer writer.renew()
	call, body := &Call{Server: s, Gin: c}, []byte(nil)
	if call.Caller, err = s.Admit(c, p.route.Needs); err != nil {
		return err
	}
	if !isText(c.Request.URL.Path) { // PostgreSQL could not hold it
		return Invalid("path", notText)
	}
	// The body comes before the turn, so that a slow client holds none.
	switch {
	case p.route.TakesFile:
		var release func()
		if call.file, release, err = s.uploads.receive(c, p.route.MaxBody); err != nil {
			return err
		}
		defer release()
		if body = call.file; len(body) == 0 {
			return Invalid("body", "is required")
		}
	case p.route.Method != http.MethodGet:
		if body, err = p.readJSON(call); err != nil {
			return err
		}
	}
	lane := p.signedIn
	if call.Caller.Role == auth.Anonymous {
		lane = p.anonymous
	}
	ctx, turn, err := lane.Take(c.Request.Context()) // The context picks the class's connections.
	if err != nil {
		return err
	}
	defer turn.End()
	c.Request = c.Request.WithContext(ctx)
	return p.once(call, body)
}

// readJSON reads a write's body and leaves a copy for huma. It is JSON whatever its Content-Type says: curl
// calls it a form, and no cookie is honoured here, so a foreign page gains nothing by posting one.
//
// It decodes the body before huma does, since huma would report a fault of decoding without its field.
func (p pipeline) readJSON(call *Call) ([]byte, error) {
	var body bytes.Buffer
	if err := ReadBody(call.Gin, &body, cmp.Or(p.route.MaxBody, MaxJSONBody)); err != nil {
		return nil, err
	}
	call.Gin.Request.Body = io.NopCloser(bytes.NewReader(body.Bytes()))
	call.Gin.Request.Header.Set("Content-Type", jsonType)
	call.Cause = call.Caller.Cause("", "")
	if body.Len() == 0 {
		if p.bodyType != nil && p.bodyType.Kind() != reflect.Pointer {
			return nil, Invalid("body", "is required")
		}
		return nil, nil
	}
	decoded := reflect.New(pointee(cmp.Or(p.bodyType, reflect.TypeFor[None]()))).Interface()
	err := DecodeJSON(body.Bytes(), decoded)
	if asking, ok := decoded.(wire.Asking); ok && err == nil {
		call.Cause = call.Caller.Cause(asking.Asked().Actor, asking.Asked().Reason)
		err = call.Cause.Validate()
	}
	return body.Bytes(), err
}

// run passes the request on to huma.
func (p pipeline) run(ctx context.Context, call *Call) {
	if p.route.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, p.route.Timeout)
		defer cancel()
	}
	call.Context = context.WithValue(ctx, callKey{}, call)
	call.Gin.Request = call.Gin.Request.WithContext(call.Context)
	call.Gin.Next()
}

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
