package commands

import (
	"errors"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/internal/store/eventlog"
)

func TestDamageKeepsItsKindAcrossTheNetwork(t *testing.T) {
	sent := &eventlog.Damaged{Stream: uuid.New(), Sequence: 2, Cause: errors.New("it is missing")}
	text, err := json.Marshal(failureOf(sent))
	require.NoError(t, err)
	var received failure
	require.NoError(t, json.Unmarshal(text, &received))

	var damaged *eventlog.Damaged
	require.ErrorAs(t, received.error(), &damaged)
	require.Equal(t, []any{sent.Stream, sent.Sequence}, []any{damaged.Stream, damaged.Sequence})
}
