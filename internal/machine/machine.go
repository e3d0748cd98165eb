// Package machine tells how much memory this process may count on.
package machine

import (
	"math"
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
