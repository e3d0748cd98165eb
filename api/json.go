package api

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/api/wire"
	"outcry/internal/platform/listener"
	"outcry/internal/store/replies"
)

const jsonType = "application/json"

// MaxJSONBody is the most bytes that a route takes, unless it declares otherwise.
const MaxJSONBody = 1 << 20

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// TakeBuffer returns an empty buffer, which ReturnBuffer takes back.
func TakeBuffer() *bytes.Buffer { return buffers.Get().(*bytes.Buffer) }

// ReturnBuffer keeps a buffer for another request, unless it has grown large.
func ReturnBuffer(buffer *bytes.Buffer) {
	if buffer.Cap() <= MaxJSONBody {
		buffer.Reset()
		buffers.Put(buffer)
	}
}

// ReadBody reads a whole body of at most limit bytes. Memory follows the bytes that come, not the length announced.
func ReadBody(c *gin.Context, into *bytes.Buffer, limit int64) error {
	body := c.Request.Body
	if c.Request.ContentLength > limit {
		return tooLarge(limit)
	}
	if c.Request.ContentLength < 0 {
		body = http.MaxBytesReader(c.Writer, body, limit)
	}
	if _, err := into.ReadFrom(body); err != nil {
		return bodyProblem(err, limit)
	}
	return nil
}

// bodyProblem explains why a body could not be read.
func bodyProblem(err error, limit int64) *wire.Problem {
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge(limit)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return NewProblem(http.StatusRequestTimeout, "REQUEST_TIMEOUT", "the body took too long to arrive")
	}
	return Invalid("body", "was cut off")
}

func tooLarge(limit int64) *wire.Problem {
	detail := fmt.Sprintf("the body is over this route's limit of %d bytes", limit)
	return NewProblem(http.StatusRequestEntityTooLarge, "TOO_LARGE", detail)
}

var strictly = json.RejectUnknownMembers(true)

// DecodeJSON fills the value that into points to, or returns a 400 that names the field at fault.
func DecodeJSON[T any](data []byte, into T) error {
	if err := json.Unmarshal(data, into, strictly); err != nil {
		return explainJSON(err)
	}
	if !bytes.Contains(data, []byte(`\u0000`)) {
		return nil
	}
	for decoder := jsontext.NewDecoder(bytes.NewReader(data)); ; {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil || (token.Kind() == '"' && !isText(token.String())) {
			return Invalid(fieldAt(decoder.StackPointer()), notText)
		}
	}
}

func explainJSON(err error) *wire.Problem {
	if explained, ok := errors.AsType[*wire.Problem](err); ok {
		return explained
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		field := fieldAt(syntax.JSONPointer)
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return Invalid(field, "is given twice")
		}
		return Invalid(field, fmt.Sprintf("is not valid JSON at byte %d: %v", syntax.ByteOffset, syntax.Err))
	}
	meaning, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return Invalid("body", "is not valid JSON")
	}
	field := fieldAt(meaning.JSONPointer)
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return Invalid(field, "is not a known field; names are case-sensitive")
	case errors.Is(err, strconv.ErrRange):
		return Invalid(field, "is too large")
	case meaning.Err != nil && !errors.Is(err, strconv.ErrSyntax):
		return Invalid(field, "is not valid: "+meaning.Err.Error())
	}
	return Invalid(field, "must be "+jsonNameOf(meaning.GoType))
}

func jsonNameOf(t reflect.Type) string {
	zero := reflect.Zero(t)
	switch {
	case t.Implements(reflect.TypeFor[interface{ MarshalText() ([]byte, error) }]()), t.Kind() == reflect.String:
		return "a string"
	case zero.CanInt(), zero.CanUint():
		return "a whole number, with no quotes, separators or fraction"
	case zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice:
		return "an array"
	}
	return "an object"
}

// fieldAt spells /rules/increments/0/step as rules.increments[0].step.
func fieldAt(pointer jsontext.Pointer) string {
	const longest = 200
	var field strings.Builder
	for token := range pointer.Tokens() {
		if _, err := strconv.Atoi(token); err == nil {
			field.WriteString("[" + token + "]")
		} else {
			field.WriteString("." + token)
		}
	}
	if field.Len() == 0 {
		return "body"
	}
	return fmt.Sprintf("%.*s", longest, strings.TrimPrefix(field.String(), "."))
}

var jsonHeader = []string{jsonType}

// WriteJSON answers with a value. It encodes first, so that a failure can still become a clean 500.
func WriteJSON[T any](c *gin.Context, status int, value T) error {
	if status == http.StatusNoContent {
		c.Status(status)
		return nil
	}
	if held, ok := c.Writer.(*recordingWriter); ok { // It holds the reply back already.
		if err := json.MarshalWrite(&held.recorder, value); err != nil {
			held.recorder = replies.Recorder{}
			return err
		}
		WriteEncoded(c, status, nil)
		return nil
	}
	body := pieces{first: TakeBuffer()}
	defer ReturnBuffer(body.first)
	if err := json.MarshalWrite(&body, value); err != nil {
		return err
	}
	listener.Hold(c.Request.Context(), body.first.Len()+body.later)
	WriteEncoded(c, status, body.first.Bytes())
	_, _ = body.rest.WriteTo(c.Writer) // A client that has gone needs no answer.
	return nil
}

// pieces holds a large reply without moving it. Growing one buffer to tens of megabytes stops the
// collector, and so every other request, for as long as the copying takes.
type pieces struct {
	first *bytes.Buffer
	rest  net.Buffers
	later int // bytes in rest
}

func (p *pieces) Write(data []byte) (int, error) {
	const longestFirst = 256 << 10
	if p.first.Len() < longestFirst {
		return p.first.Write(data)
	}
	p.rest, p.later = append(p.rest, bytes.Clone(data)), p.later+len(data)
	return len(data), nil
}

// WriteEncoded answers with JSON that is already encoded.
func WriteEncoded(c *gin.Context, status int, body []byte) {
	listener.Hold(c.Request.Context(), len(body))
	c.Writer.Header()["Content-Type"] = jsonHeader
	c.Writer.WriteHeader(status)
	_, _ = c.Writer.Write(body) // A client that has gone needs no answer.
}
