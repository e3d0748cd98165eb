package rig

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

// CPU is processor time, user and system. Like Memory, it is 0 where there is no /proc.
type CPU struct{ Generator, Servers, Postgres time.Duration }

// Since returns the time used after an earlier reading.
func (c CPU) Since(before CPU) CPU {
	return CPU{c.Generator - before.Generator, c.Servers - before.Servers, c.Postgres - before.Postgres}
}

// CPU returns what this process, the site's servers and all of PostgreSQL have used so far.
func (s *Site) CPU() (used CPU) {
	const tick = time.Second / 100 // the unit of /proc
	pidFile, _ := os.ReadFile(filepath.Join(s.rig.Dir, "data", "postgres", "postmaster.pid"))
	firstLine, _, _ := strings.Cut(string(pidFile), "\n")
	postmaster, _ := strconv.Atoi(firstLine)
	servers := map[int]bool{}
	for _, server := range s.Servers {
		servers[server.process.cmd.Process.Pid] = true
	}

	processes, _ := procfs.AllProcs()
	for _, process := range processes {
		stat, err := process.Stat()
		own := time.Duration(stat.UTime+stat.STime) * tick
		switch {
		case err != nil: // it has exited
		case stat.PID == os.Getpid():
			used.Generator = own
		case servers[stat.PID]:
			used.Servers += own
		case stat.PID == postmaster, stat.PPID == postmaster:
			used.Postgres += own + time.Duration(stat.CUTime+stat.CSTime)*tick
		}
	}
	return used
}

// Memory is a process's resident bytes, now and at their highest.
type Memory struct{ Now, Peak int64 }

// Memory returns the server's.
func (s *Server) Memory() Memory { return memoryOf(s.process.cmd.Process.Pid) }

func memoryOf(pid int) Memory {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return Memory{}
	}
	status, _ := process.NewStatus()
	return Memory{int64(status.VmRSS), int64(status.VmHWM)}
}
