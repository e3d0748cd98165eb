package commands

import (
	"errors"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/commands/core"
	"outcry/domain"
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

func TestEveryCommandCrossesTheNetwork(t *testing.T) {
	pause := domain.Pause{Cause: domain.Cause{Reason: "fire alarm"}}
	commands := []core.Command{
		{Sale: domain.EachLot{Command: pause}, Request: uuid.New()},
		{Auction: domain.Amend{Patch: domain.Patch{ReservePrice: new(domain.Money(0))}}},
	}
	for _, command := range domain.Commands {
		commands = append(commands, core.Command{Auction: command})
	}
	for _, command := range domain.SaleCommands {
		if command != (domain.EachLot{}) {
			commands = append(commands, core.Command{Sale: command})
		}
	}
	for i, command := range commands {
		sent, err := encodeJob(&core.Job{Command: command})
		require.NoError(t, err)
		received, err := decodeJob(uuid.New(), sent)
		require.NoError(t, err)
		require.IsType(t, command.Auction, received.Auction)
		require.IsType(t, command.Sale, received.Sale)
		if i < 2 { // the others are zero, and their nil lists come back empty
			require.Equal(t, command, received.Command)
		}
	}
}
