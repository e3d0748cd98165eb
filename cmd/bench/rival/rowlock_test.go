package rival

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/domain"
	"outcry/internal/testing/pgtest"
)

func TestTheBaselineDecidesAsTheDomainDoesAndRemembersItsAnswers(t *testing.T) {
	rules, err := domain.PresetStandard.Rules(domain.Overrides{MaxJumpSteps: new(int64(3))})
	require.NoError(t, err)
	terms := domain.Terms{
		Title: "Clock", SellerID: "bidder-0", Currency: "USD", StartingPrice: 100, ReservePrice: 3000, Rules: rules,
	}
	id, endsAt := uuid.New(), time.Now().Add(time.Hour)
	pool := pgtest.Connect(t, pgtest.EmptyURL(t))
	Install(t.Context(), pool, []uuid.UUID{id}, terms, endsAt)
	server := RowLock(pool)
	post := func(b domain.Bid) (out decision) {
		body := fmt.Sprintf(`{"bidder_id":%q,"amount":%d,"max_amount":%d}`, b.BidderID, b.Amount, b.MaxAmount)
		request := httptest.NewRequest(http.MethodPost, "/v1/auctions/"+id.String()+"/bids", strings.NewReader(body))
		request.Header.Set("Idempotency-Key", b.IdempotencyKey)
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, request)
		require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &out), reply.Body.String())
		return out
	}

	var state domain.State
	now := domain.InstantOf(time.Now())
	decide := func(command domain.Command) domain.Event {
		facts := domain.Facts{ReceivedAt: now, DecidedAt: now, Secret: func() domain.Digest { return domain.Digest{} }}
		events, err := domain.Decide(&state, command, facts)
		require.NoError(t, err)
		state.Evolve(events[0], now)
		return events[0]
	}
	decide(domain.Create{Terms: terms, EndsAt: domain.InstantOf(endsAt)})

	random, codes := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	for i := range 500 {
		step := rules.Increments.Step(state.MinNextBid())
		near := func() domain.Money { return max(1, state.MinNextBid()+step*domain.Money(random.IntN(14)-3)/2) }
		bidder := "bidder-" + strconv.Itoa(random.IntN(5))
		b := domain.Bid{BidderID: bidder, IdempotencyKey: strconv.Itoa(i), Amount: near()}
		if random.IntN(2) == 0 {
			b.Amount, b.MaxAmount = b.Amount*domain.Money(random.IntN(2)), max(b.Amount, near())
		}
		var want domain.Attempt
		var code domain.Code
		switch event := decide(domain.PlaceBid{Bid: b}).(type) {
		case *domain.BidPlaced:
			want = event.Attempt
		case *domain.BidRejected:
			want, code = event.Attempt, event.Code
		}
		got := post(b)
		require.Equal(t, decision{
			code == "", string(code), want.Leading,
			int64(want.Price), int64(want.MinNextBid), state.BidCount, got.EndsAt,
		}, got)
		require.Equal(t, got, post(b))
		codes[got.Code] = true
	}
	require.Len(t, codes, 6)
	require.Greater(t, state.Lead.Price, domain.Money(500_000), "every band of increments was crossed")
}
