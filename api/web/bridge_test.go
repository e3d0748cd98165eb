package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

func TestTheConsoleMintsNoToken(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	for _, role := range []auth.Role{auth.Host, auth.Admin} {
		v := newVisitor(t, s)
		v.signIn(s.As(role).Credential)
		for _, path := range []string{"/console/v1/tokens", "/console/v1/%74okens"} {
			require.Contains(t, v.send(403, http.MethodPost, path, `{"bidder_id": "ann"}`).text, "cannot be minted")
		}
	}
}

func TestARefusedBidLeadsToItsStatement(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id, ann := s.Auction(), s.Bidder("ann")
	ann.Bid(id, object{"amount": 1}).Expect(409)
	s.CatchUp()

	v := newVisitor(t, s)
	v.get(303, "/?token="+ann.Credential)
	require.Contains(t, v.get(200, "/my/bids?standing=none").text, "/auctions/"+id)
	require.Contains(t, v.get(200, "/auctions/"+id).text, "/my/statements/"+id)
	v.signIn(s.As(auth.Support).Credential)
	page := v.get(200, "/console/bidder?id=ann").text
	require.Contains(t, page, ">Refused<")
	require.Contains(t, page, "/console/auctions/"+id+"/statement?bidder=ann")
}
