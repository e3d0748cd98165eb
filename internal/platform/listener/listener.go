// Package listener opens a server's public socket: with a cap on connections and
// on the memory that they hold, and with TLS if it is given a certificate.
package listener

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"outcry/internal/platform/machine"
)

const (
	// connectionBytes is each connection's share of the memory: its buffers and
	// stacks, the smallBytes that it may hold unrecorded, and the collector's slack.
	connectionBytes = 160 << 10
	// budgetShare is the part of the memory for all that they hold past smallBytes.
	budgetShare = 8
	// spareFiles stay free for the database, webhooks and other nodes.
	spareFiles = 256
)

// Config says where and how to listen. Only Address is required.
type Config struct {
	Address string
	// TLSCert and TLSKey are PEM files: both or neither.
	TLSCert, TLSKey string
	// MaxConnections is by default what the memory and the limit on open files allow.
	MaxConnections int
}

// A Listener is a bound socket.
type Listener struct {
	*net.TCPListener
	certificate      *certificate // nil without TLS
	tls              *tls.Config  // likewise
	handshakeTimeout time.Duration
	limit            int64
	open             atomic.Int64
	refused          atomic.Int64
	budget           budget
}

// Open binds the address.
func Open(ctx context.Context, config Config) (*Listener, error) {
	certificate, err := loadCertificate(config.TLSCert, config.TLSKey)
	if err != nil {
		return nil, err
	}
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", config.Address)
	if err != nil {
		return nil, fmt.Errorf("%w (choose another address with --listen)", err)
	}
	limit := cmp.Or(int64(config.MaxConnections), affordable(certificate != nil))
	return &Listener{
		TCPListener: socket.(*net.TCPListener), certificate: certificate, limit: limit,
		budget: budget{limit: machine.Allowance() / budgetShare},
	}, nil
}

func affordable(secured bool) int64 {
	limit := machine.Allowance() / connectionBytes
	if secured { // TLS keeps buffers of whole records, in both directions.
		limit /= 2
	}
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) == nil && files.Cur < uint64(limit)+spareFiles {
		return max(int64(files.Cur)-spareFiles, int64(files.Cur)/2)
	}
	return limit
}

// Serve is server.Serve, over TLS if there is a certificate. It speaks
// HTTP/1 alone: HTTP/2 would put hundreds of requests in one connection's share.
func (l *Listener) Serve(server *http.Server) error {
	server.Protocols = new(http.Protocols)
	server.Protocols.SetHTTP1(true)
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connectionKey{}, connectionUnder(conn))
	}
	server.ConnState = func(conn net.Conn, state http.ConnState) { connectionUnder(conn).enter(state) }
	if l.certificate != nil {
		l.tls = &tls.Config{GetCertificate: l.certificate.current, NextProtos: []string{"http/1.1"}}
		l.handshakeTimeout = cmp.Or(server.ReadHeaderTimeout, time.Minute)
	}
	return server.Serve(l)
}

// Accept closes connections past the cap at once. Left in the kernel's
// backlog, their clients would wait instead of trying another node.
func (l *Listener) Accept() (net.Conn, error) {
	for {
		socket, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		if l.open.Load() < l.limit {
			l.open.Add(1)
			c := &connection{TCPConn: socket, listener: l}
			if l.tls != nil {
				return secured{tls.Server(c, l.tls), c}, nil
			}
			return c, nil
		}
		l.refused.Add(1)
		_ = socket.Close()
	}
}

// URL reaches the socket from this machine.
func (l *Listener) URL() string { return l.url("127.0.0.1") }

// PeerURL is the best guess at what reaches it from another. A wildcard
// address would be the same on every machine, so the host's name stands in.
func (l *Listener) PeerURL() string {
	name, _ := os.Hostname()
	return l.url(cmp.Or(name, "127.0.0.1"))
}

func (l *Listener) url(wildcard string) string {
	address := netip.MustParseAddrPort(l.Addr().String())
	scheme, host := "http", address.Addr().String()
	if l.certificate != nil {
		scheme = "https"
	}
	if address.Addr().IsUnspecified() {
		host = wildcard
	}
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(int(address.Port())))
}
