//go:build slow

package faults

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// A link is a loopback TCP relay that can be cut, and can meddle with a commit.
type link struct {
	listener net.Listener
	target   atomic.Value // string
	open     sync.RWMutex // locked while the link is cut
	trap     atomic.Pointer[trap]
}

// A trap springs on the next commit that passes with its mark in it.
type trap struct {
	mark       string
	before     func() // the whole commit waits for this
	beforeSync func() // the statements have run and hold their locks; the Sync waits for this
	dropReply  bool
	sprung     chan struct{}
}

// Only a commit carries a binary bytea array toward the database.
var (
	byteaArray  = []byte{0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 17}
	syncMessage = []byte{'S', 0, 0, 0, 4}
)

func isCommit(b []byte) bool { return bytes.HasSuffix(b, syncMessage) && bytes.Contains(b, byteaArray) }

func newLink(t *testing.T, target string) *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	l := &link{listener: listener}
	l.target.Store(target)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go l.relay(client)
		}
	}()
	return l
}

func (l *link) address() string { return l.listener.Addr().String() }

// cut makes bytes wait until mend is called, as in a network that drops packets.
func (l *link) cut() (mend func()) {
	l.open.Lock()
	return l.open.Unlock
}

func (l *link) awaitMending() {
	l.open.RLock()
	defer l.open.RUnlock()
}

func (l *link) relay(client net.Conn) {
	defer client.Close()
	server, err := net.Dial("tcp", l.target.Load().(string))
	if err != nil {
		return
	}
	defer server.Close()
	var deaf atomic.Bool
	done := make(chan struct{})
	finish := sync.OnceFunc(func() { close(done) })
	go l.pump(client, finish, func(b []byte) bool { return l.towardServer(server, b, &deaf) })
	go l.pump(server, finish, func(b []byte) bool { return !deaf.Load() && write(client, b) })
	<-done
}

func (l *link) pump(from net.Conn, finish func(), pass func([]byte) bool) {
	defer finish()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		l.awaitMending()
		if err != nil || !pass(buffer[:n]) {
			return
		}
	}
}

func (l *link) towardServer(server net.Conn, b []byte, deaf *atomic.Bool) bool {
	trap := l.trap.Load()
	if trap == nil || !isCommit(b) || !bytes.Contains(b, []byte(trap.mark)) || !l.trap.CompareAndSwap(trap, nil) {
		return write(server, b)
	}
	close(trap.sprung)
	deaf.Store(trap.dropReply)
	if trap.before != nil {
		trap.before()
	}
	if trap.beforeSync == nil {
		return write(server, b)
	}
	write(server, bytes.TrimSuffix(b, syncMessage))
	trap.beforeSync()
	return write(server, syncMessage)
}

func write(conn net.Conn, b []byte) bool {
	_, err := conn.Write(b)
	return err == nil
}
