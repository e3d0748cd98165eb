//go:build !linux

package load

import "golang.org/x/sys/unix"

type poller struct {
	fds   []unix.PollFd
	ready []int
}

func newPoller() (*poller, error) { return &poller{}, nil }

// add relies on indexes rising from 0.
func (p *poller) add(fd, _ int) error {
	p.fds = append(p.fds, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	return nil
}

// wait returns the indexes of the connections that can be read.
func (p *poller) wait(milliseconds int) ([]int, error) {
	if _, err := unix.Poll(p.fds, milliseconds); err != nil {
		return nil, err
	}
	p.ready = p.ready[:0]
	for i, fd := range p.fds {
		if fd.Revents != 0 {
			p.ready = append(p.ready, i)
		}
	}
	return p.ready, nil
}

func (*poller) close() {}

func read(fd int, data []byte) (int, error) { return unix.Read(fd, data) }

func write(fd int, data []byte) (int, error) { return unix.Write(fd, data) }
