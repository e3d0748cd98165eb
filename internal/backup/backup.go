// Package backup copies the whole database to a file and back, with
// PostgreSQL's own pg_dump and pg_restore.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"

	"outcry/internal/localpg"
)

// ErrNotEmpty means that a restore would have mixed two histories.
var ErrNotEmpty = errors.New("the database already has tables")

// Database is one end of a copy.
type Database struct {
	URL string
	// BinDir holds pg_dump and pg_restore. Empty means: look for them.
	BinDir string
	// Progress is given a copy of the file's bytes as they are written or read.
	Progress io.Writer
}

// Save writes one consistent snapshot to path while bidding goes on. The file
// appears only once it is whole and on disk, and never replaces another.
func (d Database) Save(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already: choose another name", path)
	}
	version, _, err := d.inspect(ctx)
	if err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return fmt.Errorf("create the backup: %w", err)
	}
	defer os.Remove(draft.Name())
	defer draft.Close()

	if err := d.run(ctx, "pg_dump", version, nil, io.MultiWriter(draft, d.Progress), "--format=custom"); err != nil {
		return err
	}
	if err := draft.Sync(); err != nil {
		return fmt.Errorf("write the backup: %w", err)
	}
	return os.Rename(draft.Name(), path)
}

// Restore loads a file that Save wrote into an empty database, wholly or not at all.
func (d Database) Restore(ctx context.Context, file io.Reader) error {
	version, empty, err := d.inspect(ctx)
	if err != nil {
		return err
	}
	if !empty {
		return fmt.Errorf("%w: restore into a new database or a new --data-dir", ErrNotEmpty)
	}
	return d.run(ctx, "pg_restore", version, io.TeeReader(file, d.Progress), nil,
		"--single-transaction", "--no-owner", "--no-privileges")
}

func (d Database) inspect(ctx context.Context) (version int, empty bool, err error) {
	conn, err := pgx.Connect(ctx, d.URL)
	if err != nil {
		return 0, false, fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, `
		SELECT current_setting('server_version_num')::int / 10000,
		       NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema())`).Scan(&version, &empty)
	return version, empty, err
}

func (d Database) run(ctx context.Context, tool string, version int, in io.Reader, out io.Writer, args ...string) error {
	path, err := localpg.ToolFor(d.BinDir, tool, version)
	if err != nil {
		return fmt.Errorf("find %s: %w", tool, err)
	}
	address, environment, err := hidePassword(d.URL)
	if err != nil {
		return err
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, path, append(args, "--no-password", "--dbname="+address)...)
	cmd.Env = append(os.Environ(), environment...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, &complaint
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", tool, err, strings.TrimSpace(complaint.String()))
	}
	return nil
}

// hidePassword moves a URL's password to the environment, because any user
// of the machine can read a command line.
func hidePassword(address string) (bare string, environment []string, err error) {
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(parsed.Scheme, "postgres") {
		return "", nil, errors.New("--database-url must be a postgres:// URL")
	}
	if password, ok := parsed.User.Password(); ok {
		parsed.User = url.User(parsed.User.Username())
		environment = append(environment, "PGPASSWORD="+password)
	}
	if query := parsed.Query(); query.Has("password") {
		environment = append(environment, "PGPASSWORD="+query.Get("password"))
		query.Del("password")
		parsed.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20") // libpq does not read "+" as a space
	}
	return parsed.String(), environment, nil
}
