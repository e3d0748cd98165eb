package web

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type docsPage struct {
	*huma.OpenAPI
	ByTag map[string][]*huma.Operation // each group in the order of its paths
	First *huma.Operation              // the request that a newcomer is shown

	visit *visit
}

func apiDocs(v *visit) error {
	get[struct{}](v, "/openapi.json", nil) // so that the page counts against the rate limit, as the document does
	p := docsPage{OpenAPI: v.site.api.OpenAPI(), ByTag: map[string][]*huma.Operation{}, visit: v}
	for _, path := range slices.Sorted(maps.Keys(p.Paths)) {
		for _, op := range operationsOf(p.Paths[path]) {
			p.ByTag[op.Tags[0]] = append(p.ByTag[op.Tags[0]], op)
		}
	}
	p.First = p.Paths["/v1/auctions"].Post
	return show(v, "console/docs", p)
}

// Origin is the address at which the visitor reached this node.
func (p docsPage) Origin() string {
	if p.visit.secure() {
		return "https://" + p.visit.r.Host
	}
	return "http://" + p.visit.r.Host
}

// Example is a curl command for a route. Each parameter of its path is a shell variable.
func (p docsPage) Example(op *huma.Operation) string {
	path := slot.ReplaceAllStringFunc(op.Path, func(name string) string {
		return "$" + strings.ToUpper(strings.Trim(name, "{}"))
	})
	lines := []string{`curl "$OUTCRY_URL` + path + `"`, `-H "Authorization: Bearer $OUTCRY_API_KEY"`}
	if op.Method != http.MethodGet {
		lines[0] += " -X " + op.Method
		lines = append(lines, `-H "Idempotency-Key: $(date +%s)-$RANDOM"`)
	}
	if body := bodyOf(op); len(p.visit.site.resolved(body).Properties) > 0 {
		lines = append(lines, "-d '"+string(p.sample(body, ""))+"'")
	} else if op.RequestBody != nil {
		lines = append(lines, "--data-binary @lots.csv")
	}
	return strings.Join(lines, " \\\n  ")
}

// sample makes a value that fits a schema. An object has the members that are required, or have an example.
func (p docsPage) sample(schema *huma.Schema, name string) jsontext.Value {
	encoded := func(text []byte, _ error) jsontext.Value { return text }
	switch schema = p.visit.site.resolved(schema); {
	case schema.Format == "date-time":
		return encoded(json.Marshal(p.visit.Now().Time().Add(24 * time.Hour).Truncate(time.Hour)))
	case len(schema.Examples)+len(schema.Enum) > 0:
		return encoded(json.Marshal(slices.Concat(schema.Examples, schema.Enum)[0]))
	case schema.Items != nil:
		return encoded(json.Marshal([]jsontext.Value{p.sample(schema.Items, name)}))
	case schema.Type == huma.TypeInteger:
		return encoded(json.Marshal(min(1000, *cmp.Or(schema.Maximum, new(1000.0)))))
	case schema.Type == huma.TypeString:
		return encoded(json.Marshal("your-" + strings.ReplaceAll(name, "_", "-")))
	}
	members := map[string]jsontext.Value{}
	for name, member := range schema.Properties {
		if slices.Contains(schema.Required, name) || len(member.Examples) > 0 {
			members[name] = p.sample(member, name)
		}
	}
	return encoded(json.Marshal(members, json.Deterministic(true), jsontext.SpaceAfterComma(true)))
}
