package core

import (
	"context"

	"github.com/google/uuid"

	"outcry/internal/store/eventlog"
)

// earlierEffect returns what an earlier attempt at a job's request did, or a zero effect. If only the store
// can tell, it asks, and returns errWait.
func (c *Core) earlierEffect(j *Job) (eventlog.Effect, error) {
	if j.Request == uuid.Nil || j.seal != unsealed {
		return eventlog.Effect{}, nil
	}
	for g := range c.commits.uncommitted {
		if effect, found := g.events.Effects[j.Request]; found {
			return effect, nil
		}
	}
	effect, known := c.memory.effects.get(&j.needs, j.Request, QuickLane)
	if !known {
		return effect, errWait
	}
	return effect, nil
}

// recordEffect adds a job's result to the open group, which must be the one that makes its command happen.
func (c *Core) recordEffect(j *Job) {
	if j.Request == uuid.Nil {
		return
	}
	j.Result.Request = j.Request
	c.commits.open.writtenBy(j)
	put(&c.commits.open.events.Effects, j.Request, j.Result.Effect)
	c.memory.effects.learn(j.Request, j.Result.Effect)
}

func readEffects(ctx context.Context, store Store, requests []uuid.UUID) ([]eventlog.Effect, error) {
	return store.FindEffects(ctx, requests)
}
