package localpg

import (
	"os"
	"strconv"
	"syscall"
)

// stopWithParent asks for a clean shutdown should this process be killed.
func stopWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGINT }

// inheritedPath names a directory by its descriptor, which reaches it even
// when the user may not enter the directories above it, such as /root.
func inheritedPath(_ *os.File, descriptor int) string {
	return "/proc/self/fd/" + strconv.Itoa(descriptor)
}

// unicodeLocale makes text search fold the case of letters beyond ASCII.
func unicodeLocale() string { return "C.UTF-8" }
