package eventlog

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Durable are the settings of a session whose commits are promises. Any synchronous_commit
// that waits for a flush, and for a synchronous standby's, is kept.
const Durable = `SET lock_timeout = '5s'; SET default_transaction_isolation = 'read committed';
	SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply'`

// A durableSession is a connection on which a commit is on disk, and on any synchronous standby, unless
// unreplicated is set.
type durableSession struct {
	*pgx.Conn
	// unreplicated is the warning with which COMMIT succeeds when its wait for a standby is cancelled. It stays set.
	unreplicated error
}

// connectDurably opens a session under a name, and runs some SQL of the caller's in it.
func connectDurably(ctx context.Context, config *pgx.ConnConfig, name, setUp string) (_ *durableSession, err error) {
	s := &durableSession{}
	config.RuntimeParams["application_name"] = name
	config.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		if notice.SeverityUnlocalized == "WARNING" && strings.HasPrefix(notice.File, "syncrep") {
			s.unreplicated = errors.New(notice.Message)
		}
	}
	if s.Conn, err = pgx.ConnectConfig(ctx, config); err != nil {
		return nil, err
	}
	if _, err := s.Exec(ctx, setUp+"; SET client_min_messages = warning; "+indexedPlans+"; "+Durable); err != nil {
		return nil, errors.Join(err, s.Close(ctx))
	}
	return s, nil
}
