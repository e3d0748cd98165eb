package main

import (
	"context"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"outcry/api"
	"outcry/api/routes/control"
	"outcry/api/wire"
	"outcry/cmd/outcry/node"
	"outcry/domain"
	"outcry/internal/testing/outcrytest"
)

func TestANewActionGetsItsSubcommandFromItsDeclaration(t *testing.T) {
	type relisting struct {
		BidderID string         `json:"bidder_id" doc:"Who asked."`
		Fee      domain.Money   `json:"fee,omitzero"`
		Floor    *domain.Money  `json:"floor_price,omitzero"`
		EndsAt   domain.Instant `json:"ends_at,omitzero"`
		Grace    domain.Millis  `json:"grace_ms,omitzero"`
		Quietly  bool           `json:"quietly,omitzero"`
		wire.Why
	}
	posted := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Method == http.MethodPost {
			posted <- r.URL.Path + " " + string(body)
		}
		_, _ = io.WriteString(w, `{"currency": "BHD"}`)
	}))
	defer server.Close()
	run := func(flags string) error {
		var args cli
		args.addActions([]control.Action{{
			Route:   api.Route{ID: "repeat-auction", Summary: "List it again"},
			Subject: "auctions", Verb: "list/again", Body: reflect.TypeFor[relisting](),
		}})
		command, err := newParser(&args).Parse(strings.Fields("auction repeat 7 --url " + server.URL + " " + flags))
		if err != nil {
			return err
		}
		require.Equal(t, "List it again.", command.Selected().Help)
		require.Equal(t, "AUCTION --bidder BIDDER_ID", command.Selected().Tag.Get("example"))
		command.BindTo(t.Context(), (*context.Context)(nil))
		return command.Run()
	}

	require.NoError(t, run("--bidder ann --fee 1.5 --floor-price 0 --ends 2031-01-01T00:00:00Z --grace 2s --quietly "+
		"--reason asked"))
	require.Equal(t, `/v1/auctions/7/list/again {"bidder_id":"ann","fee":1500,"floor_price":0,`+
		`"ends_at":"2031-01-01T00:00:00Z","grace_ms":2000,"quietly":true,"reason":"asked"}`, <-posted)
	require.NoError(t, run("--bidder ann"))
	require.Equal(t, `/v1/auctions/7/list/again {"bidder_id":"ann"}`, <-posted)
	require.ErrorContains(t, run(""), "missing flags: --bidder")
	require.ErrorContains(t, run("--bidder ann --fee 0"), "fee: must be above 0")
	require.ErrorContains(t, run("--bidder ann --ends soon"), `ends_at: "soon" is not an RFC 3339 time`)
}

// handWritten names the subcommand of each write that is not an action.
var handWritten = map[string]string{
	"create-auction": "auction create", "amend-auction": "auction amend", "relist-auction": "auction relist",
	"place-absentee-bid": "auction absentee-bid", "buy-now": "auction buy-now",
	"create-sale": "sale create", "amend-sale": "sale amend", "import-lots": "sale import", "add-lots": "sale add-lot",
	"publish-sale": "sale publish", "approve-bidder": "sale approve", "revoke-approval": "sale revoke",
	"void-bid": "void", "block-bidder": "block", "unblock-bidder": "block", "block-and-void": "block",
	"create-key": "keys create", "revoke-key": "keys revoke",
}

const (
	forBidders  = "a bidder does it, through the pages or the host's site"
	forTheHost  = "the host's own server does it"
	forWebhooks = "the host sets up its webhooks from the program that receives them"
)

// withoutSubcommand says why each other write has none.
var withoutSubcommand = map[string]string{
	"place-bid": forBidders, "decline-offer": forBidders, "place-bids": forTheHost, "create-token": forTheHost,
	"create-webhook": forWebhooks, "change-webhook": forWebhooks, "delete-webhook": forWebhooks,
	"rotate-webhook-secret": forWebhooks, "resend-webhooks": "the console's health page does it",
	"declare-outage": "it is rare, and docs/cluster.md gives the request",
	"advance-clock":  "only a test moves the clock",
}

func TestEveryWriteHasASubcommandOrAReason(t *testing.T) {
	t.Parallel()
	subcommands, actions := map[string]bool{}, map[string]bool{}
	for _, command := range newParser(new(cli)).Model.Leaves(true) {
		name := strings.TrimPrefix(command.FullPath(), "outcry ")
		require.False(t, subcommands[name], "two subcommands are called %s", name)
		subcommands[name], actions[command.Tag.Get("route")] = true, true
	}
	writes := map[string]bool{}
	s := outcrytest.Start(t, func(config *node.Config) { config.TestClock = true })
	for _, route := range s.API.Routes() {
		writes[route.ID] = route.Method != http.MethodGet
		if writes[route.ID] && !actions[route.ID] && !subcommands[handWritten[route.ID]] {
			assert.NotEmpty(t, withoutSubcommand[route.ID], "%s needs a subcommand, or a reason for none", route.ID)
		}
	}
	for _, ids := range []iter.Seq[string]{maps.Keys(handWritten), maps.Keys(withoutSubcommand), maps.Keys(wordings)} {
		for id := range ids {
			assert.True(t, writes[id], "%s is listed, and is not a write route", id)
		}
	}
}
