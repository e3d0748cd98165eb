//go:build !linux

package localpg

import (
	"os"
	"syscall"
)

// stopWithParent has no equivalent here: the next start stops what a killed process left.
func stopWithParent(*syscall.SysProcAttr) {}

func inheritedPath(dir *os.File, _ int) string { return dir.Name() }

func unicodeLocale() string { return "en_US.UTF-8" }
