package outcrytest

import (
	"testing"

	"go.uber.org/goleak"
)

// RunWithoutLeaks is a TestMain that fails if the tests leave a goroutine behind.
func RunWithoutLeaks(m *testing.M) {
	// otter ends this one when its cache is collected.
	goleak.VerifyTestMain(m, goleak.IgnoreTopFunction("github.com/maypok86/otter/v2.periodicCleanUp[...]"))
}
