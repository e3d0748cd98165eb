package admin_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"outcry/internal/auth"
	"outcry/internal/testing/outcrytest"
)

type object = outcrytest.JSON

func TestADeclaredOutageMovesOpenLotsAndLeavesClosedOnesClosed(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	closed, open := s.Auction(outcrytest.JSON{"ends_at": s.In(time.Minute)}),
		s.Auction(outcrytest.JSON{"ends_at": s.In(11 * time.Minute)})
	deadline := s.Get("/v1/auctions/" + open).Time("ends_at")
	s.Advance(10 * time.Minute)
	support := s.As(auth.Support)

	support.Post("/v1/outages", outcrytest.JSON{"started_at": s.In(time.Hour)}).ExpectCode(400, "VALIDATION")
	declared := support.Post("/v1/outages", outcrytest.JSON{
		"started_at": s.In(-10 * time.Minute), "reason": "front end down",
	}).Expect(201)

	moved := deadline.Add(declared.Time("ended_at").Sub(declared.Time("started_at")) + 2*time.Minute)
	require.Equal(t, moved, s.Get("/v1/auctions/"+open+"?min_sequence=2").Expect(200).Time("ends_at"))
	require.Equal(t, "unsold", s.Get("/v1/auctions/"+closed).String("status"))
	require.Contains(t, support.Get("/v1/outages").Items(), declared.Object(""))
}

func TestNodesShareOutThePartitions(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	s.Join()

	outcrytest.Eventually(t, "both nodes own some of the 64", func() bool {
		nodes := s.Get("/v1/nodes").Expect(200)
		if len(nodes.Items()) != 2 {
			return false
		}
		first, second := nodes.Int("items.0.partitions"), nodes.Int("items.1.partitions")
		return first > 0 && second > 0 && first+second == 64
	})
}
