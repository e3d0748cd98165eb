package api_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

// TestNobodyCanTellTwoSetsOfSealedBidsApart has bob bid the same in two worlds. In one he is ahead of both rivals and
// the reserve is unmet. In the other he ties with one, is behind the other, and the reserve is met.
func TestNobodyCanTellTwoSetsOfSealedBidsApart(t *testing.T) {
	t.Parallel()
	for pays, inSale := range map[string]bool{"own": true, "second": false} {
		t.Run(fmt.Sprintf("pays %s, in a sale %v", pays, inSale), func(t *testing.T) {
			t.Parallel()
			low := newWorld(t, hidden{pays: pays, maximum: 2000, refused: 3, reserve: 7000}, inSale, &routeCoverage{})
			high := newWorld(t, hidden{pays: pays, maximum: 9000, refused: 9, reserve: 7000}, inSale, &routeCoverage{})
			for _, m := range sealedMoves() {
				for _, w := range []*world{low, high} {
					clear(w.sights)
					m.do(w)
					w.look()
				}
				requireSameSights(t, m.name, low, high, "audit")
				require.NotEqual(t, low.sights["audit"], high.sights["audit"], "the worlds differ")
			}
			require.NotEmpty(t, low.Get("/v1/secret-reads?auction_id="+low.id).Items(), "the audit key's reads")
		})
	}
}

func sealedMoves() []move {
	return []move{
		{"the bids", func(w *world) {
			w.bid("ann", 201, object{"amount": w.secret.maximum})
			w.bid("cat", 201, object{"amount": min(5000, w.secret.maximum+500)})
			w.bid("bob", 201, object{"amount": 5000})
		}},
		{"refusals, and one bid replaced upward or downward", func(w *world) {
			w.bid("dan", 409, object{"amount": w.secret.refused})
			w.bid("bob", 409, object{"max_amount": 6000})
			w.bid("ann", 201, object{"amount": 1500 + w.secret.maximum/2})
		}},
		{"voids", func(w *world) {
			w.write("support", "/v1/bidders/ann/block-and-void", object{"reason": "a preview", "dry_run": true})
			w.do("support", "POST "+w.voidPath(5), object{"reason": "a slip"})
		}},
		{"a lower reserve, and a late bid", func(w *world) {
			w.do("host", "POST "+w.path+"/lower-reserve", object{"reserve_price": 4000})
			w.Advance(w.untilDeadline("ends_at") - time.Minute)
			w.bid("dan", 201, object{"amount": w.secret.maximum + 1})
		}},
		{"a withdrawal", func(w *world) { w.do("host", "POST "+w.path+"/withdraw", nil) }},
	}
}

func TestTheCloseOpensASealedAuctionOnEveryChannel(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id := s.Auction(object{"format": "sealed", "starting_price": 1000, "rules": object{"pays": "second"}})
	path, ann, ben := "/v1/auctions/"+id, s.Bidder("ann"), s.Bidder("ben")
	watcher := s.Anonymous().Watch(path + "/watch")
	require.Equal(t, "sealed", watcher.Next("snapshot").String("auction.format"))

	ben.Bid(id, object{"amount": 9000}).Expect(http.StatusCreated)
	decision := ann.Bid(id, object{"amount": 4000}).Expect(http.StatusCreated)
	ben.Bid(id, object{"amount": 2501}).Expect(http.StatusCreated)
	s.CatchUp()
	require.False(t, decision.Bool("leading"))
	require.Nil(t, decision.Value("price"))
	for _, you := range []object{
		ben.Get(path).Object("you"), ben.Get("/v1/bidders/ben/auctions?standing=placed").Object("items.0.you"),
	} {
		require.Equal(t, object{
			"alias": "Bidder 1", "standing": "placed", "max_amount": 2501.0, "offer": nil, "due": false,
			"charges": object{"hammer": 2501.0, "premium": 0.0, "tax": 0.0, "total": 2501.0},
		}, you)
	}
	require.Empty(t, ben.Get("/v1/bidders/ben/auctions?standing=outbid").Items())
	require.Contains(t, ben.Get(path+"/explain").String("text"), "your bid #4 of 25.01 USD stands")

	s.Advance(48 * time.Hour)
	s.CatchUp()

	closed := watcher.Until(func(m outcrytest.Reply) bool { return m.String("type") == "closed" })
	for _, auction := range []object{s.Anonymous().Get(path).Object(""), closed[len(closed)-1].Object("auction")} {
		require.EqualValues(t, 2501, auction["price"])
		require.Equal(t, "Bidder 2", auction["leader"])
	}
	require.Equal(t, []string{"9000", "4000", "2501"},
		apitest.Columns(s.As(auth.Analyst).Get(path+"/bids").Items(), "amount"))
	require.Equal(t, []string{"<nil>", "<nil>", "<nil>"}, apitest.Columns(ben.Get(path+"/bids").Items(), "amount"))
	require.Equal(t, 4000, s.As(auth.Support).Get(path+"/timeline?bidder_id=ann").Int("items.0.amount"))
	require.Equal(t, []string{"offer_made", "won"}, apitest.Columns(ann.Get("/v1/bidders/ann/notices").Items(), "type"))
	require.Equal(t, []string{"lost"}, apitest.Columns(ben.Get("/v1/bidders/ben/notices").Items(), "type"))
	require.Contains(t, apitest.Columns(findingsOf(ann.Get(path+"/explain")), "code"), "SECOND_PRICE")
	statement := ben.Get(path + "/explain")
	require.Contains(t, apitest.Columns(findingsOf(statement), "code"), "BEATEN")
	require.NotContains(t, statement.String("text"), "40.00", "the winner's own bid")
	s.Get(path + "/verify").Expect(http.StatusOK)

	var format string
	var hammer int
	const query = `SELECT format, hammer FROM analytics.auctions`
	require.NoError(t, s.Pool.QueryRow(t.Context(), query).Scan(&format, &hammer))
	require.Equal(t, []any{"sealed", 2501}, []any{format, hammer})
}

func findingsOf(statement outcrytest.Reply) []object {
	var decoded struct {
		Findings []object `json:"findings"`
	}
	statement.Decode(&decoded)
	return decoded.Findings
}

func TestASealedSaleCountsEveryBidAgainstALimit(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale := "/v1/sales/" + s.Post("/v1/sales", apitest.SaleTerms(s, nil)).Expect(http.StatusCreated).String("id")
	require.Equal(t, "own", s.Do("PATCH", sale, object{"format": "sealed"}).Expect(200).String("rules.pays"))
	s.Post(sale+"/import", "Lot,Title,Starting Price\n1,Vase,10\n2,Lamp,10\n").Expect(http.StatusOK)
	s.Do("PATCH", sale, object{"format": "timed"}).ExpectCode(http.StatusConflict, "SALE_HAS_LOTS")
	s.Do("PUT", sale+"/approvals/ann", object{"limit": 5000}).Expect(http.StatusOK)
	s.Post(sale+"/publish", nil).Expect(http.StatusOK)
	lots := s.Get(sale + "/lots")
	vase, lamp, ann := lots.String("items.0.id"), lots.String("items.1.id"), s.Bidder("ann")

	s.Bidder("ben").Bid(vase, object{"amount": 9000}).Expect(http.StatusCreated)
	ann.Bid(vase, object{"amount": 3000}).Expect(http.StatusCreated)
	ann.Bid(lamp, object{"amount": 2001}).ExpectCode(http.StatusConflict, "OVER_SPENDING_LIMIT")
	ann.Bid(vase, object{"amount": 2000}).Expect(http.StatusCreated)
	ann.Bid(lamp, object{"amount": 3000}).Expect(http.StatusCreated)

	s.Advance(48 * time.Hour)
	results := s.Get(sale + "/results").Items()
	require.Equal(t, []string{"ben", "ann"}, apitest.Columns(results, "buyer_id"))
	require.Equal(t, []string{"9000", "3000"}, apitest.Columns(results, "price"))
}

func TestTheFormatIsOneThatExistsAndSuitsTheTerms(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	require.Equal(t, "timed", s.Get("/v1/auctions/"+s.Auction()).String("format"))
	require.Equal(t, "timed", s.Get("/v1/auctions/"+s.Auction(object{"format": "timed"})).String("format"))
	for field, terms := range map[string]object{
		"format":        {"format": "dutch"},
		"rules.pays":    {"rules": object{"pays": "second"}},
		"buy_now_price": {"format": "sealed", "buy_now_price": 5000},
	} {
		terms["title"], terms["seller_id"], terms["starting_price"] = "Clock", "house", 1000
		terms["ends_at"] = s.In(time.Hour)
		require.Contains(t, s.Post("/v1/auctions", terms).Expect(http.StatusBadRequest).String("detail"), field)
	}
}
