package webhooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	maxReplyBytes  = 64 << 10
	maxErrorLength = 300
	maxRetryAfter  = time.Hour
)

// newClient uses no proxy and follows no redirect, so every connection is one that the guard has seen.
func newClient(guard Guard, timeout time.Duration) *http.Client {
	return &http.Client{
		Timeout:       timeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			DialContext: func(ctx context.Context, network, target string) (net.Conn, error) {
				ctx, cancel := context.WithTimeout(ctx, timeout) // a dial outlives the request that began it
				defer cancel()
				return guard.dial(ctx, network, target)
			},
			TLSHandshakeTimeout:    timeout,
			MaxIdleConnsPerHost:    callsPerEndpoint,
			IdleConnTimeout:        time.Minute,
			MaxResponseHeaderBytes: maxReplyBytes,
			DisableCompression:     true,
		},
	}
}

// A claim is a delivery that this node holds, with all that its call needs.
type claim struct {
	ID        uuid.UUID
	NoticeID  uuid.UUID
	HeldUntil time.Time
	Attempt   int
	Payload   []byte
	URL       string
	Keys      [][]byte
}

// A result is how one call ended.
type result struct {
	claim
	startedAt  time.Time
	took       time.Duration
	status     int    // 0: no reply
	failure    string // empty if it was delivered
	retryAfter time.Duration
	abandoned  bool // by a node that is stopping, so not the endpoint's fault
}

func (s *Service) call(ctx context.Context, c claim) result {
	r := result{claim: c, startedAt: s.now()}
	started := time.Now()
	err := s.post(ctx, &r)
	r.took = time.Since(started)
	if err != nil {
		r.failure, r.abandoned = s.explain(err), r.status == 0 && ctx.Err() != nil
	}
	return r
}

func (s *Service) post(ctx context.Context, r *result) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, bytes.NewReader(r.Payload))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Outcry")
	if err := r.sign(request.Header); err != nil {
		return err
	}
	reply, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, maxReplyBytes) // only so that the connection can be used again

	r.status = reply.StatusCode
	if seconds, err := strconv.ParseUint(reply.Header.Get("Retry-After"), 10, 32); err == nil {
		r.retryAfter = min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	switch r.status / 100 {
	case 2:
		return nil
	case 3:
		return fmt.Errorf("the endpoint answered %d, and redirects are not followed", r.status)
	}
	return fmt.Errorf("the endpoint answered %d", r.status)
}

// sign stamps the call by the wall clock, which is what the receiver compares it with.
func (c *claim) sign(header http.Header) error {
	id, now := c.NoticeID.String(), time.Now()
	var signatures []string
	for _, key := range c.Keys {
		signer, err := standard.NewWebhookRaw(key)
		if err != nil {
			return err
		}
		signature, err := signer.Sign(id, now, c.Payload)
		if err != nil {
			return err
		}
		signatures = append(signatures, signature)
	}
	header.Set(standard.HeaderWebhookID, id)
	header.Set(standard.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standard.HeaderWebhookSignature, strings.Join(signatures, " "))
	return nil
}

// explain returns text that is short and can be stored, though an error may quote the endpoint.
func (s *Service) explain(err error) string {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		if failed.Timeout() {
			return fmt.Sprintf("no answer within %s", s.config.Timeout)
		}
		err = failed.Err
	}
	text := strings.ReplaceAll(err.Error(), "\x00", "")
	return strings.ToValidUTF8(text[:min(len(text), maxErrorLength)], "")
}
