// Package must ends a scenario of the benchmark from any depth, as t.Fatal ends a test. No figure is worth
// having after an error, so nothing in between has one to handle.
package must

import "fmt"

type failure struct{ error }

// Succeed fails on an error.
func Succeed(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Get is Succeed for a call that also returns a value.
func Get[T any](value T, err error) T {
	Succeed(err)
	return value
}

// Hold fails with a message unless a condition holds.
func Hold(condition bool, format string, args ...any) {
	if !condition {
		Succeed(fmt.Errorf(format, args...))
	}
}

// Catch returns the failure that ended run, if one did. Each goroutine that can fail needs its own.
func Catch(run func()) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	run()
	return nil
}
