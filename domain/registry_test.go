package domain

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// withMethod finds the types of this package that have a method.
func withMethod(t *testing.T, name string) (types []string) {
	paths, err := filepath.Glob("*.go")
	require.NoError(t, err)
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		require.NoError(t, err)
		for _, declaration := range file.Decls {
			if method, ok := declaration.(*ast.FuncDecl); ok && method.Recv != nil && method.Name.Name == name {
				receiver := method.Recv.List[0].Type
				if pointer, ok := receiver.(*ast.StarExpr); ok {
					receiver = pointer.X
				}
				types = append(types, fmt.Sprint(receiver))
			}
		}
	}
	require.NotEmpty(t, types)
	return types
}

func namesOf[T any](values ...T) (names []string) {
	for _, value := range values {
		names = append(names, reflect.TypeOf(value).Name())
	}
	return names
}

func TestTheRegistryIsComplete(t *testing.T) {
	notSent := namesOf[Command](PlaceBid{}, Publish{}, Advance{}, FollowLink{}, ApplyOutage{},
		InheritRates{}, ExemptFromTax{})
	require.ElementsMatch(t, withMethod(t, "decide"), append(namesOf(Commands...), notSent...),
		"list the command in Commands, in registry.go")
	require.ElementsMatch(t, withMethod(t, "decideSale"), namesOf(SaleCommands...),
		"list the command in SaleCommands, in registry.go")
	for _, name := range withMethod(t, "Type") {
		require.NotNil(t, EventType(name).Kind(), "give %s an entry in Events, in registry.go", name)
	}

	recovered := map[string]bool{}
	for i, kind := range Events {
		of := reflect.TypeOf(kind.New()).Elem()
		require.EqualValues(t, i+1, kind.Number, "%s takes the next number", kind.Type)
		require.EqualValues(t, of.Name(), kind.Type, "an event's Type is the name of its struct")
		require.Regexp(t, `^[A-Z{].+\.$`, kind.Meaning, "the meaning of %s is a sentence", kind.Type)
		requireFields(t, of, kind.shown)
		if cause, has := of.FieldByName("Cause"); has {
			require.True(t, cause.Anonymous, "%s must embed its Cause", kind.Type)
		}
		if command := CommandOf(kind.New(), 0); command != nil {
			recovered[namesOf(command)[0]] = true
		}
	}
	for of, fields := range shownParts {
		requireFields(t, of, fields)
	}
	for _, name := range namesOf(Commands...) {
		require.True(t, recovered[name], "no entry of Events gives %s back, so verify could not decide it again", name)
	}
}

func requireFields(t *testing.T, of reflect.Type, fields shown) {
	for name := range strings.FieldsSeq(fields.keys + " " + fields.hosts) {
		field, has := of.FieldByName(name)
		require.True(t, has && len(field.Index) == 1, "%s has no field %s to show", of, name)
		if field.Type.Kind() == reflect.Struct && field.Type != reflect.TypeFor[Rules]() {
			require.Contains(t, shownParts, field.Type, "say in shownParts which of its fields are shown")
		}
	}
}
