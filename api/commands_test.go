package api_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"outcry/api"
	"outcry/api/routes/control"
	"outcry/domain"
	"outcry/internal/testing/outcrytest"
)

// routeOf names the route of each command that is not one of control.Actions.
var routeOf = map[string]string{
	"Create": "create-auction", "Amend": "amend-auction", "Reschedule": "reschedule-auction", "Void": "void-bid",
	"Pay": "pay-offer", "Decline": "decline-offer", "Relist": "relist-auction",

	"CreateSale": "create-sale", "AmendSale": "amend-sale", "ChangeLots": "add-lots", "PublishSale": "publish-sale",
	"Approve": "approve-bidder", "RevokeApproval": "revoke-approval",
}

func TestEveryCommandHasARoute(t *testing.T) {
	t.Parallel()
	routes := maps.Clone(routeOf)
	for _, action := range control.Actions {
		routes[action.Command.Name()] = action.ID
	}
	declared := outcrytest.Start(t).API.Routes()
	check := func(command reflect.Type) {
		found := slices.ContainsFunc(declared, func(route api.Route) bool { return route.ID == routes[command.Name()] })
		assert.True(t, found, "%s has no route: add it to Actions in api/routes/control/actions.go "+
			"or, if it has a handler of its own, name that route in routeOf", command)
	}
	for _, command := range domain.Commands {
		check(reflect.TypeOf(command))
	}
	for _, command := range domain.SaleCommands {
		check(reflect.TypeOf(command))
	}
}
