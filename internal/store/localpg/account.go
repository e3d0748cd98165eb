package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"outcry/internal/platform/child"
)

// account is the user that PostgreSQL runs as. It refuses to run as root.
type account struct {
	credential *syscall.Credential // nil means ourselves
}

// accountFor picks, for root, the cluster's owner or else an unprivileged user.
func accountFor(cluster string) (account, error) {
	if os.Geteuid() != 0 {
		return account{}, nil
	}
	if info, err := os.Stat(cluster); err == nil {
		stat, ok := info.Sys().(*syscall.Stat_t)
		if !ok || stat.Uid == 0 {
			return account{}, fmt.Errorf(
				"%s belongs to root, as whom PostgreSQL does not run: chown -R it to another user", cluster)
		}
		return account{&syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}}, nil
	}
	for _, name := range []string{"postgres", "nobody"} {
		if found, err := user.Lookup(name); err == nil {
			uid, uidErr := strconv.ParseUint(found.Uid, 10, 32)
			gid, gidErr := strconv.ParseUint(found.Gid, 10, 32)
			return account{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, errors.Join(uidErr, gidErr)
		}
	}
	return account{}, errors.New("PostgreSQL does not run as root, and there is no user postgres or nobody: " +
		"start outcry as an ordinary user")
}

// own gives the account a directory that this package made.
func (a account) own(dir string) error {
	if a.credential == nil {
		return nil
	}
	return os.Lchown(dir, int(a.credential.Uid), int(a.credential.Gid))
}

// lend passes cmd an open directory and returns the name that cmd knows it by.
func (a account) lend(cmd *exec.Cmd, dir *os.File) string {
	cmd.ExtraFiles = append(cmd.ExtraFiles, dir)
	if a.credential == nil || runtime.GOOS != "linux" {
		return dir.Name()
	}
	// The descriptor reaches it even when the user may not enter the directories above it, such as /root.
	return "/proc/self/fd/" + strconv.Itoa(2+len(cmd.ExtraFiles))
}

// command prepares one of PostgreSQL's programs to run as the account, in a
// session of its own: the terminal's Ctrl-C must not stop the database under
// a server that is still finishing bids.
func (s *Server) command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.config.BinDir, name), args...)
	cmd.Dir = "/"
	cmd.Env = slices.DeleteFunc(child.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "PG") })
	cmd.Env = append(cmd.Env, "LC_ALL=C")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: s.account.credential}
	child.SignalIfOrphaned(cmd.SysProcAttr, syscall.SIGINT) // Where that cannot be, the next start stops it.
	return cmd
}
