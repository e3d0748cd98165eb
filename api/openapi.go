package api

import (
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"net/http"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"outcry/api/wire"
	"outcry/commands/lotimport"
	"outcry/domain"
	"outcry/internal/auth"
	"outcry/projections"
)

const (
	specPath     = "/openapi.json"
	schemaPrefix = "#/components/schemas/"
	bearerScheme = "bearer"
)

// huma takes these settings only as package variables.
func init() {
	huma.NewError = inputProblem
	huma.ValidateStrictCasing = true
	huma.DefaultArrayNullable = false
}

func newSpec(version string) huma.Config {
	schemas := huma.NewMapRegistry(schemaPrefix, distinctNames())
	schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[stdjson.RawMessage]())
	schemas.RegisterTypeAlias(reflect.TypeFor[lotimport.Value](), reflect.TypeFor[stdjson.RawMessage]())
	schemas.RegisterTypeAlias(reflect.TypeFor[projections.Total](), reflect.TypeFor[int64]())
	decode := func(data []byte, into any) error { return json.Unmarshal(data, into) }
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info: &huma.Info{
				Title: "Outcry", Version: cmp.Or(version, "dev"),
				Description: "An auction engine. " +
					"Money is an integer count of the currency's minor unit, and times are RFC 3339.",
			},
			Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
				bearerScheme: {Type: "http", Scheme: "bearer", Description: "An API key or a bidder token."},
			}},
		},
		Formats: map[string]huma.Format{
			jsonType: {Unmarshal: decode, Marshal: EncodeProblem},
			"json":   {Marshal: EncodeProblem}, // huma looks up problem+json by its suffix, and writes no other reply
		},
	}
}

// distinctNames names a schema after its type, and after its package too when another type has taken the name.
func distinctNames() func(reflect.Type, string) string {
	owners := map[string]reflect.Type{}
	return func(t reflect.Type, hint string) string {
		name := huma.DefaultSchemaNamer(t, hint)
		t = pointee(t)
		if t.Kind() != reflect.Struct || t.Name() == "" {
			return name
		}
		if owner, taken := owners[name]; taken && owner != t {
			pkg := path.Base(t.PkgPath())
			return strings.ToUpper(pkg[:1]) + pkg[1:] + name
		}
		owners[name] = t
		return name
	}
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func operation(schemas huma.Registry, r Route, out reflect.Type) huma.Operation {
	problem := map[string]*huma.MediaType{
		wire.ProblemType: {Schema: schemas.Schema(reflect.TypeFor[wire.Problem](), true, "")},
	}
	op := huma.Operation{
		OperationID: r.ID, Method: r.Method, Path: r.Path, Tags: []string{r.Tag}, Summary: r.Summary,
		Description:   strings.TrimSpace(r.Description + "\n\n" + whoMayCall(r.Needs)),
		DefaultStatus: cmp.Or(r.Status, http.StatusOK),
		Security:      []map[string][]string{{bearerScheme: {}}},
		Responses: map[string]*huma.Response{
			"default": {Description: "A problem, with a stable code.", Content: problem},
		},
		// The pipeline has read the body before huma sees it.
		MaxBodyBytes: -1, BodyReadTimeout: -1,
	}
	if r.Needs == auth.Public {
		op.Security = append(op.Security, map[string][]string{})
	}
	if r.TakesFile {
		op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
			"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
		}}
	}
	content := map[string]*huma.MediaType{}
	if out != reflect.TypeFor[None]() {
		content[jsonType] = &huma.MediaType{Schema: schemas.Schema(out, true, r.ID+"-reply")}
	}
	for _, mediaType := range r.Produces {
		content[mediaType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
	}
	for _, status := range append([]int{op.DefaultStatus}, r.AlsoStatus...) {
		op.Responses[strconv.Itoa(status)] = &huma.Response{Description: http.StatusText(status), Content: content}
	}
	return op
}

func whoMayCall(needs auth.Permission) string {
	if needs == auth.Public {
		return "Public."
	}
	var roles []string
	for _, role := range needs.Roles() {
		roles = append(roles, string(role))
	}
	return "Roles: " + strings.Join(roles, ", ") + "."
}

// documentIdempotency adds the header that every write takes, unless the route describes it for itself.
func documentIdempotency(_ *huma.OpenAPI, op *huma.Operation) {
	described := slices.ContainsFunc(op.Parameters, func(p *huma.Param) bool { return p.Name == IdempotencyHeader })
	if op.Method != http.MethodGet && !described {
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: IdempotencyHeader, In: "header", Description: "A retry with the same key gets the first reply.",
			Schema: &huma.Schema{Type: huma.TypeString, MaxLength: new(domain.MaxKeyLength)},
		})
	}
}

// publishSpec serves the document, once every route is in it.
func (s *Server) publishSpec() error {
	var document []byte
	Direct[None, jsontext.Value](s, Route{
		ID: "get-openapi", Method: http.MethodGet, Path: specPath, Tag: "Service", Needs: auth.Public,
		Durable: true, Summary: "This document",
	}, func(s *Server, c *gin.Context) error {
		if _, err := s.AdmitCredential(c, "", auth.Public); err != nil {
			return err
		}
		WriteEncoded(c, http.StatusOK, document)
		return nil
	})
	schemas := s.spec.Components.Schemas
	for name, schema := range schemas.Map() {
		for _, field := range reflect.VisibleFields(schemas.TypeFromRef(schemaPrefix + name)) {
			refineProperty(schema, field)
		}
	}
	describeEvents(schemas)
	document, err := stdjson.Marshal(s.spec.OpenAPI)
	if err != nil {
		return fmt.Errorf("encode the OpenAPI document: %w", err)
	}
	return nil
}

// formats are those of the types that huma knows only as text.
var formats = map[reflect.Type]string{
	reflect.TypeFor[uuid.UUID](): "uuid", reflect.TypeFor[domain.Instant](): "date-time",
}

// refineProperty says what huma cannot see: a type's format, and that a pointer which is always written may be null.
func refineProperty(object *huma.Schema, field reflect.StructField) {
	name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
	property := object.Properties[name]
	if property == nil {
		return
	}
	if format, ok := formats[pointee(field.Type)]; ok {
		property.Type, property.Format = huma.TypeString, format
	}
	if field.Type.Kind() != reflect.Pointer || strings.Contains(options, "omit") {
		return
	}
	if property.Ref != "" {
		property.AnyOf, property.Ref = []*huma.Schema{{Ref: property.Ref}, {Type: "null"}}, ""
	}
	property.Nullable = property.Type != ""
}

// Either describes a value that has one of two shapes.
type Either[A, B any] struct{}

func (Either[A, B]) Schema(schemas huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{
		schemas.Schema(reflect.TypeFor[A](), true, ""),
		schemas.Schema(reflect.TypeFor[B](), true, ""),
	}}
}
