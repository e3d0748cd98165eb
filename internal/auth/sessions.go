package auth

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/internal/platform/clock"
)

const expiryBytes = 8

// A sessionID is the nonce that starts a session's cookie.
type sessionID [12]byte

// Sessions turn a credential into a cookie that every node accepts, and that is of no use as a credential itself.
// Only those that were ended early are stored. Each node holds these in memory, so a request asks no database.
type Sessions struct {
	pool   *pgxpool.Pool
	sealer cipher.AEAD

	mu       sync.RWMutex
	ended    map[sessionID]time.Time // until they expire
	loadedAt time.Time               // by the database's clock
}

func openSessions(ctx context.Context, pool *pgxpool.Pool, signer *Signer) (*Sessions, error) {
	block, _ := aes.NewCipher(signer.derive("seal")) // Neither fails for AES with a key of 32 bytes.
	sealer, _ := cipher.NewGCMWithRandomNonce(block)
	s := &Sessions{pool: pool, sealer: sealer, ended: map[sessionID]time.Time{}}
	return s, s.load(ctx)
}

// Start returns the cookie of a new session.
func (s *Sessions) Start(credential string, expires time.Time) string {
	plain := binary.BigEndian.AppendUint64(nil, uint64(expires.Unix()))
	return base64.RawURLEncoding.EncodeToString(s.sealer.Seal(nil, nil, append(plain, credential...), nil))
}

// A Session is what a cookie holds. The zero Session is none.
type Session struct {
	Credential string
	Expires    time.Time

	id sessionID
}

// Open returns no session if the cookie is not from Start, or has expired or been ended.
func (s *Sessions) Open(cookie string) Session {
	sealed, err := base64.RawURLEncoding.DecodeString(cookie)
	if err != nil {
		return Session{}
	}
	plain, err := s.sealer.Open(nil, nil, sealed, nil)
	if err != nil {
		return Session{}
	}
	expires := time.Unix(int64(binary.BigEndian.Uint64(plain)), 0)
	session := Session{string(plain[expiryBytes:]), expires, sessionID(sealed)}
	s.mu.RLock()
	defer s.mu.RUnlock()
	if _, ended := s.ended[session.id]; ended || !time.Now().Before(session.Expires) {
		return Session{}
	}
	return session
}

// End ends a session: here at once, and elsewhere at the next reload.
func (s *Sessions) End(ctx context.Context, session Session) error {
	_, err := s.pool.Exec(ctx, `
		WITH expired AS (DELETE FROM ended_sessions WHERE expires_at < now() - interval '1 hour')
		INSERT INTO ended_sessions (id, expires_at) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
		session.id[:], session.Expires)
	if err != nil {
		return fmt.Errorf("end a session: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended[session.id] = session.Expires
	return nil
}

// Run follows the sessions that other nodes end, until ctx ends.
func (s *Sessions) Run(ctx context.Context) {
	for clock.Sleep(ctx, reloadEvery) {
		_ = s.load(ctx) // While the database is down, no session can be ended.
	}
}

// load reads back a little before the last load, since a row is stamped before it commits.
func (s *Sessions) load(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, reloadTimeout)
	defer cancel()
	var (
		ids     [][]byte
		expires []time.Time
		now     time.Time
	)
	err := s.pool.QueryRow(ctx, `
		SELECT array_agg(id), array_agg(expires_at), now() FROM ended_sessions
		WHERE ended_at > $1::timestamptz - interval '1 minute'`, s.loadedAt).Scan(&ids, &expires, &now)
	if err != nil {
		return fmt.Errorf("load the ended sessions: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, id := range ids {
		s.ended[sessionID(id)] = expires[i]
	}
	if now.Minute() != s.loadedAt.Minute() {
		maps.DeleteFunc(s.ended, func(_ sessionID, expires time.Time) bool { return time.Now().After(expires) })
	}
	s.loadedAt = now
	return nil
}
