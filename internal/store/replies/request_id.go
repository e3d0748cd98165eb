package replies

import (
	"context"

	"github.com/google/uuid"
)

type idKey struct{}

// WithID returns a context for the work of a request. Every attempt under one idempotency key has the same id.
func WithID(ctx context.Context, id uuid.UUID) context.Context {
	return context.WithValue(ctx, idKey{}, id)
}

// IDOf returns the id of the request that a context works for, or uuid.Nil if that cannot be retried.
func IDOf(ctx context.Context) uuid.UUID {
	id, _ := ctx.Value(idKey{}).(uuid.UUID)
	return id
}
