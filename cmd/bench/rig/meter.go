package rig

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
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

func (c CPU) String() string {
	return fmt.Sprintf("CPU: %s here, %s in servers, %s in PostgreSQL", c.Generator, c.Servers, c.Postgres)
}

// CPU returns what this process, the servers and all of PostgreSQL have used so far.
func (r *Rig) CPU() (used CPU) {
	const tick = time.Second / 100 // the unit of /proc
	pidFile, _ := os.ReadFile(filepath.Join(r.Scratch, "data", "postgres", "postmaster.pid"))
	firstLine, _, _ := strings.Cut(string(pidFile), "\n")
	postmaster, _ := strconv.Atoi(firstLine)

	processes, _ := procfs.AllProcs()
	for _, each := range processes {
		stat, err := each.Stat()
		own := time.Duration(stat.UTime+stat.STime) * tick
		switch {
		case err != nil: // it has exited
		case stat.PID == os.Getpid():
			used.Generator = own
		case slices.ContainsFunc(r.servers, func(p *process) bool { return p.Pid == stat.PID }):
			used.Servers += own
		case stat.PID == postmaster, stat.PPID == postmaster:
			used.Postgres += own + time.Duration(stat.CUTime+stat.CSTime)*tick
		}
	}
	return used
}

// Memory is a process's resident bytes, now and at their highest.
type Memory struct{ Now, Peak int64 }

// Memory returns the first server's.
func (r *Rig) Memory() Memory { return r.servers[0].memory() }

func (p *process) memory() Memory {
	running, err := procfs.NewProc(p.Pid)
	if err != nil {
		return Memory{}
	}
	status, _ := running.NewStatus()
	return Memory{int64(status.VmRSS), int64(status.VmHWM)}
}
