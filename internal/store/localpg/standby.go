package localpg

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5"
)

// StandbyName is how a standby appears in the primary's pg_stat_replication.
const StandbyName = "standby"

// StartStandby copies s into config.Dir and starts the copy streaming from it.
// To make commits wait for it, set synchronous_standby_names to StandbyName
// afterwards, with ALTER SYSTEM.
func (s *Server) StartStandby(ctx context.Context, config Config) (*Server, error) {
	if s.config.Port == 0 {
		return nil, errors.New("a standby needs a primary with a TCP port")
	}
	config.BinDir = s.config.BinDir
	return start(ctx, config, func(standby *Server, ctx context.Context, dir *os.File) error {
		standby.password = s.password
		return standby.runTool(ctx, "pg_basebackup", dir, "--write-recovery-conf", "--checkpoint", "fast",
			"--dbname", s.TCPURL()+"&application_name="+StandbyName)
	})
}

// Promote turns a standby into a primary, and returns once it takes writes.
func (s *Server) Promote(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, s.URL())
	if err != nil {
		return fmt.Errorf("promote: %w", err)
	}
	defer conn.Close(ctx)
	var promoted bool
	if err := conn.QueryRow(ctx, `SELECT pg_promote()`).Scan(&promoted); err != nil {
		return fmt.Errorf("promote: %w", err)
	}
	if !promoted {
		return errors.New("promote: the standby was still recovering after a minute")
	}
	return nil
}
