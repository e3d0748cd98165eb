package api

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
)

func TestAFaultyRouteFailsSafely(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	get := func(path string, needs auth.Permission) Route {
		return Route{ID: path, Method: http.MethodGet, Path: "/" + path, Needs: needs}
	}
	s, err := New(Config{
		Auth: &auth.Authenticator{}, Logger: slog.New(slog.NewTextHandler(&log, nil)),
	}, func(s *Server) {
		Handle(s, get("undeclared", ""), func(*Call, *None) (string, error) { return "the reserve", nil })
		Handle(s, get("panics", auth.Public), func(*Call, *None) (string, error) { panic("the reserve") })
		Stream[None](s, get("breaks-off", auth.Public), func(c *Call, _ *None) error {
			_, _ = c.Gin.Writer.WriteString("half a file")
			c.Gin.Writer.Flush()
			return errors.New("the rest is lost")
		})
	})
	require.NoError(t, err)
	server := httptest.NewServer(s)
	defer server.Close()
	fetch := func(path string) (*http.Response, string, error) {
		response, err := server.Client().Get(server.URL + path)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		return response, string(body), err
	}

	denied, _, _ := fetch("/undeclared")
	require.Equal(t, http.StatusUnauthorized, denied.StatusCode)
	failed, body, _ := fetch("/panics")
	require.Equal(t, http.StatusInternalServerError, failed.StatusCode)
	require.NotContains(t, body, "the reserve")
	_, _, err = fetch("/breaks-off")
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	server.Close()
	require.Contains(t, log.String(), failed.Header.Get(requestIDHeader))
}
