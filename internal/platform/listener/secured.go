package listener

import (
	"crypto/tls"
	"errors"
	"io"
	"time"
)

// A secured connection counts its input after decryption. TLS reads whole records ahead, so the
// bytes on the socket cannot tell where one request ends and a pipelined one's headers begin.
type secured struct {
	*tls.Conn
	under *connection
}

// ConnectionState is what net/http calls first on a connection that is not itself a *tls.Conn, so
// the handshake is made here. If that fails, so does every read.
func (s secured) ConnectionState() tls.ConnectionState {
	if !s.under.decrypted.Load() {
		_ = s.SetDeadline(time.Now().Add(s.under.listener.handshakeTimeout)) // A closed connection fails the handshake.
		if plain, ok := errors.AsType[tls.RecordHeaderError](s.Handshake()); ok && plain.Conn != nil {
			_, _ = io.WriteString(plain.Conn, "HTTP/1.0 400 Bad Request\r\n\r\nThis server speaks HTTPS.\n")
		}
		_ = s.SetDeadline(time.Time{})
		s.under.decrypted.Store(true)
		s.under.forgetRequest()
	}
	return s.Conn.ConnectionState()
}

func (s secured) Read(p []byte) (int, error) {
	n, err := s.Conn.Read(p)
	s.under.count(n)
	return n, err
}
