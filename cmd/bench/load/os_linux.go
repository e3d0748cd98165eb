package load

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// The calls on a request's path are raw. Told of them, Go's scheduler would pass the
// processor to and fro and wake its monitor thousands of times a second.

type poller struct {
	fd     int
	events [1024]unix.EpollEvent
	ready  []int
}

func newPoller() (*poller, error) {
	fd, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	return &poller{fd: fd}, err
}

func (p *poller) add(fd, index int) error {
	return unix.EpollCtl(p.fd, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(index)})
}

// wait returns the indexes of the connections that can be read.
func (p *poller) wait(milliseconds int) ([]int, error) {
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, uintptr(p.fd),
		uintptr(unsafe.Pointer(&p.events)), uintptr(len(p.events)), uintptr(milliseconds), 0, 0)
	if errno != 0 {
		return nil, errno
	}
	p.ready = p.ready[:0]
	for _, event := range p.events[:n] {
		p.ready = append(p.ready, int(event.Fd))
	}
	return p.ready, nil
}

func (p *poller) close() { _ = unix.Close(p.fd) }

func read(fd int, data []byte) (int, error) { return transfer(unix.SYS_RECVFROM, fd, data) }

func write(fd int, data []byte) (int, error) { return transfer(unix.SYS_SENDTO, fd, data) }

func transfer(call uintptr, fd int, data []byte) (int, error) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), 0, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
