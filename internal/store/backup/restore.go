package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"outcry/internal/store/database"
	"outcry/internal/store/localpg"
)

// ErrNotEmpty means that a restore would have mixed two histories.
var ErrNotEmpty = errors.New("the database already has tables")

// Restore loads a file that Save wrote into an empty database, wholly or not at all.
func (d Database) Restore(ctx context.Context, file io.Reader) error {
	target, err := d.inspect(ctx)
	if err != nil {
		return err
	}
	if !target.Empty {
		return fmt.Errorf("%w: restore into a new database or a new --data-dir", ErrNotEmpty)
	}
	program, wrongVersion := localpg.Tool(d.BinDir, "pg_restore", target.Version)
	if wrongVersion != nil { // Another version often works, and leaves nothing behind if it does not.
		if program, err = localpg.Tool(d.BinDir, "pg_restore", 0); err != nil {
			return wrongVersion
		}
	}

	var start bytes.Buffer // what listing the file took from it
	var contents strings.Builder
	if err := d.run(ctx, program, io.TeeReader(file, &start), &contents, "--list"); err != nil {
		return errors.Join(err, wrongVersion)
	}
	list, err := os.CreateTemp("", "outcry-restore-")
	if err != nil {
		return err
	}
	defer os.Remove(list.Name())
	_, err = list.WriteString(withoutSchemas(contents.String(), target.Schemas))
	if err := errors.Join(err, list.Close()); err != nil {
		return err
	}

	load := func() error {
		err := d.run(ctx, program, io.TeeReader(io.MultiReader(&start, file), d.Progress), nil,
			"--single-transaction", "--no-owner", "--no-privileges", "--use-list="+list.Name())
		if err != nil {
			return errors.Join(err, wrongVersion)
		}
		return nil
	}
	if target.Current == "" || target.Current == "public" {
		return load()
	}
	return d.loadInto(ctx, target.Current, load)
}

// withoutSchemas drops from pg_restore's list the creation of schemas that exist already.
func withoutSchemas(list string, existing []string) string {
	entries := slices.Collect(strings.Lines(list))
	for _, name := range existing {
		entries = slices.DeleteFunc(entries, func(entry string) bool {
			return strings.Contains(entry, " SCHEMA - "+name+" ")
		})
	}
	return strings.Join(entries, "")
}

// objectsSQL selects the tables, views and functions outside a schema and the reports' own, as ALTER names them.
const objectsSQL = `
	SELECT type || ' ' || identity
	FROM (SELECT tableoid, oid FROM pg_class UNION ALL SELECT tableoid, oid FROM pg_proc) made (catalog, id),
	     pg_identify_object(catalog, id, 0)
	WHERE type IN ('table', 'view', 'function') AND schema NOT IN ($1, 'analytics')`

// loadInto moves what load creates into the schema that the target's search path names. pg_restore can only put it
// where the original had it. Sessions find the tables in either place, so a crash between the two steps does no harm.
func (d Database) loadInto(ctx context.Context, schema string, load func() error) error {
	var before []string
	if err := d.withPrimary(ctx, func(tx pgx.Tx) error {
		return tx.QueryRow(ctx, `SELECT ARRAY(`+objectsSQL+`)`, schema).Scan(&before)
	}); err != nil {
		return err
	}
	if err := load(); err != nil {
		return err
	}
	return d.withPrimary(ctx, func(tx pgx.Tx) error {
		var loaded []string
		const loadedSQL = objectsSQL + ` AND schema = (` + database.HomeSQL + `) EXCEPT SELECT unnest($2::text[])`
		if err := tx.QueryRow(ctx, `SELECT ARRAY(`+loadedSQL+`)`, schema, before).Scan(&loaded); err != nil {
			return err
		}
		for _, object := range loaded {
			if _, err := tx.Exec(ctx, `ALTER `+object+` SET SCHEMA `+schema); err != nil {
				return fmt.Errorf("move the %s to the schema %s: %w", object, schema, err)
			}
		}
		return nil
	})
}
