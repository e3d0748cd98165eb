// Package upgrade holds only tests, in the slow suite. They build the released version from git, let it fill a
// database, and have this version take over.
package upgrade
