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

	"github.com/jackc/pgx/v5/pgconn"
)

// run runs pg_dump or pg_restore on the database's primary.
func (d Database) run(ctx context.Context, program string, in io.Reader, out io.Writer, args ...string) error {
	address, environment, err := forLibpq(d.URL)
	if err != nil {
		return err
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, program, append(args, "--no-password", "--dbname="+address)...)
	cmd.Env = append(os.Environ(), environment...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = in, out, &complaint
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", filepath.Base(program), err, strings.TrimSpace(complaint.String()))
	}
	return nil
}

// forLibpq makes a URL mean to PostgreSQL's tools what it means to Outcry. Its password moves to the environment,
// because any user of the machine can read a command line.
func forLibpq(address string) (bare string, environment []string, err error) {
	parsed, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(parsed.Scheme, "postgres") {
		return "", nil, errors.New("--database-url must be a postgres:// URL")
	}
	config, err := pgconn.ParseConfig(address)
	if err != nil {
		return "", nil, fmt.Errorf("--database-url: %w", err)
	}
	query := parsed.Query()
	if _, inURL := parsed.User.Password(); inURL {
		parsed.User = url.User(parsed.User.Username())
	}
	if config.Password != "" {
		environment = append(environment, "PGPASSWORD="+config.Password)
		query.Del("password")
	}
	for name := range config.RuntimeParams { // libpq refuses a name that it does not know, such as search_path
		if name != "options" {
			query.Del(name)
		}
	}
	if config.ValidateConnect == nil { // libpq would take the first host, even a standby
		query.Set("target_session_attrs", "primary")
	}
	parsed.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20") // libpq does not read "+" as a space
	return parsed.String(), environment, nil
}
