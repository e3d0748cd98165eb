package web

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// openAPI is as much of the OpenAPI document as its page shows.
type openAPI struct {
	Info struct {
		Version     string `json:"version"`
		Description string `json:"description"`
	} `json:"info"`
	Paths      map[string]map[string]operation `json:"paths"`
	Components struct {
		Schemas map[string]schema `json:"schemas"`
	} `json:"components"`
}

type operation struct {
	Method, Path string `json:"-"`

	ID          string   `json:"operationId"`
	Tags        []string `json:"tags"`
	Summary     string   `json:"summary"`
	Description string   `json:"description"`
	Parameters  []struct {
		Name        string `json:"name"`
		In          string `json:"in"`
		Required    bool   `json:"required"`
		Description string `json:"description"`
		Schema      schema `json:"schema"`
	} `json:"parameters"`
	RequestBody *content           `json:"requestBody"`
	Responses   map[string]content `json:"responses"`
}

type content struct {
	Content map[string]struct {
		Schema schema `json:"schema"`
	} `json:"content"`
}

type schema struct {
	Ref         string            `json:"$ref"`
	Type        jsontext.Value    `json:"type"` // a name, or a list of them
	Format      string            `json:"format"`
	Description string            `json:"description"`
	Enum        []jsontext.Value  `json:"enum"`
	Items       *schema           `json:"items"`
	AnyOf       []schema          `json:"anyOf"`
	Properties  map[string]schema `json:"properties"`
	Required    []string          `json:"required"`
}

// Name is that of the schema that this one refers to.
func (s schema) Name() string { return path.Base(s.Ref) }

var typeList = strings.NewReplacer(`"`, "", "[", "", "]", "", ",", " or ")

// Types is the type in words, as in "integer or null".
func (s schema) Types() string { return typeList.Replace(string(s.Type)) }

// Requires reports whether a property must be there.
func (s schema) Requires(property string) bool { return slices.Contains(s.Required, property) }

// ByTag groups the operations, each group in the order of its paths.
func (d openAPI) ByTag() map[string][]operation {
	groups := map[string][]operation{}
	for _, route := range slices.Sorted(maps.Keys(d.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(d.Paths[route])) {
			op := d.Paths[route][method]
			op.Method, op.Path = strings.ToUpper(method), route
			for _, tag := range op.Tags {
				groups[tag] = append(groups[tag], op)
			}
		}
	}
	return groups
}

func apiDocs(v *visit) error { return show(v, "console/docs", get[openAPI](v, "/openapi.json", nil)) }
