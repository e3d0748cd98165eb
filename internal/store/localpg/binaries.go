package localpg

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// OldestVersion is the oldest major version of PostgreSQL that Outcry runs on.
const OldestVersion = 15

// ErrNotInstalled means that no usable PostgreSQL server was found.
var ErrNotInstalled = errors.New("PostgreSQL is not installed")

// installDirs are where packages keep the server's programs, often off the PATH.
var installDirs = []string{
	"/usr/lib/postgresql/*/bin",         // Debian, Ubuntu
	"/usr/pgsql-*/bin",                  // RHEL, Fedora
	"/usr/libexec/postgresql*",          // Alpine
	"/opt/homebrew/opt/postgresql*/bin", // Homebrew on Apple silicon
	"/usr/local/opt/postgresql*/bin",    // Homebrew on Intel
	"/Applications/Postgres.app/Contents/Versions/*/bin",
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// Tool returns the path of a PostgreSQL program, such as pg_dump, in binDir or, if that is empty, in any
// installation. It has the given major version, or for 0 the newest.
func Tool(binDir, name string, version int) (string, error) {
	dir, err := findBinaries(binDir, name, version)
	if err != nil && version != 0 {
		return "", fmt.Errorf("the server is PostgreSQL %[1]d, and no %[2]s of that version was found: install it "+
			"(apt install postgresql-client-%[1]d), or name its bin directory with --postgres-bin", version, name)
	}
	return filepath.Join(dir, name), err
}

// binariesFor finds programs that can run the cluster, if it exists already.
func binariesFor(binDir, cluster string) (string, error) {
	text, _ := os.ReadFile(filepath.Join(cluster, "PG_VERSION")) // none yet: any version will do
	version, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return findBinaries(binDir, "postgres", version)
}

// findBinaries returns the directory that has the program at the wanted major
// version, or at the newest if want is 0.
func findBinaries(binDir, program string, want int) (string, error) {
	best, bestVersion := "", OldestVersion-1
	for _, dir := range candidates(binDir, program) {
		version := versionOf(filepath.Join(dir, program))
		if version > bestVersion && (want == 0 || version == want) {
			best, bestVersion = dir, version
		}
	}
	where := ""
	if binDir != "" {
		where = " in " + binDir
	}
	switch {
	case best != "":
		return filepath.Abs(best)
	case want != 0:
		return "", fmt.Errorf("%w%s at version %d, which made this data directory: "+
			"install it, or name its bin directory with --postgres-bin", ErrNotInstalled, where, want)
	default:
		return "", fmt.Errorf("%w%s at version %d or later: "+
			"install it (apt install postgresql, dnf install postgresql-server, brew install postgresql@18), "+
			"name its bin directory with --postgres-bin, or pass --database-url", ErrNotInstalled, where, OldestVersion)
	}
}

func candidates(binDir, program string) []string {
	if binDir != "" {
		return []string{binDir}
	}
	var dirs []string
	if path, err := exec.LookPath(program); err == nil {
		// Its companions stand beside the real file, not always beside a link.
		if path, err = filepath.EvalSymlinks(path); err == nil {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	for _, pattern := range installDirs {
		matches, _ := filepath.Glob(pattern) // the patterns are valid
		dirs = append(dirs, matches...)
	}
	return dirs
}

// versionOf returns a program's major version, or 0 if it is not there.
func versionOf(program string) int {
	output, _ := exec.Command(program, "--version").Output()
	match := versionPattern.FindSubmatch(output)
	if match == nil {
		return 0
	}
	version, _ := strconv.Atoi(string(match[1]))
	return version
}
