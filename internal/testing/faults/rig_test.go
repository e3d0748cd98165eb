//go:build slow

package faults

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"outcry/internal/store/eventlog"
	"outcry/internal/store/localpg"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

// A rig is three nodes, a primary and a synchronous standby, with a link on every wire.
type rig struct {
	t         *testing.T
	nodes     [3]*member
	databases [2]*database // the nodes' URL names both, in this order
	primary   int
	skew      atomic.Int64 // how far the database's clock is from the machine's

	lossesMu sync.Mutex
	losses   []*loss
}

// A loss is a span of time whose commits the rig throws away, as no synchronous standby has them.
type loss struct{ from, until time.Time }

type member struct {
	process  *outcrytest.Process
	url      string
	client   outcrytest.Client
	inbound  *link    // from the other nodes
	outbound [2]*link // to the databases
	avoid    atomic.Bool
}

type database struct {
	*localpg.Server
	config localpg.Config
}

// The rig shadows clock_timestamp to skew the database's clock, and has a witness note any
// commit to a partition by a node that does not own it.
const (
	skewSQL = `
		CREATE SCHEMA rig;
		CREATE TABLE rig.skew AS SELECT interval '10 minutes' AS amount;
		CREATE FUNCTION rig.clock_timestamp() RETURNS timestamptz LANGUAGE sql
			RETURN pg_catalog.clock_timestamp() + (SELECT amount FROM rig.skew);
		ALTER ROLE CURRENT_USER SET search_path = public, rig, pg_catalog`
	witnessSQL = `
		CREATE TABLE rig.trespasses (session text, commit bigint);
		CREATE FUNCTION rig.witness() RETURNS trigger LANGUAGE plpgsql AS $$
		BEGIN
			INSERT INTO rig.trespasses SELECT current_setting('application_name'), NEW.number WHERE EXISTS (
				SELECT FROM unnest(NEW.streams) stream JOIN partitions ON number = get_byte(uuid_send(stream), 15) % 64
				WHERE node IS NULL OR position(node::text IN current_setting('application_name')) = 0);
			RETURN NULL;
		END $$;
		CREATE TRIGGER witness AFTER INSERT ON outbox FOR EACH ROW EXECUTE FUNCTION rig.witness()`
)

func newRig(t *testing.T, binary string) *rig {
	r := &rig{t: t}
	for i := range r.databases {
		r.databases[i] = &database{config: localpg.Config{
			Dir: t.TempDir(), BinDir: pgtest.BinDir(), Port: pgtest.FreePort(t),
			Settings: map[string]string{
				"shared_buffers": "256MB", "max_wal_size": "256MB", "min_wal_size": "64MB", "wal_keep_size": "256MB",
			},
		}}
	}
	t.Cleanup(func() {
		for _, d := range r.databases {
			if d.Server != nil {
				_ = d.Stop()
			}
		}
	})
	var err error
	r.databases[0].Server, err = localpg.Start(t.Context(), r.databases[0].config)
	require.NoError(t, err)
	r.exec(skewSQL)
	r.skew.Store(int64(10 * time.Minute))
	r.addStandby()
	for i := range r.nodes {
		r.nodes[i] = r.startNode(binary)
	}
	r.exec(witnessSQL)
	return r
}

func (r *rig) startNode(binary string) *member {
	m := &member{inbound: newLink(r.t, "127.0.0.1:0")}
	for i, d := range r.databases {
		m.outbound[i] = newLink(r.t, fmt.Sprint("127.0.0.1:", d.config.Port))
	}
	address, err := url.Parse(r.databases[0].TCPURL())
	require.NoError(r.t, err)
	address.Host = m.outbound[0].address() + "," + m.outbound[1].address()
	cmd := outcrytest.Command(r.t, "serve", "--database-url", address.String(),
		"--advertise", "http://"+m.inbound.address(), "--webhook-allow", "127.0.0.1")
	cmd.Path = binary
	m.process = outcrytest.Launch(r.t, cmd)
	m.url, m.client = m.process.URL, m.process.Client
	m.inbound.target.Store(strings.TrimPrefix(m.process.URL, "http://"))
	return m
}

// addStandby copies the primary into the other database's place, and waits for its commits.
func (r *rig) addStandby() {
	standby := r.databases[1-r.primary]
	require.NoError(r.t, os.RemoveAll(standby.config.Dir))
	var err error
	standby.Server, err = r.databases[r.primary].StartStandby(r.t.Context(), standby.config)
	require.NoError(r.t, err)
	r.waitForStandby(localpg.StandbyName)
	outcrytest.Eventually(r.t, "the standby is synchronous", func() bool {
		return value[bool](r,
			`SELECT EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync' AND state = 'streaming')`)
	})
	// Once this has reached the standby, so has every commit from before it was waited for.
	r.exec(`UPDATE rig.skew SET amount = amount`)
}

func (r *rig) waitForStandby(name string) {
	r.exec(fmt.Sprintf(`ALTER SYSTEM SET synchronous_standby_names = '%s'`, name))
	r.exec(`SELECT pg_reload_conf()`)
}

func (r *rig) url() string { return r.databases[r.primary].URL() }

func (r *rig) openLog() *eventlog.Log {
	log, err := eventlog.Open(r.t.Context(), pgtest.Connect(r.t, r.url()).Config())
	require.NoError(r.t, err)
	return log
}

// beginLoss returns a function to call once the database has gone back.
func (r *rig) beginLoss() (end func()) {
	r.lossesMu.Lock()
	defer r.lossesMu.Unlock()
	l := &loss{time.Now(), time.Now().Add(time.Hour)}
	r.losses = append(r.losses, l)
	return func() {
		r.lossesMu.Lock()
		defer r.lossesMu.Unlock()
		l.until = time.Now()
	}
}

// mayBeLost reports whether something that was asked for and heard at these moments can be of a lost history.
func (r *rig) mayBeLost(asked, heard time.Time) bool {
	r.lossesMu.Lock()
	defer r.lossesMu.Unlock()
	return slices.ContainsFunc(r.losses, func(l *loss) bool { return heard.After(l.from) && asked.Before(l.until) })
}

func (r *rig) connected(url string, work func(*pgx.Conn) error) {
	conn, err := pgx.Connect(context.Background(), url)
	require.NoError(r.t, err)
	defer conn.Close(context.Background())
	require.NoError(r.t, work(conn))
}

func (r *rig) exec(sql string, args ...any) { r.execAt(r.url(), sql, args...) }

func (r *rig) execAt(url, sql string, args ...any) {
	r.connected(url, func(conn *pgx.Conn) error {
		_, err := conn.Exec(context.Background(), sql, args...)
		return err
	})
}

func value[T any](r *rig, sql string) (result T) {
	r.connected(r.url(), func(conn *pgx.Conn) error { return conn.QueryRow(context.Background(), sql).Scan(&result) })
	return result
}

// in returns the database's time after d.
func (r *rig) in(d time.Duration) string {
	return time.Now().Add(d + time.Duration(r.skew.Load())).UTC().Format(time.RFC3339Nano)
}

// awaitWhole returns once all three nodes are ready and have shared out the partitions.
func (r *rig) awaitWhole() {
	outcrytest.Eventually(r.t, "the cluster is whole", func() bool {
		for _, m := range r.nodes {
			if reply, err := m.client.Try("GET", "/readyz", nil); err != nil || reply.Status != 200 {
				return false
			}
		}
		return value[bool](r,
			`SELECT count(node) = 64 AND count(DISTINCT node) = 3 AND (SELECT count(*) FROM nodes) = 3 FROM partitions`)
	})
}
