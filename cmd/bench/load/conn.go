package load

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

var errClosed = errors.New("the server closed the connection")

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

func (g *Generator) dial(p *pacer, number int) error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	unix.CloseOnExec(fd)
	c := &conn{fd: fd, number: number, job: p}
	g.conns, p.conns = append(g.conns, c), append(p.conns, c)

	timeout := unix.NsecToTimeval(patience.Nanoseconds())
	noLinger := unix.Linger{Onoff: 1} // so that no port is held after a run
	if err := cmp.Or(
		unix.Connect(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: p.Ports[number%len(p.Ports)]}),
		unix.SetsockoptInt(fd, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1),
		unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_SNDTIMEO, &timeout),
		unix.SetsockoptTimeval(fd, unix.SOL_SOCKET, unix.SO_RCVTIMEO, &timeout),
		unix.SetsockoptLinger(fd, unix.SOL_SOCKET, unix.SO_LINGER, &noLinger),
		g.poller.add(fd, len(g.conns)-1),
	); err != nil || p.Socket == nil {
		return err
	}
	return g.upgrade(c)
}

// upgrade reads the handshake's reply and leaves any frame behind it for the run.
func (g *Generator) upgrade(c *conn) error {
	if err := c.write(handshake(c.job.Socket(c.number))); err != nil {
		return err
	}
	for {
		n, _, err := unix.Recvfrom(c.fd, g.in, unix.MSG_PEEK)
		if errors.Is(err, unix.EINTR) {
			continue
		} else if err != nil {
			return err
		}
		status, body, size, err := parseReply(g.in[:n])
		if err != nil || status != 101 {
			return cmp.Or(err, fmt.Errorf("the upgrade got status %d: %s", status, body))
		}
		_, err = read(c.fd, g.in[:size])
		return err
	}
}

func (g *Generator) send(c *conn, op byte, request []byte) error {
	if c.job.Socket != nil {
		g.framed = appendFrame(g.framed[:0], op, request)
		request = g.framed
	}
	return c.write(request)
}

func (c *conn) write(data []byte) error {
	for len(data) > 0 {
		n, err := write(c.fd, data)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return fmt.Errorf("send a request: %w", err)
		}
		data = data[max(n, 0):]
	}
	return nil
}

func (g *Generator) read(c *conn) error {
	n, err := read(c.fd, g.in)
	if n <= 0 {
		return cmp.Or(err, errClosed)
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
	for len(data) > 0 {
		size, err := take(c, data)
		if err != nil {
			return err
		} else if size == 0 {
			break
		}
		data = data[size:]
	}
	c.partial = append(c.partial[:0], data...)
	return nil
}

func (g *Generator) takeReply(c *conn, data []byte) (int, error) {
	status, body, size, err := parseReply(data)
	if size > 0 {
		g.deliver(c, status, body)
	}
	return size, err
}

func (g *Generator) takeFrame(c *conn, data []byte) (int, error) {
	f, size := parseFrame(data)
	switch {
	case size == 0, f.op == opPong:
	case f.op == opPing:
		return size, g.send(c, opPong, f.payload)
	case f.op == opClose:
		return 0, fmt.Errorf("%w: %q", errClosed, f.payload)
	case !f.final:
		c.fragments = append(c.fragments, f.payload...)
	case len(c.fragments) > 0:
		g.deliver(c, 0, append(c.fragments, f.payload...))
		c.fragments = c.fragments[:0]
	default:
		g.deliver(c, 0, f.payload)
	}
	return size, nil
}

func (g *Generator) deliver(c *conn, status int, body []byte) {
	if c.job.Script.Reply(c.number, status, body) {
		g.waiting--
		c.job.answered(c, g.now())
	}
}
