package apitest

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

// A Contract is a server's OpenAPI document, read by a validator that shares no code with the one that wrote it.
type Contract struct {
	Document outcrytest.Reply
	Paths    outcrytest.JSON
	Compiler *jsonschema.Compiler
}

// ContractOf fetches a server's document.
func ContractOf(t *testing.T, s *outcrytest.Server) *Contract {
	t.Helper()
	c := &Contract{Document: s.Anonymous().Get("/openapi.json").Expect(200), Compiler: jsonschema.NewCompiler()}
	c.Paths = c.Document.Object("paths")
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(c.Document.Body))
	require.NoError(t, err)
	c.Compiler.AssertFormat()
	require.NoError(t, c.Compiler.AddResource("urn:outcry", document))
	return c
}

// Operation is a route's part of the document.
func (c *Contract) Operation(method, path string) outcrytest.JSON {
	return c.Paths[path].(outcrytest.JSON)[strings.ToLower(method)].(outcrytest.JSON)
}

// Holds fails the test unless the document describes this reply to the route, as in "GET /v1/auctions/{id}".
func (c *Contract) Holds(t *testing.T, route string, reply outcrytest.Reply) outcrytest.Reply {
	t.Helper()
	method, path, _ := strings.Cut(route, " ")
	responses := c.Operation(method, path)["responses"].(outcrytest.JSON)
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
	schema, err := c.Compiler.Compile(fmt.Sprintf("urn:outcry#/paths/%s/%s/responses/%s/content/%s/schema",
		escape(path), strings.ToLower(method), status, escape(mediaType)))
	require.NoError(t, err)
	body, err := jsonschema.UnmarshalJSON(bytes.NewReader(reply.Body))
	require.NoError(t, err)
	require.NoError(t, schema.Validate(body), "%s answered %d %s", route, reply.Status, reply.Body)
	return reply
}
