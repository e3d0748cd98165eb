package node_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"outcry/internal/store/backup"
	"outcry/internal/store/localpg"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

// A rewind saves a database as it is now, and returns a way back to that moment.
type rewind func(t *testing.T, db, standby postgres) (goBack func())

func dump(t *testing.T, db postgres) (backup.Database, string) {
	tool := backup.Database{URL: db.URL(), BinDir: pgtest.BinDir(), Progress: io.Discard}
	path := filepath.Join(t.TempDir(), "dump")
	require.NoError(t, tool.Save(t.Context(), path))
	return tool, path
}

var rewinds = map[string]rewind{
	"a dump loaded into a new database of the same name": func(t *testing.T, db, _ postgres) func() {
		tool, path := dump(t, db)
		return func() {
			db.exec(`DROP DATABASE outcry WITH (FORCE)`)
			db.exec(`CREATE DATABASE outcry`)
			const sessions = `SELECT FROM pg_stat_database WHERE datname = 'outcry' AND sessions > 12`
			outcrytest.Eventually(t, "the nodes have seen it empty", func() bool { return db.exec(sessions) > 0 })
			file, err := os.Open(path)
			require.NoError(t, err)
			defer file.Close()
			require.NoError(t, tool.Restore(t.Context(), file))
		}
	},
	"a dump loaded under the open sessions": func(t *testing.T, db, _ postgres) func() {
		_, path := dump(t, db)
		tool, err := localpg.Tool(pgtest.BinDir(), "pg_restore", 0)
		require.NoError(t, err)
		return func() {
			outcrytest.Eventually(t, "pg_restore is not the victim of a deadlock", func() bool {
				return exec.Command(tool, "--clean", "--single-transaction", "--dbname", db.URL(), path).Run() == nil
			})
		}
	},
	"a copy of the files": func(t *testing.T, db, _ postgres) func() {
		data := filepath.Join(db.config.Dir, "postgres")
		require.NoError(t, db.Halt())
		require.NoError(t, exec.Command("cp", "-a", data, data+".copy").Run())
		require.NoError(t, db.Resume(t.Context()))
		return func() {
			require.NoError(t, db.Kill())
			require.NoError(t, os.RemoveAll(data))
			require.NoError(t, os.Rename(data+".copy", data))
			require.NoError(t, db.Resume(t.Context()))
		}
	},
	"an asynchronous standby that was behind": func(t *testing.T, db, standby postgres) func() {
		awaitStandby(t, db)
		require.NoError(t, standby.Halt())
		return func() {
			require.NoError(t, db.Kill())
			require.NoError(t, standby.Resume(t.Context()))
			require.NoError(t, standby.Promote(t.Context()))
		}
	},
}

func awaitStandby(t *testing.T, db postgres) {
	var written string
	pool := pgtest.Connect(t, db.URL())
	require.NoError(t, pool.QueryRow(t.Context(), `SELECT pg_current_wal_lsn()::text`).Scan(&written))
	outcrytest.Eventually(t, "the standby has caught up", func() bool {
		return db.exec(`SELECT FROM pg_stat_replication WHERE flush_lsn >= '`+written+`'`) > 0
	})
}

// newPair returns a primary, its standby and a URL that names both.
func newPair(t *testing.T) (db, standby postgres, url string) {
	db = newPostgres(t, localpg.Start)
	standby = newPostgres(t, db.StartStandby)
	secondHost := fmt.Sprintf(",127.0.0.1:%d/outcry?", standby.config.Port)
	return db, standby, strings.Replace(db.TCPURL(), "/outcry?", secondHost, 1)
}

func awaitReady(t *testing.T, nodes ...*outcrytest.Server) {
	for _, s := range nodes {
		outcrytest.Eventually(t, "the node takes writes", func() bool {
			probe := object{"title": "Probe", "seller_id": "seller", "starting_price": 1, "ends_at": s.In(time.Hour)}
			return s.Post("/v1/auctions", probe).Status == 201 && s.Get("/readyz").Status == 200
		})
	}
}

func requireStartAfresh(t *testing.T, watcher *outcrytest.Watcher) {
	_, err := watcher.End()
	require.Equal(t, websocket.StatusServiceRestart, websocket.CloseStatus(err), "%v", err)
}

func TestNodesDropALostHistory(t *testing.T) {
	t.Parallel()
	for name, save := range rewinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, standby, url := newPair(t)
			a := outcrytest.Start(t, outcrytest.On(url))
			nodes := []*outcrytest.Server{a, a.Join()}
			id := a.Auction()
			kept := a.Get("/v1/feed?cursor=now").String("next_cursor")
			goBack := save(t, db, standby)
			awaitReady(t, nodes...)

			a.Bid(id, object{"bidder_id": "ann", "amount": 5000}).Expect(201)
			a.Do("PUT", "/v1/bidders/bob/block", nil).Expect(200)
			a.Post("/v1/outages", object{"started_at": a.In(-time.Hour), "reason": "the lost outage"}).Expect(201)
			key := a.Post("/v1/keys", object{"name": "lost", "role": "host"}).Expect(201).String("key")
			lost := a.Get("/v1/feed?cursor=now").String("next_cursor")
			var watchers []*outcrytest.Watcher
			for _, s := range nodes {
				s.WithCredential(key).Get("/v1/feed").Expect(200)
				watchers = append(watchers, s.Watch("/v1/auctions/"+id+"/watch"))
				watchers[len(watchers)-1].UntilSequence(2)
			}
			goBack()

			for _, watcher := range watchers {
				requireStartAfresh(t, watcher)
			}
			for range 5 { // which writes past the lost commits
				awaitReady(t, nodes...)
			}
			a.Post("/v1/outages", object{"started_at": a.In(-time.Hour), "reason": "the new outage"}).Expect(201)
			for _, s := range nodes {
				require.Equal(t, 1, s.Watch("/v1/auctions/"+id+"/watch").Next("snapshot").Int("auction.sequence"))
				s.WithCredential(key).Get("/v1/feed").Expect(401)
				s.Get("/v1/feed?cursor="+lost).ExpectCode(409, "CURSOR_UNKNOWN")
				require.NotEmpty(t, s.Get("/v1/feed?cursor="+kept).Expect(200).Items())
				outcrytest.Eventually(t, "the new outage is known", func() bool {
					return strings.Contains(string(s.Get("/v1/outages").Body), "the new outage")
				})
				require.NotContains(t, string(s.Get("/v1/outages").Body), "the lost outage")
			}
			require.Equal(t, 2,
				nodes[1].Bid(id, object{"bidder_id": "bob", "amount": 1000}).Expect(201).Int("sequence"))
		})
	}
}

func TestALossWithoutAnyEventIsNoticed(t *testing.T) {
	t.Parallel()
	db := newPostgres(t, localpg.Start)
	s := outcrytest.Start(t, outcrytest.On(db.URL()))
	goBack := rewinds["a copy of the files"](t, db, postgres{})
	outcrytest.Eventually(t, "an outage is declared", func() bool {
		return s.Post("/v1/outages", object{"started_at": s.In(-time.Hour), "reason": "the lost outage"}).Status == 201
	})
	watcher := s.Watch("/v1/watch")
	goBack()

	requireStartAfresh(t, watcher)
	awaitReady(t, s)
	require.NotContains(t, string(s.Get("/v1/outages").Expect(200).Body), "the lost outage")
}

func TestALosslessFailoverKeepsTheNode(t *testing.T) {
	t.Parallel()
	db, standby, url := newPair(t)
	db.waitFor(localpg.StandbyName)
	s := outcrytest.Start(t, outcrytest.On(url))
	id := s.Auction()
	watcher := s.Watch("/v1/auctions/" + id + "/watch")

	require.NoError(t, db.Kill())
	require.NoError(t, standby.Promote(t.Context()))

	awaitReady(t, s)
	watcher.UntilSequence(s.Bid(id, object{"bidder_id": "ann", "amount": 5000}).Expect(201).Int("sequence"))
}

func TestALongCrashIsToldToWatchersButIsNoLoss(t *testing.T) {
	t.Parallel()
	db := newPostgres(t, localpg.Start)
	s := outcrytest.Start(t, outcrytest.On(db.URL()))
	id := s.Auction()
	s.Get("/v1/auctions/" + id).Expect(200)
	require.NoError(t, db.Kill())
	watcher := s.Watch("/v1/auctions/" + id + "/watch")
	_, err := watcher.End()
	require.Equal(t, websocket.StatusTryAgainLater, websocket.CloseStatus(err), "a node that is cut off says so")
	watcher = s.Watch("/v1/auctions/" + id + "/watch")

	require.NoError(t, db.Resume(t.Context()))
	awaitReady(t, s)
	watcher.UntilSequence(s.Bid(id, object{"bidder_id": "ann", "amount": 5000}).Expect(201).Int("sequence"))
}
