package outcrytest

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
)

// A Reply is a whole HTTP answer. Its readers take a path such as
// "items.0.price", and fail the test if nothing of that type is there.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	t     testing.TB
	asked string
}

// Expect fails the test, showing the body, on any other status.
func (r Reply) Expect(status int) Reply {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, "%s answered %s", r.asked, r.Body)
	return r
}

// ExpectCode is Expect for a problem or a refusal.
func (r Reply) ExpectCode(status int, code string) Reply {
	r.t.Helper()
	require.Equal(r.t, code, r.Expect(status).String("code"), "%s answered %s", r.asked, r.Body)
	return r
}

// Decode reads the body into a value.
func (r Reply) Decode(into any) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal(r.Body, into), "%s answered %d %s", r.asked, r.Status, r.Body)
}

// Value is whatever is at the path, or nil if it is null or absent. The empty path is the whole body.
func (r Reply) Value(path string) any {
	r.t.Helper()
	var value any
	r.Decode(&value)
	for name := range strings.FieldsFuncSeq(path, func(c rune) bool { return c == '.' }) {
		list, _ := value.([]any)
		object, _ := value.(JSON)
		if index, err := strconv.Atoi(name); err == nil && index >= 0 && index < len(list) {
			value = list[index]
		} else {
			value = object[name]
		}
	}
	return value
}

func at[T any](r Reply, path string) T {
	r.t.Helper()
	value, ok := r.Value(path).(T)
	require.True(r.t, ok, "no %T at %q: %s answered %d %s", value, path, r.asked, r.Status, r.Body)
	return value
}

// String is the text at the path.
func (r Reply) String(path string) string { r.t.Helper(); return at[string](r, path) }

// Int is the number at the path.
func (r Reply) Int(path string) int { r.t.Helper(); return int(at[float64](r, path)) }

// Bool is the truth value at the path.
func (r Reply) Bool(path string) bool { r.t.Helper(); return at[bool](r, path) }

// Object is the object at the path.
func (r Reply) Object(path string) JSON { r.t.Helper(); return at[JSON](r, path) }

// Time is the RFC 3339 time at the path.
func (r Reply) Time(path string) time.Time {
	r.t.Helper()
	parsed, err := time.Parse(time.RFC3339Nano, r.String(path))
	require.NoError(r.t, err)
	return parsed
}

// Items are a list's items.
func (r Reply) Items() []JSON {
	r.t.Helper()
	var list struct {
		Items []JSON `json:"items"`
	}
	r.Expect(http.StatusOK).Decode(&list)
	return list.Items
}
