package watch

import (
	"context"
	"errors"
	"net"
	"os"
	"sync"
	"syscall"
	"time"

	"outcry/internal/platform/listener"
)

const (
	maxBacklog   = 512 << 10 // bytes that may wait for one client, beyond what is being written
	kernelBuffer = 64 << 10  // left to itself, the kernel would hold megabytes of stale prices for a client that stalls
)

// An outlet is a writer that never blocks, so one goroutine can write to thousands. What the kernel takes at once costs
// one system call. The rest, and all that goes over TLS, waits for a goroutine that lives only until it has caught up.
type outlet struct {
	to       net.Conn
	raw      syscall.RawConn // nil unless to is a bare socket
	patience time.Duration

	mu       sync.Mutex
	backlog  []byte
	writing  int           // bytes that drain has taken from the backlog
	draining chan struct{} // closed when the backlog has gone; nil without one
	closed   bool
	stalled  bool

	// The argument and the method value of raw.Write are kept here to spare each push two allocations.
	unsent []byte
	try    func(fd uintptr) bool
}

func newOutlet(to net.Conn, patience time.Duration) *outlet {
	o := &outlet{to: to, patience: patience}
	if socket, ok := to.(syscall.Conn); ok {
		o.raw, _ = socket.SyscallConn() // Without it, every write is queued.
		o.try = o.writeOnce
	}
	if secured, ok := to.(interface{ NetConn() net.Conn }); ok {
		to = secured.NetConn()
	}
	if socket, ok := to.(interface{ SetWriteBuffer(int) error }); ok {
		_ = socket.SetWriteBuffer(kernelBuffer) // A closed connection fails the first write.
	}
	return o
}

func (o *outlet) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.backlog) > maxBacklog {
		o.cut(true)
	}
	if o.closed {
		return 0, net.ErrClosed
	}
	o.unsent = p
	if o.raw != nil && o.draining == nil {
		_ = o.raw.Write(o.try) // drain meets the same error, and acts on it.
	}
	if len(o.unsent) > 0 {
		o.backlog = append(o.backlog, o.unsent...)
		listener.HoldBacklog(o.to, o.writing+cap(o.backlog))
		if o.draining == nil {
			o.draining = make(chan struct{})
			go o.drain()
		}
	}
	o.unsent = nil
	return len(p), nil
}

func (o *outlet) writeOnce(fd uintptr) bool {
	if n, err := syscall.Write(int(fd), o.unsent); err == nil {
		o.unsent = o.unsent[n:]
	}
	return true
}

func (o *outlet) drain() {
	o.mu.Lock()
	for len(o.backlog) > 0 {
		next := o.backlog
		o.backlog, o.writing = nil, cap(next)
		_ = o.to.SetWriteDeadline(time.Now().Add(o.patience)) // A closed connection fails the write.
		o.mu.Unlock()
		_, err := o.to.Write(next)
		o.mu.Lock()
		if err != nil {
			o.cut(!o.closed && errors.Is(err, os.ErrDeadlineExceeded))
		}
	}
	if !o.closed {
		_ = o.to.SetWriteDeadline(time.Time{})
	}
	o.writing = 0
	listener.HoldBacklog(o.to, 0)
	close(o.draining)
	o.draining = nil
	o.mu.Unlock()
}

// wait returns when the client has taken all that was written or has been dropped, or when ctx ends.
func (o *outlet) wait(ctx context.Context) {
	o.mu.Lock()
	draining := o.draining
	o.mu.Unlock()
	if draining != nil {
		select {
		case <-draining:
		case <-ctx.Done():
		}
	}
}

// Close takes no more writes, and wakes whoever is reading the connection. They are to call finish.
func (o *outlet) Close() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return nil
	}
	o.closed = true
	return o.to.SetReadDeadline(time.Now())
}

// abort is Close that also gives up on the backlog. A timeout for a cause marks the client as stalled.
func (o *outlet) abort(cause error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.cut(!o.closed && errors.Is(cause, context.DeadlineExceeded))
}

// cut needs o.mu. It moves deadlines, because to close a TLS connection can block.
func (o *outlet) cut(stalled bool) {
	o.closed, o.backlog, o.stalled = true, nil, o.stalled || stalled
	_ = o.to.SetWriteDeadline(time.Now())
	_ = o.to.SetReadDeadline(time.Now())
}

// finish closes the connection, after a last short wait for the backlog. It reports whether the client was dropped for
// not reading.
func (o *outlet) finish() (stalled bool) {
	_ = o.Close()
	impatience := time.AfterFunc(goodbyeTimeout, func() { o.abort(nil) })
	o.wait(context.Background())
	impatience.Stop()
	o.mu.Lock()
	stalled = o.stalled
	o.mu.Unlock()
	_ = o.to.Close()
	return stalled
}
