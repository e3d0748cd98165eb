package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"outcry/api/client"
	"outcry/internal/auth"
)

// keysCommand works on the database, so that it is also the way back in when every admin key is lost.
type keysCommand struct {
	Create keysCreate `cmd:"" help:"Make an API key and print it." example:"storefront --role host"`
	List   keysList   `cmd:"" help:"List the API keys." example:""`
	Revoke keysRevoke `cmd:"" help:"Revoke an API key on every node." example:"storefront"`
}

func (keysCommand) Help() string {
	return "Needs the database, and no key or running server." +
		"\n\nExample:\n\n  outcry keys create storefront --role host"
}

type keysCreate struct {
	databaseFlags `embed:""`
	Name          string    `arg:"" help:"A name, recorded with every correction that the key makes."`
	Role          auth.Role `help:"One of ${enum}." enum:"host,support,analyst,audit,admin" required:""`
}

func (*keysCreate) Help() string { return "The key is printed once and never stored." }

func (c *keysCreate) Run(ctx context.Context) error {
	return c.withKeys(ctx, func(keys *auth.Keys) error {
		_, secret, err := keys.Create(ctx, c.Name, c.Role)
		if err == nil {
			_, err = fmt.Println(secret)
		}
		return err
	})
}

type keysList struct{ databaseFlags }

func (c *keysList) Run(ctx context.Context) error {
	return c.withKeys(ctx, func(keys *auth.Keys) error {
		all, err := keys.List(ctx)
		if err != nil {
			return err
		}
		return printKeys(all...)
	})
}

type keysRevoke struct {
	databaseFlags `embed:""`
	Key           string `arg:"" help:"The key's name or id."`
}

func (c *keysRevoke) Run(ctx context.Context) error {
	return c.withKeys(ctx, func(keys *auth.Keys) error {
		revoked, err := keys.Revoke(ctx, c.Key)
		if err != nil {
			return err
		}
		return printKeys(revoked)
	})
}

func (f *databaseFlags) withKeys(ctx context.Context, use func(*auth.Keys) error) error {
	return f.withDatabase(ctx, func(pool *pgxpool.Pool) error {
		keys, err := auth.OpenKeys(ctx, pool)
		if err != nil {
			return err
		}
		return use(keys)
	})
}

func printKeys(keys ...auth.Key) error {
	table := client.Table{{"NAME", "ROLE", "CREATED", "REVOKED", "ID"}}
	for _, key := range keys {
		revoked := "-"
		if key.RevokedAt != nil {
			revoked = key.RevokedAt.Format(time.RFC3339)
		}
		table.Add(key.Name, string(key.Role), key.CreatedAt.Format(time.RFC3339), revoked, key.ID.String())
	}
	return table.Print(os.Stdout)
}
