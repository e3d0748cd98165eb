package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"outcry/internal/store/backup"
	"outcry/internal/store/localpg"
)

type backupCommand struct {
	databaseFlags `embed:""`
	File          string `arg:"" help:"The file to write. It must not exist."`
}

func (*backupCommand) Help() string {
	return `Takes one consistent snapshot while bidding goes on.
The file holds every secret maximum: keep it as safe as the database.`
}

func (c *backupCommand) Run(ctx context.Context) error {
	return c.withURL(ctx, func(url string) error {
		if err := c.backups(url).Save(ctx, c.File); err != nil {
			return err
		}
		fmt.Println("saved", c.File)
		return nil
	})
}

func (f *databaseFlags) backups(url string) backup.Database {
	return backup.Database{URL: url, BinDir: f.PostgresBin, Progress: newMeter()}
}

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
