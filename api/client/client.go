// Package client calls a running server's HTTP API, for the command line, the
// demo and a gateway. It knows the API's conventions (bearer credentials, problem
// replies, cursors) and none of its routes.
package client

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/api/wire"
)

// Client is a server's address and the credential to send it.
type Client struct {
	URL  string
	Key  string
	HTTP *http.Client // http.DefaultClient if nil
}

type Request struct {
	Method         string // GET when empty
	Path           string
	Query          Query
	Body           any    // one of package wire's requests, sent as JSON
	File           []byte // sent as it is, in place of Body
	IdempotencyKey string
}

// Get is a read of the route at a Path.
func Get(query Query, path ...string) Request { return Request{Path: Path(path...), Query: query} }

// Post is the usual write to the route at a Path.
func Post[Body any](body Body, path ...string) Request { return Write(http.MethodPost, body, path...) }

// Write is Post with another method.
func Write[Body any](method string, body Body, path ...string) Request {
	return Request{Method: method, Path: Path(path...), Body: body}
}

type Query map[string]string

// Encode leaves out the empty ones, so that callers can pass a flag or a field that was not filled in.
func (q Query) Encode() string {
	values := url.Values{}
	for name, value := range q {
		if value != "" {
			values.Set(name, value)
		}
	}
	return values.Encode()
}

// Path joins segments under /v1, escaping each.
func Path(segments ...string) string {
	path := "/v1"
	for _, segment := range segments {
		path += "/" + url.PathEscape(segment)
	}
	return path
}

// Open returns the body of a successful reply, which the caller must close. Any
// other reply is a *Problem.
func (c Client) Open(ctx context.Context, r Request) (io.ReadCloser, error) {
	request, err := c.newRequest(ctx, r)
	if err != nil {
		return nil, err
	}
	reply, err := cmp.Or(c.HTTP, http.DefaultClient).Do(request)
	if err != nil {
		return nil, fmt.Errorf("no answer from the server; is it running, and is its URL right? %w", err)
	}
	if reply.StatusCode >= http.StatusMultipleChoices {
		defer func() { _ = reply.Body.Close() }()
		return nil, readProblem(reply)
	}
	return reply.Body, nil
}

// Do returns the whole body of a successful reply.
func (c Client) Do(ctx context.Context, r Request) ([]byte, error) {
	body, err := c.Open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }()
	return io.ReadAll(body)
}

// Ask is Do for a reply that is JSON.
func Ask[Reply any](ctx context.Context, c Client, r Request) (reply Reply, _ error) {
	body, err := c.Do(ctx, r)
	if err == nil {
		err = json.Unmarshal(body, &reply)
	}
	return reply, err
}

// OrZero reads a part of a reply that is null, or that the caller may not see.
func OrZero[T any](value *T) T { return *cmp.Or(value, new(T)) }

// List follows a list's cursors to its end, and returns its first page with all the items in it.
func (c Client) List(ctx context.Context, r Request) ([]byte, error) {
	query := Query{"limit": "1000"}
	maps.Copy(query, r.Query)
	r.Query = query
	var first map[string]jsontext.Value
	var items []jsontext.Value
	for {
		body, err := c.Do(ctx, r)
		if err != nil {
			return nil, err
		}
		var page wire.Page[jsontext.Value]
		if err = json.Unmarshal(body, &page); err == nil && first == nil {
			err = json.Unmarshal(body, &first)
		}
		if err != nil || first == nil {
			return nil, fmt.Errorf("the reply is not a list: %.100q", body)
		}
		if items = append(items, page.Items...); page.NextCursor == nil {
			break
		}
		query["cursor"] = *page.NextCursor
	}
	all, err := json.Marshal(items)
	if err != nil {
		return nil, err
	}
	first["items"], first["next_cursor"] = all, jsontext.Value("null")
	return json.Marshal(first, json.Deterministic(true))
}

func (c Client) newRequest(ctx context.Context, r Request) (*http.Request, error) {
	if !strings.HasPrefix(c.URL, "http://") && !strings.HasPrefix(c.URL, "https://") {
		return nil, fmt.Errorf("the server's URL %q must start with http:// or https://", c.URL)
	}
	header, body := http.Header{}, r.File
	if r.File != nil {
		header.Set("Content-Type", "application/octet-stream")
	} else if r.Body != nil {
		header.Set("Content-Type", "application/json")
		var err error
		if body, err = json.Marshal(r.Body); err != nil {
			return nil, err
		}
	}
	if c.Key != "" {
		header.Set("Authorization", "Bearer "+c.Key)
	}
	if r.IdempotencyKey != "" {
		header.Set("Idempotency-Key", r.IdempotencyKey)
	}
	address := strings.TrimRight(c.URL, "/") + r.Path
	request, err := http.NewRequestWithContext(ctx, r.Method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header, request.URL.RawQuery = header, r.Query.Encode()
	return request, nil
}

const maxProblemBytes = 64 << 20

// Problem is a reply that is not a success.
type Problem struct {
	wire.Problem
	Body []byte // the reply as it came
}

func readProblem(reply *http.Response) *Problem {
	problem := &Problem{}
	problem.Body, _ = io.ReadAll(io.LimitReader(reply.Body, maxProblemBytes))
	// A proxy's error page is not JSON; its status is then all there is to tell.
	_ = json.Unmarshal(problem.Body, &problem.Problem)
	problem.Status = reply.StatusCode
	return problem
}

func (p *Problem) Error() string {
	detail, code := cmp.Or(p.Detail, http.StatusText(p.Status)), cmp.Or(p.Code, fmt.Sprint(p.Status))
	var text strings.Builder
	text.WriteString(Printable(detail + " (" + code + ")"))
	for _, e := range p.Errors {
		if strings.Contains(p.Detail, e.Message) {
			continue
		}
		place := cmp.Or(OrZero(e.Column), e.Field)
		if line := OrZero(e.Line); line > 0 {
			place = strings.TrimSuffix(fmt.Sprintf("line %d, %s", line, place), ", ")
		}
		text.WriteString("\n  " + Printable(strings.TrimPrefix(place+": "+e.Message, ": ")))
	}
	return text.String()
}
