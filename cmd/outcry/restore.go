package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"outcry/internal/store/localpg"
)

type restoreCommand struct {
	databaseFlags `embed:""`
	File          string `arg:"" help:"A file that outcry backup wrote."`
}

func (*restoreCommand) Help() string {
	return `Needs a new data directory or an empty database, and so never overwrites anything.
Ends by running outcry verify.`
}

func (c *restoreCommand) Run(ctx context.Context) error {
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if c.DatabaseURL != "" {
		return c.restore(ctx, file, c.DatabaseURL)
	}
	postgres, err := localpg.Start(ctx, c.private())
	if err != nil {
		return err
	}
	return errors.Join(c.restore(ctx, file, postgres.URL()), postgres.Stop())
}

func (c *restoreCommand) restore(ctx context.Context, file io.Reader, url string) error {
	if err := c.backups(url).Restore(ctx, file); err != nil {
		return err
	}
	fmt.Println("restored", c.File+"; verifying")
	verify := verifyCommand{databaseFlags: c.databaseFlags}
	verify.DatabaseURL = url
	return verify.Run(ctx)
}
