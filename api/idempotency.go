package api

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/store/replies"
)

const (
	idempotencyHeader = "Idempotency-Key"
	replayedHeader    = "Idempotent-Replayed"
	maxIdempotencyKey = domain.MaxKeyLength
)

// once runs a write, or repeats the reply that it first got under the same Idempotency-Key.
func (p pipeline) once(c *gin.Context, caller auth.Caller, body []byte, run func(context.Context, uuid.UUID)) error {
	ctx, key := c.Request.Context(), bareKey(c.GetHeader(idempotencyHeader))
	if key == "" || caller.Role == auth.Anonymous {
		run(ctx, uuid.Nil)
		return nil
	}
	if len(key) > maxIdempotencyKey {
		return invalid(idempotencyHeader, fmt.Sprintf("must be at most %d bytes", maxIdempotencyKey))
	}
	request := identify(c.Request, caller, key, body)
	request.Cumulative = p.route.Cumulative
	reply, replayed, err := p.server.replies.Once(ctx, request, func(id uuid.UUID) replies.Reply {
		// The write outlives a client that gives up, so that the retry finds its reply.
		return record(c, func() { run(context.WithoutCancel(ctx), id) })
	})
	if err != nil {
		return err
	}
	if replayed {
		c.Header(replayedHeader, "true")
	}
	c.Data(reply.Status, reply.ContentType, reply.Body)
	return nil
}

func identify(r *http.Request, caller auth.Caller, key string, body []byte) replies.Request {
	scope := fmt.Sprintf("%s %s ", caller.KeyID, caller.BidderID)
	request := replies.Request{
		Key: scope + key, KeyAsSent: scope + r.Header.Get(idempotencyHeader),
		Hash: sha256.Sum256(fmt.Appendf(nil, "%s %q %q %x", r.Method, r.URL.Path, r.URL.Query().Encode(), sha256.Sum256(body))),
	}
	if caller.IsKey() { // A bidder's token may be renewed between retries, and their replies hold no credentials.
		request.Secret, _ = bearer(r)
	}
	return request
}

// record holds back what respond writes, so that nobody sees a reply before it is stored.
func record(c *gin.Context, respond func()) replies.Reply {
	held := &heldWriter{ResponseWriter: c.Writer}
	c.Writer = held
	defer func() { c.Writer = held.ResponseWriter }()
	respond()
	return replies.Reply{Status: held.Status(), ContentType: held.Header().Get("Content-Type"), Body: held.body.Bytes()}
}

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
