package client_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/api/client"
)

func serve(t *testing.T, handler http.HandlerFunc) client.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return client.Client{URL: server.URL + "/", Key: "secret"}
}

func TestListFollowsCursors(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, map[string]string{
			"Bearer secret /v1/a%2Fb?limit=1000":          `{"items":[1,2],"currency":"EUR","next_cursor":"x"}`,
			"Bearer secret /v1/a%2Fb?cursor=x&limit=1000": `{"items":[3],"next_cursor":null}`,
		}[r.Header.Get("Authorization")+" "+r.RequestURI])
	})
	all, err := c.List(t.Context(), client.Request{Path: client.Path("a/b"), Query: client.Query{"unset": ""}})
	require.NoError(t, err)
	require.JSONEq(t, `{"items":[1,2,3],"currency":"EUR","next_cursor":null}`, string(all))
}

func TestAProblemListsItsErrors(t *testing.T) {
	c := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusUnprocessableEntity)
		_, _ = io.WriteString(w, `{"code":"INVALID_SHEET","detail":"nothing was imported",
			"errors":[{"line":3,"column":"Title","message":"is required"}]}`)
	})
	_, err := c.Do(t.Context(), client.Request{})
	require.EqualError(t, err, "nothing was imported (INVALID_SHEET)\n  line 3, Title: is required")
}

func TestTextCannotSteerTheTerminal(t *testing.T) {
	var out strings.Builder
	require.NoError(t, client.Table{{"LOT", "TITLE"}, {"1", "a\x1b[2J\tb\nc"}}.Print(&out))
	require.Equal(t, "LOT  TITLE\n1    a [2J b c\n", out.String())
}

func TestColumnsAreChosenByHeading(t *testing.T) {
	table := client.Table{{"a", "b", "c"}, {"1", "2", "3"}}
	require.Equal(t, client.Table{{"c", "a"}, {"3", "1"}}, table.Columns("c", "a"))
}
