package api_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

// Neither list holds an address, so no generated request can make the server call out.
var (
	wrongJSON = []string{
		`null`, `true`, `0`, `-1`, `10.5`, `1e3`, `1e999`, `2147483648`, `9007199254740993`, `9223372036854775807`,
		`-9223372036854775808`,
		`9223372036854775808`, `""`, `" "`, `"1,000"`, `"\u0000"`, `"\ud800"`, "\"\xff\"", `"a@b"`, `"'; --"`, `"%_\\"`,
		`"<b>😀</b>"`,
		`"0000-01-01T00:00:00Z"`, `"9999-12-31T23:59:59-23:59"`, `"2030-02-30T00:00:00Z"`,
		`"00000000-0000-0000-0000-000000000000"`,
		`[]`, `[null]`, `[{}]`, `{}`, `{"":null}`, `{"a":1,"a":2}`, `{`, `"` + strings.Repeat("x", 3000) + `"`,
		strings.Repeat("[", 20_000),
	}
	wrongText = []string{
		"-1", "0", "10.5", "2147483648", "9223372036854775807", "-9223372036854775808", "99999999999999999999", "x",
		" ", "\x00", "\xff",
		"a@b", "'; --", `%_\`, "& | ! :*", "😀", "0000-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59", "bnVsbA", "e30",
		"LTE",
		"00000000-0000-0000-0000-000000000000", strings.Repeat("x", 3000),
	}
)

// A requestMaker writes requests that follow the OpenAPI document except in a few places, so that most get past the
// first check and reach the code behind it.
type requestMaker struct {
	*rand.Rand
	schemas outcrytest.JSON
	things  map[string][]string // ids that exist, by the collection that holds them
	soon    string
}

func oneOf[T any](m *requestMaker, choices []T) T { return choices[m.IntN(len(choices))] }

func (m *requestMaker) value(schema outcrytest.JSON, name string) string {
	if m.IntN(10) == 0 {
		return oneOf(m, wrongJSON)
	}
	if ref, ok := schema["$ref"].(string); ok {
		schema = m.schemas[ref[strings.LastIndex(ref, "/")+1:]].(outcrytest.JSON)
	}
	kind := fmt.Sprint(schema["type"])
	switch choices, _ := schema["enum"].([]any); {
	case choices != nil:
		choice, _ := json.Marshal(oneOf(m, choices))
		return string(choice)
	case strings.Contains(kind, "object"):
		return m.object(schema)
	case strings.Contains(kind, "array"):
		return "[" + m.value(schema["items"].(outcrytest.JSON), name) + "]"
	case strings.Contains(kind, "boolean"):
		return fmt.Sprint(m.IntN(2) == 0)
	case strings.Contains(kind, "integer"):
		return oneOf(m, []string{"1", "2", "1000", "5000"})
	case schema["format"] == "uuid":
		return `"` + oneOf(m, m.things["auctions"]) + `"`
	case schema["format"] == "date-time", strings.HasSuffix(name, "_at"):
		return `"` + m.soon + `"`
	}
	if plausible, ok := map[string]string{"currency": `"USD"`, "time_zone": `"UTC"`}[name]; ok {
		return plausible
	}
	return `"` + oneOf(m, m.things["bidders"]) + `"`
}

func (m *requestMaker) object(schema outcrytest.JSON) string {
	properties, _ := schema["properties"].(outcrytest.JSON)
	required, _ := schema["required"].([]any)
	var members []string
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if slices.Contains(required, any(name)) && m.IntN(20) > 0 || m.IntN(len(properties)+1) < 2 {
			members = append(members, fmt.Sprintf("%q:%s", name, m.value(properties[name].(outcrytest.JSON), name)))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (m *requestMaker) request(path string, operation outcrytest.JSON) (target, body string) {
	query := url.Values{}
	parameters, _ := operation["parameters"].([]any)
	for _, each := range parameters {
		parameter := each.(outcrytest.JSON)
		name := parameter["name"].(string)
		text := strings.Trim(m.value(parameter["schema"].(outcrytest.JSON), name), `"`)
		if known := m.things[strings.Split(path, "/")[2]]; name == "id" && known != nil {
			text = oneOf(m, known)
		}
		if m.IntN(5) == 0 || len(text) > 100 || strings.TrimSpace(text) == "" {
			text = oneOf(m, wrongText)
		}
		switch waits := name == "min_sequence" || strings.HasPrefix(name, "wait"); {
		case parameter["in"] == "path":
			path = strings.Replace(path, "{"+name+"}", url.PathEscape(text), 1)
		case parameter["in"] == "query" && !waits && (parameter["required"] == true || m.IntN(len(parameters)) < 2):
			query.Set(name, text)
		}
	}
	if request, ok := operation["requestBody"].(outcrytest.JSON); ok {
		body = oneOf(m, wrongText)
		if content, ok := request["content"].(outcrytest.JSON)["application/json"].(outcrytest.JSON); ok {
			body = m.value(content["schema"].(outcrytest.JSON), "")
		}
	}
	return path + "?" + query.Encode(), body
}

func TestGeneratedRequestsNeverGiveA5xx(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	c := apitest.ContractOf(t, s)
	schemas := c.Document.Object("components.schemas")
	sold := s.Auction(outcrytest.JSON{"ends_at": s.In(10 * time.Minute)})
	s.Bidder("ann").Bid(sold, outcrytest.JSON{"max_amount": 5000}).Expect(201)
	s.Advance(20 * time.Minute)

	for i, route := range s.API.Routes() {
		// a watcher's reply never ends
		if !strings.HasPrefix(route.Path, "/v1/") || strings.HasSuffix(route.Path, "/watch") {
			continue
		}
		name := route.Method + " " + route.Path
		t.Run(name, func(t *testing.T) {
			s := s.For(t)
			maker := &requestMaker{
				Rand: rand.New(rand.NewPCG(1, uint64(i))), schemas: schemas,
				things: existingThings(s, sold), soon: s.In(2 * time.Hour),
			}
			for n := range 60 {
				target, body := maker.request(route.Path, c.Operation(route.Method, route.Path))
				reply := s.WithKey(fmt.Sprint(i, "-", n)).Do(route.Method, target, body)
				require.Less(t, reply.Status, 500, "%.300s with %.300s", target, body)
				c.Holds(t, name, reply)
			}
		})
	}
}

func existingThings(s *outcrytest.Server, sold string) map[string][]string {
	live := s.Auction(outcrytest.JSON{"reserve_price": 9000})
	s.Do(http.MethodDelete, "/v1/bidders/cy/block", nil).Expect(200) // A generated request may have blocked them.
	s.Bid(live, outcrytest.JSON{"bidder_id": "cy", "max_amount": 2000}).Expect(201)
	draft, lot := apitest.DraftLot(s)
	published, _ := apitest.DraftLot(s)
	s.Post("/v1/sales/"+published+"/publish", nil).Expect(200)
	return map[string][]string{
		"auctions": {s.Auction(), live, sold, lot}, "sales": {draft, published}, "bidders": {"ann", "bob", "cy"},
	}
}
