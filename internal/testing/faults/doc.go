// Package faults is a test suite that breaks a real cluster while clients bid on it, and
// then checks the history against every answer, webhook, feed item, push and read.
// It runs under the build tag slow, and as `make faults`. Everything that it breaks is a
// process or a loopback link of its own.
package faults
