package web

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"outcry/api/client"
	"outcry/api/wire"
)

type params = client.Query

// get reads from the API as the visitor. A page need not check each read: the visit keeps the first failure, later
// reads return zero values, and the visitor is shown the failure in place of the page.
func get[Reply any](v *visit, path string, query params) (reply Reply) {
	if v.failure == nil {
		reply, v.failure = call[Reply](v, http.MethodGet, path, query, http.NoBody)
	}
	return reply
}

// post is get for a write.
func post[Reply, Body any](v *visit, path string, body Body) (reply Reply) {
	var text []byte
	if v.failure == nil {
		text, v.failure = json.Marshal(body)
	}
	if v.failure == nil {
		reply, v.failure = call[Reply](v, http.MethodPost, path, nil, bytes.NewReader(text))
	}
	return reply
}

// call runs a route of the API as the visitor. What the API refuses comes back as an *wire.Problem.
func call[Reply any](v *visit, method, path string, query params, body io.Reader) (reply Reply, _ error) {
	request, err := http.NewRequestWithContext(v.r.Context(), method, path+"?"+query.Encode(), body)
	if err != nil {
		return reply, err
	}
	request.RemoteAddr, request.Header["X-Forwarded-For"] = v.r.RemoteAddr, v.r.Header["X-Forwarded-For"]
	if body == v.r.Body {
		request.ContentLength = v.r.ContentLength
	}
	authorize(request, v.credential)
	answer := recorder{visitor: http.NewResponseController(v.w), header: http.Header{}}
	v.site.api.ServeHTTP(&answer, request)
	if answer.status >= http.StatusBadRequest {
		problem := &wire.Problem{}
		return reply, cmp.Or(json.Unmarshal(answer.body.Bytes(), problem), error(problem))
	}
	err = json.Unmarshal(answer.body.Bytes(), &reply)
	return reply, err
}

// A recorder holds a route's reply. The route still sets the deadlines of the visitor's connection.
type recorder struct {
	visitor *http.ResponseController
	header  http.Header
	status  int
	body    bytes.Buffer
}

func (r *recorder) Header() http.Header         { return r.header }
func (r *recorder) WriteHeader(status int)      { r.status = status }
func (r *recorder) Write(p []byte) (int, error) { return r.body.Write(p) }

func (r *recorder) SetReadDeadline(t time.Time) error  { return r.visitor.SetReadDeadline(t) }
func (r *recorder) SetWriteDeadline(t time.Time) error { return r.visitor.SetWriteDeadline(t) }

// subject is the API's path of the auction or sale that the page's {id} names. A malformed id becomes the nil UUID,
// which the API does not find.
func (v *visit) subject(collection string, under ...string) string {
	id, _ := uuid.Parse(v.r.PathValue("id"))
	return client.Path(append([]string{collection, id.String()}, under...)...)
}
