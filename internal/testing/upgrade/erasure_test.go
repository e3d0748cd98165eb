//go:build slow

package upgrade

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
	"outcry/internal/testing/pgtest"
)

func TestWhatTheReleasedVersionStoredCanBeErased(t *testing.T) {
	t.Parallel()
	const mark = "zzmarked"
	database := pgtest.EmptyURL(t)
	old := outcrytest.Launch(t, released(t, database))
	hostKey := old.Post("/v1/keys", object{"name": "shop", "role": "host"}).Expect(http.StatusCreated).String("key")
	host, endsAt := old.WithCredential(hostKey), old.In(day)
	create := func(c outcrytest.Client, title string) outcrytest.Reply {
		return c.WithKey(title).Post("/v1/auctions", object{
			"title": title, "description": title + " <é>", "images": []string{"https://example.com/" + title},
			"metadata": object{"phone": title}, "seller_id": "s", "starting_price": 1000, "ends_at": endsAt,
			"rules": object{"max_jump_steps": 0},
		})
	}
	auction := create(host, mark).Expect(http.StatusCreated).String("id")
	create(host, "innocent").Expect(http.StatusCreated)
	for batch := range 3 { // enough for a snapshot
		var bids []object
		for n := batch * 700; n < (batch+1)*700; n++ {
			bids = append(bids, object{
				"auction_id": auction, "bidder_id": "cyd", "idempotency_key": fmt.Sprint(n), "amount": 1,
			})
		}
		host.Post("/v1/bids", object{"bids": bids}).Expect(http.StatusOK)
	}
	sale := "/v1/sales/" + host.Post("/v1/sales", object{
		"title": "Spring", "seller_id": "house", "currency": "EUR", "time_zone": "UTC", "first_close_at": endsAt,
		"stagger_ms": 0, "premium": []object{{"from": 0, "basis_points": 2500}},
	}).Expect(http.StatusCreated).String("id")
	for _, title := range []string{mark, mark + " rug"} {
		host.WithKey("import "+title).WithHeader("Content-Type", "text/csv").Post(sale+"/import?public_columns=Owner",
			"Lot,Title,Start,Owner,Shelf\n1,"+title+",10,"+title+","+title+"\n").Expect(http.StatusOK)
	}
	host.Post(sale+"/publish", nil).Expect(http.StatusOK)
	receipts, exports := map[string]string{}, map[string][]byte{}
	for _, id := range []string{auction, host.Get(sale + "/lots").String("items.0.id")} {
		bid := host.Bid(id, object{"bidder_id": "ann", "amount": 1000}).Expect(http.StatusCreated)
		receipts[id] = fmt.Sprint(bid.Int("sequence"), ":", bid.String("hash"))
		host.Do(http.MethodPatch, "/v1/auctions/"+id, object{"metadata": object{mark: 1}}).Expect(http.StatusOK)
		exports[id] = old.Get("/v1/auctions/" + id + "/export").Expect(http.StatusOK).Body
	}
	require.Zero(t, old.Interrupt())

	s := outcrytest.Start(t, outcrytest.On(database))
	host, why := s.WithCredential(hostKey), object{"reason": "a phone number"}
	for id := range receipts {
		host.Post("/v1/auctions/"+id+"/take-down", why).Expect(http.StatusOK)
	}
	create(host, mark).ExpectCode(http.StatusConflict, "TAKEN_DOWN")
	create(host, "innocent").Expect(http.StatusCreated)
	require.True(t, pgtest.DumpHolds(t, database, mark))

	for id, receipt := range receipts {
		s.Post("/v1/auctions/"+id+"/erase", why).Expect(http.StatusOK)
		for _, export := range [][]byte{exports[id], s.Get("/v1/auctions/" + id + "/export").Body} {
			file := filepath.Join(t.TempDir(), "auction.jsonl")
			require.NoError(t, os.WriteFile(file, export, 0o600))
			succeed(t, "verify", file, "--receipt", receipt)
		}
	}
	require.False(t, pgtest.DumpHolds(t, database, mark))
	var sealed int
	const countSealed = `SELECT count(*) FROM idempotent_replies WHERE format_1 AND sealed_reply <> ''`
	require.NoError(t, s.Pool.QueryRow(t.Context(), countSealed).Scan(&sealed))
	require.Zero(t, sealed)
	create(host, mark).ExpectCode(http.StatusConflict, "TAKEN_DOWN")
	succeed(t, "rebuild", "--database-url", database)
	require.False(t, pgtest.DumpHolds(t, database, mark))
	output, code := outcrytest.Run(t, "verify", "--database-url", database)
	require.Zero(t, code, output)
	require.Contains(t, output, "erased: auction "+auction)
}
