// Package machine tells how much memory and how many processors this process may count on.
package machine

import (
	"math"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// assumedMemory stands in where the system does not tell.
const assumedMemory = 2 << 30

// Memory is the container's memory limit in bytes, or else the machine's memory.
var Memory = sync.OnceValue(func() int64 {
	bytes, err := memlimit.ApplyFallback(memlimit.FromCgroup, memlimit.FromSystem)()
	if err != nil || bytes > math.MaxInt64 {
		return assumedMemory
	}
	return int64(bytes)
})

// Cores is how many processors the process may use, whatever it later makes of GOMAXPROCS.
var Cores = runtime.GOMAXPROCS(0)

// Allowance is how much of it a server's own memory may take: GOMEMLIMIT or
// else 60%, which leaves the rest to PostgreSQL and the kernel.
func Allowance() int64 {
	if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64 {
		return limit
	}
	return Memory() / 10 * 6
}
