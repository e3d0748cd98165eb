package sales_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/apitest"
	"outcry/internal/testing/outcrytest"
)

func TestABidderFromTheirLimitToTheirInvoice(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	sale := apitest.DraftSale(s, object{
		"currency": "KWD", "require_approval": true, "premium": []object{{"from": 0, "basis_points": 2500}},
		"tax": object{"premium_basis_points": 2000}, "commission": []object{{"from": 0, "basis_points": 1000}},
	})
	lot := s.Post(sale.Path+"/lots", object{"lots": []object{
		{"lot_number": "1", "title": "=Stühle", "starting_price": 1500, "quantity": 4, "consignor_id": "carl"},
	}}).Expect(201).String("items.0.id")
	ann, standing, invoice := s.Bidder("ann"), sale.Path+"/approvals/ann", sale.Path+"/invoices/ann"
	ann.Get(standing).Expect(404)
	ann.Get(invoice).Expect(404)
	s.Post(sale.Path+"/publish", nil).Expect(200)
	require.False(t, ann.Get(standing).Expect(200).Bool("may_bid"))
	s.Do(http.MethodPut, standing, object{"limit": 10_000}).Expect(200)
	require.Equal(t, 10_000, ann.Get(standing).Int("remaining"))
	ann.Bid(lot, object{"max_amount": 2000}).Expect(201)
	require.Equal(t, 2000, ann.Get(standing).Int("remaining"))
	require.NotRegexp(t, "committed|remaining", string(s.Get(standing).Expect(200).Body), "that tells the maximum")
	s.Bidder("bob").Get(standing).Expect(403)
	s.Bidder("bob").Get(invoice).Expect(403)

	s.Advance(2 * time.Hour)
	require.Equal(t, 6000, ann.Get(standing).Int("committed"))
	require.NotRegexp(t, "carl|commission", string(ann.Get(invoice).Expect(200).Body))
	file := ann.Get(invoice + "?format=csv").Expect(200)
	require.Contains(t, file.Header.Get("Content-Disposition"), "invoice-ann-")
	require.Contains(t, string(file.Body),
		"\nann,1,'=Stühle,4,awaiting_payment,1.500,6.000,1.500,0.300,7.800,0.000,7.800,0.000,KWD,")
	require.Contains(t, string(s.Get(sale.Path+"/payouts?format=csv").Body), ",1.500,0.000,0.000,0.000,5.400,KWD,")
	s.Post(sale.Path+"/pay", object{"bidder_id": "ann", "total": 7800}).Expect(200)
	require.Equal(t, 7800, ann.Get(invoice).Int("paid"))
	require.Equal(t, 5400, s.Get(sale.Path+"/payouts/carl").Int("payout"))
	s.Get(sale.Path + "/payouts/carl?format=xlsx").Expect(200)

	s.CatchUp()
	inbox := ann.Get("/v1/bidders/ann/notices").Expect(200)
	require.Equal(t, 7800, inbox.Int("items.0.data.charges.total"))
	require.Equal(t, "house", inbox.String("items.0.data.seller_id"))
	require.Equal(t, sale.Path, "/v1/sales/"+inbox.String("items.0.data.sale_id"))
	conn, err := pgx.Connect(t.Context(), s.DatabaseURL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), `UPDATE notices SET bill = ''`) // as format 1 stored them
	require.NoError(t, err)
	require.Equal(t, inbox.Items(), ann.Get("/v1/bidders/ann/notices").Items())
}
