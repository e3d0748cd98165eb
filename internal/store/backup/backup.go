// Package backup copies Outcry's database to a file and back, with
// PostgreSQL's own pg_dump and pg_restore.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"outcry/internal/store/database"
	"outcry/internal/store/localpg"
)

// Database is one end of a copy.
type Database struct {
	URL string
	// BinDir holds pg_dump and pg_restore. Empty means: look for them.
	BinDir string
	// Progress is given a copy of the file's bytes as they are written or read.
	Progress io.Writer
}

// Save writes one consistent snapshot of the primary to path while bidding goes on. The
// file appears only once it is whole and on disk, and never replaces another.
func (d Database) Save(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already: choose another name", path)
	}
	source, err := d.inspect(ctx)
	if err != nil {
		return err
	}
	if source.Home == "" {
		return errors.New("the database has none of Outcry's tables: check --database-url or --data-dir")
	}
	// An older pg_dump refuses the server, and a newer one writes what that server may not load.
	program, err := localpg.Tool(d.BinDir, "pg_dump", source.Version)
	if err != nil {
		return err
	}
	args := []string{"--format=custom"}
	if source.Home != "public" { // The database is shared, and its other schemas are not ours to read or restore.
		args = append(args, "--schema="+source.Home, "--schema=analytics")
	}

	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".partial-")
	if err != nil {
		return fmt.Errorf("create the backup: %w", err)
	}
	defer os.Remove(draft.Name())
	defer draft.Close()
	if err := d.run(ctx, program, nil, io.MultiWriter(draft, d.Progress), args...); err != nil {
		return err
	}
	if err := draft.Sync(); err != nil {
		return fmt.Errorf("write the backup: %w", err)
	}
	return os.Rename(draft.Name(), path)
}

// A survey is what a database holds.
type survey struct {
	Version int      // the server's major version
	Home    string   // the quoted schema of Outcry's tables, if it has them
	Current string   // the quoted schema in which a session creates tables, if there is one
	Empty   bool     // Current has no tables
	Schemas []string // not quoted
}

const surveySQL = `
	SELECT current_setting('server_version_num')::int / 10000,
	       coalesce((` + database.HomeSQL + `), ''),
	       coalesce(quote_ident(current_schema()), ''),
	       NOT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema()),
	       ARRAY(SELECT nspname::text FROM pg_namespace)`

func (d Database) inspect(ctx context.Context) (found survey, err error) {
	err = d.withPrimary(ctx, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, surveySQL)
		found, err = pgx.CollectOneRow(rows, pgx.RowToStructByPos[survey])
		return err
	})
	return found, err
}

func (d Database) withPrimary(ctx context.Context, use func(pgx.Tx) error) error {
	pool, err := database.Open(ctx, database.Config{URL: d.URL, AllowFsyncOff: true}, "backup", 1)
	if err != nil {
		return err
	}
	defer pool.Close()
	return pgx.BeginFunc(ctx, pool, use)
}
