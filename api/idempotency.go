package api

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/platform/listener"
	"outcry/internal/store/replies"
)

// The header that makes a write safe to send again, and the one that marks a reply as given before.
const (
	IdempotencyHeader = "Idempotency-Key"
	ReplayedHeader    = "Idempotent-Replayed"
)

var unescapeKey = strings.NewReplacer(`\"`, `"`, `\\`, `\`)

// BareKey returns the key in an Idempotency-Key header. The IETF's draft writes it in quotes, and most clients do not.
func BareKey(header string) string {
	if len(header) < len(`"k"`) || header[0] != '"' || header[len(header)-1] != '"' {
		return header
	}
	return unescapeKey.Replace(header[1 : len(header)-1])
}

// once runs a request, or repeats the reply that a write first got under the same Idempotency-Key.
func (p pipeline) once(call *Call, body []byte) error {
	c := call.Gin
	ctx, key := c.Request.Context(), BareKey(c.GetHeader(IdempotencyHeader))
	if p.route.Method == http.MethodGet || key == "" || call.Caller.Role == auth.Anonymous {
		p.run(ctx, call)
		return nil
	}
	if len(key) > domain.MaxKeyLength {
		return Invalid(IdempotencyHeader, fmt.Sprintf("must be at most %d bytes", domain.MaxKeyLength))
	}
	request := identify(c.Request, call.Caller, key, body)
	request.Cumulative, request.Atomic = p.route.Cumulative, p.route.Atomic
	reply, replayed, err := call.Replies.Once(ctx, request, func(ctx context.Context) replies.Reply {
		reply := record(c, func() { p.run(ctx, call) })
		reply.Shows, reply.ShowsTakenDown = call.shown, call.shownTakenDown
		return reply
	})
	if err != nil {
		return err
	}
	if replayed {
		c.Header(ReplayedHeader, "true")
	}
	listener.Hold(ctx, len(reply.Body))
	c.Header("Content-Type", reply.ContentType)
	c.Status(reply.Status)
	_ = reply.WriteBody(c.Writer) // A client that has gone needs no answer.
	return nil
}

func identify(r *http.Request, caller auth.Caller, key string, body []byte) replies.Request {
	scope := fmt.Sprintf("%s %s ", caller.KeyID, caller.BidderID)
	asked := fmt.Appendf(nil, "%s %q %q %x", r.Method, r.URL.Path, r.URL.Query().Encode(), sha256.Sum256(body))
	request := replies.Request{
		Key: scope + key, KeyAsSent: scope + r.Header.Get(IdempotencyHeader), Hash: sha256.Sum256(asked),
		Path: r.URL.Path, SeesTakenDown: caller.Audience().TakenDown,
	}
	if caller.IsKey() { // A bidder's token may be renewed between retries, and their replies hold no credentials.
		request.Secret, _ = Bearer(r)
	}
	return request
}

// record holds back what respond writes, so that nobody sees a reply before it is stored.
func record(c *gin.Context, respond func()) replies.Reply {
	held := &recordingWriter{heldWriter: heldWriter{ResponseWriter: c.Writer}}
	c.Writer = held
	defer func() { c.Writer = held.ResponseWriter }()
	respond()
	return held.recorder.Reply(held.Status(), held.Header().Get("Content-Type"))
}

type recordingWriter struct {
	heldWriter
	recorder replies.Recorder
}

func (w *recordingWriter) Write(p []byte) (int, error) {
	w.started = true
	return w.recorder.Write(p)
}

func (w *recordingWriter) WriteString(s string) (int, error) { return w.Write([]byte(s)) }

type heldWriter struct {
	gin.ResponseWriter
	body    bytes.Buffer
	started bool
}

func (w *heldWriter) WriteHeader(status int) {
	if !w.started {
		w.ResponseWriter.WriteHeader(status) // gin only notes it
	}
}

func (w *heldWriter) Write(p []byte) (int, error) {
	w.started = true
	return w.body.Write(p)
}

func (w *heldWriter) WriteString(s string) (int, error) { return w.Write([]byte(s)) }
func (w *heldWriter) WriteHeaderNow()                   { w.started = true }
func (w *heldWriter) Written() bool                     { return w.started }
func (w *heldWriter) Flush()                            {}
