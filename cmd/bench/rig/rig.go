// Package rig runs what the benchmark measures: one private PostgreSQL, a database on it
// for each run, and servers as processes on loopback. It meters their CPU and memory.
package rig

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/internal/store/database"
	"outcry/internal/store/eventlog"
	"outcry/internal/store/localpg"
	"outcry/migrations"
)

// A Rig is a PostgreSQL with the settings that `outcry serve` gives its own, in a
// directory that Close removes.
type Rig struct {
	Dir string
	Key string // every node's admin key

	binary   string
	postgres *localpg.Server
	admin    *pgxpool.Pool
	sites    int
}

// Start makes a rig under a directory, for the given outcry binary.
func Start(ctx context.Context, parent, binary, postgresBin string) (*Rig, error) {
	dir, err := os.MkdirTemp(parent, "outcry-bench-")
	if err != nil {
		return nil, err
	}
	r := &Rig{Dir: dir, Key: rand.Text(), binary: binary}
	if r.postgres, err = localpg.Start(ctx, localpg.Config{Dir: filepath.Join(dir, "data"), BinDir: postgresBin}); err == nil {
		r.admin, err = database.Open(ctx, database.Config{URL: r.postgres.URL()}, "benchmark", 1)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Close stops PostgreSQL and removes every file.
func (r *Rig) Close() (err error) {
	if r.admin != nil {
		r.admin.Close()
	}
	if r.postgres != nil {
		err = r.postgres.Stop()
	}
	return errors.Join(err, os.RemoveAll(r.Dir))
}

// Describe names PostgreSQL's version and the settings that bear on speed.
func (r *Rig) Describe(ctx context.Context) (text string, err error) {
	err = r.admin.QueryRow(ctx, `
		SELECT format('PostgreSQL %s, fsync %s, synchronous_commit %s, %s of shared buffers',
			split_part(current_setting('server_version'), ' ', 1), current_setting('fsync'),
			current_setting('synchronous_commit'), current_setting('shared_buffers'))`).Scan(&text)
	return text, err
}

// A Site is a database of its own and the servers that run on it.
type Site struct {
	URL     string
	Pool    *pgxpool.Pool
	Log     *eventlog.Log // nil until Migrate
	Servers []*Server
	Env     []string // added to the environment of its processes

	rig  *Rig
	name string
}

// NewSite creates an empty database.
func (r *Rig) NewSite(ctx context.Context) (*Site, error) {
	r.sites++
	s := &Site{rig: r, name: fmt.Sprintf("run_%d", r.sites)}
	address, err := url.Parse(r.postgres.URL())
	if err != nil {
		return nil, err
	}
	address.Path = "/" + s.name
	s.URL = address.String()
	if _, err := r.admin.Exec(ctx, "CREATE DATABASE "+s.name); err != nil {
		return nil, fmt.Errorf("create a database: %w", err)
	}
	s.Pool, err = database.Open(ctx, database.Config{URL: s.URL}, "benchmark", 2)
	return s, err
}

// Migrate gives the database Outcry's tables.
func (s *Site) Migrate(ctx context.Context) (err error) {
	if err := migrations.Apply(ctx, s.Pool); err != nil {
		return err
	}
	s.Log, err = eventlog.Open(ctx, s.Pool.Config())
	return err
}

// Ports returns those of the site's servers.
func (s *Site) Ports() (ports []int) {
	for _, server := range s.Servers {
		ports = append(ports, server.Port)
	}
	return ports
}

// Stop stops the site's servers.
func (s *Site) Stop() (err error) {
	for _, server := range s.Servers {
		err = errors.Join(err, server.stop())
	}
	s.Servers = nil
	return err
}

// Close stops the servers and drops the database. That also forces a checkpoint, so no
// run pays for the pages that an earlier one dirtied.
func (s *Site) Close() error {
	stopped := s.Stop()
	if s.Log != nil {
		s.Log.Close()
	}
	s.Pool.Close()
	_, err := s.rig.admin.Exec(context.Background(), "DROP DATABASE IF EXISTS "+s.name+" WITH (FORCE)")
	return errors.Join(stopped, err)
}
