package control

import (
	"context"
	"time"

	"github.com/google/uuid"

	"outcry/api"
	"outcry/api/wire"
	"outcry/domain"
)

// listsPatience is how long a take-down's reply waits for lists and search to show it.
const listsPatience = 5 * time.Second

var takeDown = steps[wire.Correcting]{
	command: func(_ *wire.Correcting, promise domain.Promise, cause domain.Cause) domain.Command {
		return domain.TakeDown{Promise: promise, Cause: cause}
	},
	followUp: func(c *api.Call, _ uuid.UUID, commit int64) error {
		ctx, cancel := context.WithTimeout(c, listsPatience)
		defer cancel()
		_ = c.Reader.Await(ctx, commit) // It has happened, even if they are far behind.
		return nil
	},
}

var erase = steps[wire.Correcting]{
	command: func(_ *wire.Correcting, promise domain.Promise, cause domain.Cause) domain.Command {
		return domain.Erase{Promise: promise, Cause: cause}
	},
	complete: func(c *api.Call, id uuid.UUID, command domain.Command) (_ domain.Command, err error) {
		planned := command.(domain.Erase)
		planned.Events, err = c.Eraser.Plan(c, id)
		return planned, err
	},
	followUp: func(c *api.Call, id uuid.UUID, commit int64) error { return c.Eraser.Finish(c, id, commit) },
}
