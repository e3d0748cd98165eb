package watch

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/api"
	"outcry/api/routes/bids"
	"outcry/internal/auth"
)

// FuzzParseSocketMessage holds that a refusal is the client's fault, and keeps nothing of the message but its id.
func FuzzParseSocketMessage(f *testing.F) {
	for _, seed := range []string{
		`{"type":"bid","id":"1","auction_id":"0198c5f2-7b1e-7000-8000-000000000001",` +
			`"idempotency_key":"k","bidder_id":"a","amount":5}`,
		`{"type":"subscribe","auction_ids":[null,"x"]}`, `{"type":"token","token":"\u0000"}`, `{"id":"1","id":"2"}`,
		`null`, ``,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var message socketMessage
		err := parseSocketMessage(data, &message)
		require.LessOrEqual(t, len(message.ID), maxMessageID)
		if err != nil {
			require.Equal(t, socketMessage{ID: message.ID}, message)
		} else {
			_, err = bids.Of(&message.BatchItem, auth.Caller{Role: auth.Host})
		}
		if err != nil {
			require.Equal(t, http.StatusBadRequest, api.ProblemFor(err).Status)
		}
	})
}
