package api_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
	"outcry/outbox/relay"
	"outcry/projections"
	"outcry/projections/audit"
)

// Each text that a take-down hides has the first mark, and each that only an erasure removes has the second.
const hiddenMark, privateMark = "zzhidden", "zzprivate"

var because = object{"reason": "a phone number"}

// A marked site has three auctions with marked text: one open, one sold, and a sold lot beside an innocent one.
type marked struct {
	*outcrytest.Server
	t        *testing.T
	sale     apitest.Sale
	auctions []string
	receipt  string
	writes   []func() outcrytest.Reply // each under its own idempotency key
}

const markedSheet = "Lot,Title,Description,Start,Images,Owner,Shelf\n" +
	"1,zzhidden rug,zzhidden %s,10,https://example.com/zzhidden.jpg,zzhidden owner,zzprivate shelf\n2,Vase,,10,,,\n"

func plant(t *testing.T, options ...outcrytest.Option) *marked {
	m := &marked{Server: outcrytest.Start(t, options...), t: t}
	for _, lasts := range []time.Duration{48 * time.Hour, time.Hour} {
		id := m.write(auth.Host, "POST /v1/auctions", object{
			"title": "zzhidden clock", "description": "zzhidden", "images": []string{"https://example.com/zzhidden"},
			"metadata": object{"zzprivate": "zzprivate"}, "seller_id": "s", "starting_price": 1000,
			"ends_at": m.In(lasts),
		}).String("id")
		m.write(auth.Admin, "PATCH /v1/auctions/"+id, object{
			"title": "zzhidden watch", "details": object{"zzhidden": "zzhidden"}, "extra": object{"a": "zzprivate"},
		})
		m.auctions = append(m.auctions, id)
	}
	m.sale = apitest.DraftSale(m.Server, nil)
	upload := "POST " + m.sale.Path + "/import?public_columns=Owner"
	m.write(auth.Host, upload+"&dry_run=true", fmt.Sprintf(markedSheet, "first"))
	m.write(auth.Host, upload, fmt.Sprintf(markedSheet, "first"))
	m.write(auth.Host, upload, fmt.Sprintf(markedSheet, "second"))
	m.write(auth.Host, "POST "+m.sale.Path+"/publish", object{"dry_run": true})
	m.write(auth.Host, "POST "+m.sale.Path+"/publish", nil)
	m.auctions = append(m.auctions, m.sale.IDs()["1"])
	for _, id := range m.auctions {
		m.Bidder("ann").Bid(id, object{"max_amount": 1500}).Expect(http.StatusCreated)
		bid := m.Bidder("bob").Bid(id, object{"max_amount": 3000}).Expect(http.StatusCreated)
		m.receipt = fmt.Sprint(bid.Int("sequence"), ":", bid.String("hash"))
		m.write(auth.Host, "PATCH /v1/auctions/"+id, object{"metadata": object{"note": "zzprivate too"}})
		m.write(auth.Support, "POST /v1/auctions/"+id+"/reschedule", object{"by_ms": 1000})
	}
	m.Advance(2 * time.Hour)
	return m
}

func (m *marked) write(role auth.Role, request string, body any) outcrytest.Reply {
	method, path, _ := strings.Cut(request, " ")
	client := m.As(role).WithKey(fmt.Sprint("write-", len(m.writes)))
	send := func() outcrytest.Reply {
		reply := client.Do(method, path, body)
		require.Less(m.t, reply.Status, 300, "%s answered %s", request, reply.Body)
		return reply
	}
	m.writes = append(m.writes, func() outcrytest.Reply {
		reply := send()
		reply.Header.Set("Role", string(role))
		return reply
	})
	return send()
}

func (m *marked) onEach(role auth.Role, verb string) {
	for _, id := range m.auctions {
		m.write(role, "POST /v1/auctions/"+id+"/"+verb, because)
	}
	m.CatchUp()
}

// reads lists every GET route of the API and of the pages, about each thing that it could be about.
func (m *marked) reads() (paths []string) {
	saleID := strings.TrimPrefix(m.sale.Path, "/v1/sales/")
	for _, route := range m.API.Mounted() {
		pattern, isGet := strings.CutPrefix(route, "GET ")
		if !isGet || !strings.HasPrefix(pattern, "/v1/") || strings.HasSuffix(pattern, "/watch") {
			continue
		}
		for _, id := range m.auctions {
			path := strings.NewReplacer("auctions/{id}", "auctions/"+id, "sales/{id}", "sales/"+saleID,
				"{id}", "bob", "{bidder_id}", "bob", "{consignor_id}", "house").Replace(pattern)
			for _, query := range []string{"", "?limit=1000", "?format=csv", "?bidder_id=bob", "?sequence=2"} {
				paths = append(paths, path+query)
			}
		}
	}
	for _, id := range m.auctions {
		paths = append(paths, "/auctions/"+id, "/my/statements/"+id, "/console/auctions/"+id)
	}
	paths = append(paths, "/?show=all", "/sales/"+saleID, "/my/bids", "/my/inbox", "/console/sales/"+saleID)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// sweep returns the reads and the retries that show a mark, by role.
func (m *marked) sweep(mark string) map[auth.Role][]string {
	found := map[auth.Role][]string{}
	note := func(role auth.Role, what string, reply outcrytest.Reply) {
		if bytes.Contains(reply.Body, []byte(mark)) {
			found[role] = append(found[role], what)
		}
	}
	clients := map[auth.Role]outcrytest.Client{auth.Anonymous: m.Anonymous(), auth.Bidder: m.SignedIn(m.Bidder("bob"))}
	for _, role := range auth.KeyRoles {
		clients[role] = m.SignedIn(m.As(role))
	}
	for role, client := range clients {
		for _, path := range m.reads() {
			reply := client.Get(path)
			require.Less(m.t, reply.Status, http.StatusInternalServerError, path)
			note(role, path, reply)
		}
		if len(client.Get("/v1/auctions?q="+mark).Items()) > 0 {
			found[role] = append(found[role], "a match in a search")
		}
	}
	events := m.count(`SELECT count(*) FROM events`)
	for i, retry := range m.writes {
		reply := retry()
		note(auth.Role(reply.Header.Get("Role")), fmt.Sprint("retry ", i), reply)
	}
	require.Equal(m.t, events, m.count(`SELECT count(*) FROM events`), "no retry takes effect again")
	for _, id := range m.auctions {
		watcher := m.Anonymous().Watch("/v1/auctions/" + id + "/watch")
		note(auth.Anonymous, "a snapshot", watcher.Next("snapshot"))
		watcher.Close()
	}
	if m.count(`SELECT count(*) FROM analytics.auctions a WHERE a::text LIKE '%`+mark+`%'`) > 0 {
		found[auth.Analyst] = append(found[auth.Analyst], "the SQL view")
	}
	return found
}

func (m *marked) count(sql string) (n int) {
	require.NoError(m.t, m.Pool.QueryRow(m.t.Context(), sql).Scan(&n))
	return n
}

func (m *marked) rebuild() {
	_, err := projections.Rebuild(m.t.Context(), m.Log, slog.Default(), func(projections.Progress) {})
	require.NoError(m.t, err)
}

func (m *marked) verify() audit.Report {
	report, err := audit.DatabaseCheck{Pool: m.Pool, Log: m.Log}.Run(m.t.Context())
	require.NoError(m.t, err)
	return report
}

func TestATakeDownHidesTheTextFromAllButAdminAndAuditKeys(t *testing.T) {
	t.Parallel()
	m := plant(t)
	path, atFirst := "/v1/auctions/"+m.auctions[0], m.sweep(hiddenMark)
	require.Len(t, atFirst, 2+len(auth.KeyRoles), "everyone sees it at first")
	require.Subset(t, atFirst[auth.Bidder], []string{"/my/bids", path + "/explain", "a match in a search"})
	require.Subset(t, atFirst[auth.Host], []string{"/console/auctions/" + m.auctions[0], "/v1/feed", "retry 0"})
	watcher := m.Anonymous().Watch(path + "/watch")
	watcher.Next("snapshot")

	m.onEach(auth.Support, "take-down")
	watcher.Until(func(push outcrytest.Reply) bool { return push.Value("auction.taken_down") == true })
	require.Equal(t, "withdrawn", m.Get(path).String("status"))
	require.Equal(t, "bob", m.Get("/v1/auctions/"+m.auctions[1]).String("offer.bidder_id"))
	check := func() {
		found := m.sweep(hiddenMark)
		for _, role := range []auth.Role{auth.Admin, auth.Audit} {
			assert.Subset(t, found[role], []string{path, path + "/events", "/v1/auctions", "/v1/feed"})
			delete(found, role)
		}
		require.Empty(t, found)
	}
	check()
	m.rebuild()
	check()
	require.Empty(t, m.Get("/v1/auctions?q=removed").Items())
	require.Equal(t, "true", m.writes[len(m.writes)-1]().Header.Get("Idempotent-Replayed"), "it showed no text")
	require.Equal(t, "zzprivate too", m.As(auth.Host).Get(path).String("metadata.note"))
	require.Empty(t, m.verify().Faults)

	report := m.sale.Upload("?public_columns=Owner", fmt.Sprintf(markedSheet, "third")).Expect(http.StatusOK)
	require.Equal(t, 2, report.Int("unchanged"), "the house's own sheet can still be imported")
}

func TestATakeDownAndAnErasureHavePreviewsAndEndRelisting(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	path := "/v1/auctions/" + s.Auction(object{"title": hiddenMark, "external_id": "stock-1"})
	preview := func(verb string) object {
		reply := s.Post(path+verb+"?dry_run=true", because).Expect(http.StatusOK)
		require.True(t, reply.Bool("taken_down"))
		return object{"reason": "previewed", "preview": reply.String("preview")}
	}
	whileOpen := preview("/take-down")
	s.Advance(2 * time.Hour)
	s.Post(path+"/take-down", whileOpen).ExpectCode(http.StatusConflict, "PREVIEW_STALE")
	relist := func() outcrytest.Reply {
		return s.As(auth.Host).WithKey("relist").Post(path+"/relist?dry_run=true", because)
	}
	require.Equal(t, hiddenMark, relist().Expect(http.StatusOK).String("title"))

	s.Post(path+"/take-down", preview("/take-down")).Expect(http.StatusOK)
	relist().ExpectCode(http.StatusConflict, "TAKEN_DOWN")
	promised := preview("/erase")
	require.Equal(t, hiddenMark, s.Get(path).String("title"))
	require.True(t, s.Post(path+"/erase", promised).Expect(http.StatusOK).Bool("erased"))

	s.Auction(object{"external_id": "stock-1"}) // with the host's own new text
	report, err := audit.DatabaseCheck{Pool: s.Pool, Log: s.Log}.Run(t.Context())
	require.NoError(t, err)
	require.Empty(t, report.Faults)
}

func TestAnErasureRemovesTheTextFromTheDatabase(t *testing.T) {
	t.Parallel()
	m := plant(t)
	path := "/v1/auctions/" + m.auctions[2]
	m.Post(path+"/erase", because).ExpectCode(http.StatusConflict, "NOT_TAKEN_DOWN")
	before := m.Get(path + "/export").Body
	m.onEach(auth.Host, "take-down")
	_, err := m.Pool.Exec(t.Context(),
		`CREATE SCHEMA outcry_rebuild; CREATE TABLE outcry_rebuild.auction_terms AS TABLE auction_terms`)
	require.NoError(t, err, "as an interrupted rebuild leaves it")
	require.True(t, pgtest.DumpHolds(t, m.DatabaseURL, hiddenMark))
	const kept = `SELECT count(*) FROM idempotent_replies WHERE sealed_reply IS NOT NULL`

	for _, id := range m.auctions {
		m.Post("/v1/auctions/"+id+"/erase", because).Expect(http.StatusOK)
	}
	require.False(t, pgtest.DumpHolds(t, m.DatabaseURL, hiddenMark, privateMark), "as soon as it is answered")
	require.Equal(t, 2, m.count(kept), "a sealed reply could be opened, so only those of publishing stay")
	require.Empty(t, m.sweep("zzhidden"))
	require.Empty(t, m.sweep("zzprivate"))
	m.rebuild()
	require.False(t, pgtest.DumpHolds(t, m.DatabaseURL, hiddenMark, privateMark), "after retries and a rebuild")
	m.Post(path+"/erase", because).Expect(http.StatusOK)
	m.Post(path+"/offer/pay", object{"bidder_id": "bob"}).Expect(http.StatusOK)

	report := m.verify()
	require.Empty(t, report.Faults)
	require.Len(t, report.Erasures, 3)
	verdict := m.Get(path + "/verify?receipt=" + m.receipt)
	require.True(t, verdict.Bool("ok"))
	require.Len(t, verdict.Value("erasure.events"), 3)
	for _, export := range [][]byte{before, m.Get(path + "/export").Body} {
		_, err := audit.VerifyExport(t.Context(), bytes.NewReader(export), nil)
		require.NoError(t, err)
	}

	_, err = m.Pool.Exec(t.Context(), `ALTER TABLE events DISABLE TRIGGER append_only;
		UPDATE events SET data = convert_to(replace(convert_from(data, 'UTF8'),
			'"payment_window_ms":', '"payment_window_ms":1'), 'UTF8')
		WHERE type IN (1, 13) AND stream = '`+m.auctions[0]+`';
		DELETE FROM take_downs WHERE auction = '`+m.auctions[1]+`'`)
	require.NoError(t, err)
	faults := m.verify().Faults
	require.Len(t, faults, 2)
	require.Contains(t, faults[0].Problem, "changed afterwards")
	require.Contains(t, faults[1].Problem, "table of take-downs")
}

func TestAnErasureThatACrashCutShortIsFinished(t *testing.T) {
	t.Parallel()
	m := plant(t)
	m.onEach(auth.Host, "take-down")

	// With this, the node gets as far as the event, and no further.
	_, err := m.Pool.Exec(t.Context(),
		`ALTER TABLE take_downs ADD CONSTRAINT stuck CHECK (erasing OR erased_commit IS NULL)`)
	require.NoError(t, err)
	for _, id := range m.auctions {
		m.Post("/v1/auctions/"+id+"/erase", because).Expect(http.StatusInternalServerError)
	}
	report := m.verify()
	require.Empty(t, report.Faults)
	require.NotEmpty(t, report.Erasures[0].Remaining)
	require.NoError(t, m.Stop())
	_, err = pgtest.Connect(t, m.DatabaseURL).Exec(t.Context(), `ALTER TABLE take_downs DROP CONSTRAINT stuck`)
	require.NoError(t, err)

	m.Server = m.Join()
	outcrytest.Eventually(t, "they are finished", func() bool {
		return m.count(`SELECT count(*) FROM take_downs WHERE erasing`) == 0
	})
	require.False(t, pgtest.DumpHolds(t, m.DatabaseURL, hiddenMark, privateMark))
	require.Empty(t, m.verify().Faults)
}

func TestTheRelayHidesEventsFromBeforeATakeDownThatItHasYetToSend(t *testing.T) {
	t.Parallel()
	nats := outcrytest.StartNATS(t)
	m := plant(t, nats.Relay)
	sent := len(nats.Messages(relay.EventsStream))
	nats.Kill()
	id := m.Auction(object{"title": hiddenMark})
	m.Post("/v1/auctions/"+id+"/take-down", because).Expect(http.StatusOK)
	nats.Resume()
	m.CatchUp()
	messages := nats.Messages(relay.EventsStream)[sent:]
	require.Contains(t, string(messages[0].Data), domain.RemovedTitle)
	for _, message := range messages {
		require.NotContains(t, string(message.Data), hiddenMark)
	}
}

// removals end the test of secrets. An erasure's digests depend on the reserve, and so must reach no outsider.
var removals = []move{
	{"a take-down", func(w *world) {
		w.do("support", "POST "+w.path+"/take-down?dry_run=true", because)
		w.do("support", "POST "+w.path+"/take-down", because)
	}},
	{"an erasure", func(w *world) {
		w.Post(w.path+"/erase", because).Expect(http.StatusOK)
		require.NotContains(w.t, string(w.callers["host"].Get("/v1/feed?limit=1000").Body), "digest")
	}},
}
