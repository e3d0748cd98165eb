// Package rig runs what the benchmark measures: a private PostgreSQL, a new database on it for each run, and
// servers as processes on loopback. It meters their CPU and memory. It fails through package must.
package rig

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/cmd/bench/must"
	"outcry/internal/store/database"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/localpg"
	"outcry/migrations"
)

// A Rig is a PostgreSQL with the settings that `outcry serve` gives its own, and the run that is using it.
type Rig struct {
	Context context.Context // ends when the benchmark is interrupted
	Scratch string          // a directory that lasts until the benchmark ends
	Key     string          // every node's admin key

	// These belong to one run.
	Pool        *pgxpool.Pool
	Log         *eventlog.Log // nil until Migrate
	Ports       []int         // of the servers
	Env         []string      // added to the environment of the processes
	servers     []*process
	metricsPort int // of the first server

	binary      string
	databaseURL string
	admin       *pgxpool.Pool
}

// With lends a rig for the given outcry binary, in a new directory under parent. It leaves nothing behind.
func With(ctx context.Context, parent, binary, postgresBin string, use func(*Rig)) {
	dir := must.Get(os.MkdirTemp(parent, "outcry-bench-"))
	r := &Rig{Context: ctx, Scratch: dir, Key: rand.Text(), binary: binary}
	defer func() { must.Succeed(os.RemoveAll(dir)) }()
	postgres := must.Get(localpg.Start(ctx, localpg.Config{Dir: filepath.Join(dir, "data"), BinDir: postgresBin}))
	defer func() { must.Succeed(postgres.Stop()) }()
	r.admin = must.Get(database.Open(ctx, database.Config{URL: postgres.URL()}, "benchmark", 1))
	defer r.admin.Close()

	address := must.Get(url.Parse(postgres.URL()))
	address.Path = "/run"
	r.databaseURL = address.String()
	use(r)
}

// Describe names PostgreSQL's version and the settings that bear on speed.
func (r *Rig) Describe() (text string) {
	must.Succeed(r.admin.QueryRow(r.Context, `
		SELECT format('PostgreSQL %s, fsync %s, synchronous_commit %s, %s of shared buffers',
			split_part(current_setting('server_version'), ' ', 1), current_setting('fsync'),
			current_setting('synchronous_commit'), current_setting('shared_buffers'))`).Scan(&text))
	return text
}

// Run gives work an empty database. Afterwards it stops the servers and drops the database, which also forces a
// checkpoint, so no run pays for the pages that an earlier one dirtied. Runs do not nest.
func (r *Rig) Run(work func()) {
	must.Get(r.admin.Exec(r.Context, "CREATE DATABASE run"))
	failed := must.Catch(func() {
		r.Pool = must.Get(database.Open(r.Context, database.Config{URL: r.databaseURL}, "benchmark", 2))
		defer r.Pool.Close()
		work()
	})
	stopped := must.Catch(r.Stop)
	if r.Log != nil {
		r.Log.Close()
	}
	r.Log, r.Env = nil, nil
	_, dropped := r.admin.Exec(context.Background(), "DROP DATABASE run WITH (FORCE)")
	must.Succeed(errors.Join(failed, stopped, dropped))
}

// Migrate gives the database Outcry's tables, unless it has them.
func (r *Rig) Migrate() {
	if r.Log == nil {
		must.Succeed(migrations.Apply(r.Context, r.Pool))
		r.Log = must.Get(eventlog.Open(r.Context, r.Pool.Config()))
	}
}
