package web_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/api/web"
	"outcry/cmd/outcry/node"
	"outcry/internal/testing/outcrytest"
)

const logo = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 3 1"><rect width="3" height="1" fill="gold"/></svg>`

// hostsLook has a colour that cannot be read on white as it is.
func hostsLook(t *testing.T) outcrytest.Option {
	path := filepath.Join(t.TempDir(), "logo.svg")
	require.NoError(t, os.WriteFile(path, []byte(logo), 0o600))
	return func(c *node.Config) { c.Web.Look = web.Look{Name: "Gold & Sons", Logo: path, Accent: "#ffd700"} }
}

func TestThePagesTakeTheHostsLook(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t, hostsLook(t))
	v := newVisitor(t, s)
	require.Contains(t, v.get(200, "/").text, "Catalogue · Gold &amp; Sons")
	require.NotContains(t, v.get(200, "/").text, "Outcry")
	require.Equal(t, logo, v.get(200, "/static/logo").text)
	require.Regexp(t, `light-dark\(#7\w{5}, #ffd700\)`, v.get(200, "/static/look.css").text)

	for cause, look := range map[string]web.Look{
		"#rrggbb": {Accent: "#123456; color: red"}, "must be an image": {Logo: "look_test.go"},
		"no such file": {Logo: "missing.png"},
	} {
		_, err := web.New(s.API, web.Options{Look: look})
		require.ErrorContains(t, err, cause)
	}
}
