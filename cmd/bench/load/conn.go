package load

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"outcry/cmd/bench/must"

	"golang.org/x/sys/unix"
)

// A conn is a blocking socket. It is read only once it is ready, and a request fits
// the socket's buffer, so neither blocks in practice.
type conn struct {
	fd        int
	number    int // within its job
	job       *pacer
	partial   []byte // the start of a reply or frame
	fragments []byte // the start of a socket's message
	due, sent time.Duration
}

func (g *Generator) dial(p *pacer, number int) {
	fd := must.Get(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	unix.CloseOnExec(fd)
	c := &conn{fd: fd, number: number, job: p}
	g.conns = append(g.conns, c)
	if !p.Listen {
		p.idle = append(p.idle, c)
	}

	timeout := unix.NsecToTimeval(patience.Nanoseconds())
	noLinger := unix.Linger{Onoff: 1} // so that no port is held after a run
	err := cmp.Or(
		unix.Connect(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: p.Ports[number%len(p.Ports)]}),
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1),
		unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &timeout),
		unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &timeout),
		unix.SetsockoptLinger(fd, unix.SOL_SOCKET, unix.SO_LINGER, &noLinger),
		g.poller.add(fd, len(g.conns)-1),
	)
	c.check("open it", err)
	if p.Socket != nil {
		g.upgrade(c)
	}
}

// check costs nothing without an error, so it may stand on a request's path.
func (c *conn) check(doing string, err error) {
	if err != nil {
		must.Succeed(fmt.Errorf("connection %d: %s: %w", c.number+1, doing, err))
	}
}

// upgrade reads the handshake's reply and leaves any frame behind it for the run.
func (g *Generator) upgrade(c *conn) {
	c.write(handshake(c.job.Socket(c.number)))
	n, err := 0, error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		n, _, err = unix.Recvfrom(c.fd, g.in, unix.MSG_PEEK)
	}
	c.check("upgrade it", err)
	status, body, size, err := parseReply(g.in[:n])
	c.check("upgrade it", err)
	must.Hold(status == http.StatusSwitchingProtocols, "an upgrade got status %d: %s", status, body)
	must.Get(read(c.fd, g.in[:size]))
}

func (g *Generator) send(c *conn, op byte, request []byte) {
	if c.job.Socket != nil {
		g.framed = appendFrame(g.framed[:0], op, request)
		request = g.framed
	}
	c.write(request)
}

func (c *conn) write(data []byte) {
	for len(data) > 0 {
		if n, err := write(c.fd, data); !errors.Is(err, unix.EINTR) {
			c.check("send a request", err)
			data = data[n:]
		}
	}
}

func (g *Generator) read(c *conn) {
	n, err := read(c.fd, g.in)
	if n <= 0 {
		c.check("read", cmp.Or(err, io.EOF))
	}
	data := g.in[:n]
	if len(c.partial) > 0 {
		c.partial = append(c.partial, data...)
		data = c.partial
	}
	take := g.takeReply
	if c.job.Socket != nil {
		take = g.takeFrame
	}
	for size := 1; size > 0 && len(data) > 0; data = data[size:] {
		size = take(c, data)
	}
	c.partial = append(c.partial[:0], data...)
}

func (g *Generator) takeReply(c *conn, data []byte) int {
	status, body, size, err := parseReply(data)
	if c.check("read", err); size > 0 {
		g.deliver(c, status, body)
	}
	return size
}

func (g *Generator) takeFrame(c *conn, data []byte) int {
	f, size := parseFrame(data)
	switch {
	case size == 0, f.op == opPong:
	case f.op == opPing:
		g.send(c, opPong, f.payload)
	case f.op == opClose:
		c.check("read", fmt.Errorf("the server closed it: %q", f.payload))
	case !f.final:
		c.fragments = append(c.fragments, f.payload...)
	case len(c.fragments) > 0:
		g.deliver(c, 0, append(c.fragments, f.payload...))
		c.fragments = c.fragments[:0]
	default:
		g.deliver(c, 0, f.payload)
	}
	return size
}

func (g *Generator) deliver(c *conn, status int, body []byte) {
	if c.job.Script.Reply(c.number, status, body) {
		g.waiting--
		c.job.answered(c, g.now())
	}
}
