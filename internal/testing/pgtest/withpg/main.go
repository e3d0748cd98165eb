// Withpg runs a command with a throwaway PostgreSQL for its tests, and leaves
// nothing behind:
//
//	go run ./internal/testing/pgtest/withpg go test ./...
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"outcry/internal/testing/pgtest"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: withpg COMMAND [ARGUMENT...]")
	}
	if err := run(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(name string, args []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if os.Getenv(pgtest.ServerVariable) != "" {
		return cmd.Run()
	}

	dir, err := os.MkdirTemp("", "outcry-pgtest-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	server, err := pgtest.StartServer(ctx, dir)
	if err != nil {
		return err
	}
	cmd.Env = append(os.Environ(), pgtest.ServerVariable+"="+server.URL())
	return errors.Join(cmd.Run(), server.Stop())
}
