package api_test

import (
	"bytes"
	"fmt"
	"mime"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// A contract is a server's OpenAPI document, read by a validator that shares no code with the one that wrote it.
type contract struct {
	document outcrytest.Reply
	paths    outcrytest.JSON
	compiler *jsonschema.Compiler
}

func contractOf(t *testing.T, s *outcrytest.Server) *contract {
	t.Helper()
	c := &contract{document: s.Anonymous().Get("/openapi.json").Expect(200), compiler: jsonschema.NewCompiler()}
	c.paths = c.document.Object("paths")
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(c.document.Body))
	require.NoError(t, err)
	c.compiler.AssertFormat()
	require.NoError(t, c.compiler.AddResource("urn:outcry", document))
	return c
}

func (c *contract) operation(method, path string) outcrytest.JSON {
	return c.paths[path].(outcrytest.JSON)[strings.ToLower(method)].(outcrytest.JSON)
}

// holds fails the test unless the document describes this reply to the route, as in "GET /v1/auctions/{id}".
func (c *contract) holds(t *testing.T, route string, reply outcrytest.Reply) outcrytest.Reply {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	responses := c.operation(method, path)["responses"].(outcrytest.JSON)
	mediaType, _, _ := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	status := fmt.Sprint(reply.Status)
	if responses[status] == nil {
		status = "default"
	}
	content, _ := responses[status].(outcrytest.JSON)["content"].(outcrytest.JSON)
	if len(content) == 0 && len(reply.Body) == 0 {
		return reply
	}
	require.Contains(t, content, mediaType, "%s answered %d %s", route, reply.Status, reply.Body)
	if mediaType != "application/json" && mediaType != "application/problem+json" {
		return reply
	}
	escape := strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace
	schema, err := c.compiler.Compile(fmt.Sprintf("urn:outcry#/paths/%s/%s/responses/%s/content/%s/schema",
		escape(path), strings.ToLower(method), status, escape(mediaType)))
	require.NoError(t, err)
	body, err := jsonschema.UnmarshalJSON(bytes.NewReader(reply.Body))
	require.NoError(t, err)
	require.NoError(t, schema.Validate(body), "%s answered %d %s", route, reply.Status, reply.Body)
	return reply
}

func TestTheDocumentDescribesEveryRoute(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	c := contractOf(t, s)
	require.Equal(t, "3.1.0", c.document.String("openapi"))
	for _, route := range s.API.Routes() {
		operation := c.operation(route.Method, route.Path)
		require.NotEmpty(t, operation["operationId"], route.Path)
		require.NotEmpty(t, operation["summary"], route.Path)
		for _, name := range pathParameter.FindAllString(route.Path, -1) {
			require.Contains(t, fmt.Sprint(operation["parameters"]), "in:path name:"+strings.Trim(name, "{}"), route.Path)
		}
	}
	for name := range c.document.Object("components.schemas") {
		_, err := c.compiler.Compile("urn:outcry#/components/schemas/" + name)
		require.NoError(t, err, name)
	}
}
