package main

import (
	"context"
	"fmt"

	"outcry/internal/store/backup"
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
