package docs_test

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/view"
)

var update = flag.Bool("update", false, "rewrite the table of events.md")

func TestTheListOfEventsIsTheRegistrys(t *testing.T) {
	const head = "| `type` | Of | Meaning | `data` | Only for admin and audit keys |\n|---|---|---|---|---|\n"
	page := read(t, "events.md")
	want, _, _ := strings.Cut(page, head)
	want += head
	for _, kind := range domain.Events {
		shown, secret := members(reflect.TypeOf(kind.New()).Elem(), "")
		want += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n",
			kind.Type, kind.Stream, kind.Meaning, strings.Join(shown, ", "), strings.Join(secret, ", "))
	}
	if *update {
		require.NoError(t, os.WriteFile("events.md", []byte(want), 0o644))
		return
	}
	require.Equal(t, want, page, "run: go test ./docs -run Events -update")
}

// members lists the members that a host key sees, and the secret ones at any depth. The page explains causes once.
func members(of reflect.Type, prefix string) (shown, secret []string) {
	for _, field := range view.FieldsOf(of) {
		name := prefix + field.Member
		if field.Visibility == domain.ToAuditors {
			secret = append(secret, "`"+name+"`")
			continue
		}
		if shown = append(shown, "`"+name+"`"); field.Type.Kind() == reflect.Struct && field.Member != "cause" {
			_, within := members(field.Type, name+".")
			secret = append(secret, within...)
		}
	}
	return shown, secret
}
