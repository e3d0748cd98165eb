// Package outcrytest runs Outcry for tests: in this process, on a real socket
// and a database of its own, or as the real binary.
//
//	s := outcrytest.Start(t)
//	id := s.Auction(outcrytest.JSON{"preset": "flash"})
//	s.Bidder("ann").Bid(id, outcrytest.JSON{"amount": 1000}).Expect(201)
//	s.Advance(2 * time.Hour)
//	require.Equal(t, "ann", s.Get("/v1/auctions/"+id).String("outcome.winner_id"))
package outcrytest

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/platform/listener"
	"outcry/internal/store/database"
	"outcry/internal/testing/pgtest"
)

const (
	// AdminKey is the admin key of every server that this package starts.
	AdminKey = "an-admin-key-for-tests-only"
	// Patience bounds every wait, generously, for the sake of a loaded machine.
	Patience = 2 * time.Minute
)

// An Option changes a node's configuration before it starts.
type Option func(*node.Config)

// Server is a node in this process, and a Client with its admin key.
type Server struct {
	*node.Node
	Client
	// DatabaseURL is the node's database.
	DatabaseURL string

	keys *roleKeys
}

type roleKeys struct {
	sync.Mutex
	secrets map[auth.Role]string
}

// Start runs a node on a fresh database until the test ends.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	config := node.Config{
		Listen:   listener.Config{Address: "127.0.0.1:0"},
		Database: database.Config{AllowFsyncOff: true},
		Auth:     auth.Config{APIKey: AdminKey},
		Logger:   slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
		Version:  "test",
	}
	for _, option := range options {
		option(&config)
	}
	if config.Database.URL == "" {
		config.Database.URL = pgtest.URL(t)
	}
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	n, err := node.Start(ctx, config)
	require.NoError(t, err)

	s := &Server{
		Node: n, Client: NewClient(t, n.URL, AdminKey), DatabaseURL: config.Database.URL,
		keys: &roleKeys{secrets: map[auth.Role]string{auth.Anonymous: "", auth.Admin: AdminKey}},
	}
	s.now = func() time.Time { return n.Clock.Now().Time() }
	t.Cleanup(func() { require.NoError(t, s.Stop()) })
	return s
}

// On starts the node on a database that exists already.
func On(databaseURL string) Option {
	return func(config *node.Config) { config.Database.URL = databaseURL }
}

// Join starts another node on the same database and clock. After Stop, that is a restart.
func (s *Server) Join(options ...Option) *Server {
	s.t.Helper()
	shared := func(config *node.Config) { config.Database.URL, config.Clock = s.DatabaseURL, s.Clock }
	other := Start(s.t, append([]Option{shared}, options...)...)
	other.keys = s.keys
	return other
}

// Stop stops the node before the test ends.
func (s *Server) Stop() error {
	s.http.CloseIdleConnections()
	return s.Node.Stop()
}

// For returns the same server for a subtest, to which failures then belong.
func (s *Server) For(t testing.TB) *Server {
	scoped := *s
	scoped.t = t
	return &scoped
}

// As returns a client with a key of the role, which is also the key's name.
func (s *Server) As(role auth.Role) Client {
	s.t.Helper()
	s.keys.Lock()
	defer s.keys.Unlock()
	secret, made := s.keys.secrets[role]
	if !made {
		var err error
		_, secret, err = s.Auth.Keys.Create(context.Background(), string(role), role)
		require.NoError(s.t, err)
		s.keys.secrets[role] = secret
	}
	return s.WithCredential(secret)
}

// SignedIn returns a client that also has a session, in the bidder's pages or the console as its credential allows.
func (s *Server) SignedIn(c Client) Client {
	session := s.Auth.Sessions.Start(c.Credential, time.Now().Add(time.Hour))
	return c.WithHeader("Cookie", "outcry_bidder="+session+"; outcry_console="+session)
}

// Advance moves the clock, and returns once what fell due has happened and shows
// in every read. To move it and wait for nothing, use s.Clock.Advance.
func (s *Server) Advance(d time.Duration) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	require.NoError(s.t, s.Node.Advance(ctx, d))
}

// CatchUp returns once every read shows all that has been answered so far.
func (s *Server) CatchUp() {
	s.t.Helper()
	s.Advance(0)
}

// Eventually waits for a condition, which runs on the test's own goroutine and so may use require.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}
