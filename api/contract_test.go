package api_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestTheDocumentDescribesEveryRoute(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	c := apitest.ContractOf(t, s)
	require.Equal(t, "3.1.0", c.Document.String("openapi"))
	for _, route := range s.API.Routes() {
		operation := c.Operation(route.Method, route.Path)
		require.NotEmpty(t, operation["operationId"], route.Path)
		require.NotEmpty(t, operation["summary"], route.Path)
		for _, name := range pathParameter.FindAllString(route.Path, -1) {
			require.Contains(t, fmt.Sprint(operation["parameters"]), "in:path name:"+strings.Trim(name, "{}"),
				route.Path)
		}
	}
	for name := range c.Document.Object("components.schemas") {
		_, err := c.Compiler.Compile("urn:outcry#/components/schemas/" + name)
		require.NoError(t, err, name)
	}
}
