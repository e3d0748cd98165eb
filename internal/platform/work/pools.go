package work

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A DB runs queries: Pools in a node, and a plain pool in a program that does one thing.
type DB interface {
	Querier
	BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error)
	Config() *pgxpool.Config
	Close()
}

// Pools is a DB that runs each query on a connection of its context's class.
type Pools struct {
	config  *pgxpool.Config
	classes map[Class]*pgxpool.Pool
	session *Session
}

// idleTime is short, so that a class holds connections only while it has work.
const idleTime = time.Minute

// OpenPools divides a number of connections among the classes, which get at least one each.
// None is made before it is needed.
func OpenPools(ctx context.Context, config *pgxpool.Config, connections int32) (*Pools, error) {
	p := &Pools{config: config.Copy(), classes: map[Class]*pgxpool.Pool{}}
	for class, limits := range classes {
		if limits.connections == 0 {
			continue
		}
		own := config.Copy()
		own.MinConns, own.MaxConns = 0, max(1, limits.connections*connections/DefaultConnections)
		own.MaxConnIdleTime = min(own.MaxConnIdleTime, idleTime)
		own.ConnConfig.RuntimeParams["application_name"] = "outcry " + string(class)
		own.PrepareConn = func(ctx context.Context, conn *pgx.Conn) (bool, error) {
			if config.PrepareConn != nil {
				if usable, err := config.PrepareConn(ctx, conn); !usable || err != nil {
					return usable, err
				}
			}
			return switchSession(ctx, conn) == nil, ctx.Err() // The pool then tries another connection.
		}
		pool, err := pgxpool.NewWithConfig(ctx, own)
		if err != nil {
			p.Close()
			return nil, fmt.Errorf("open the connections for %s: %w", class, err)
		}
		p.classes[class] = pool
	}
	return p, nil
}

// Of returns one class's connections, for a part of the node that does no other work.
func (p *Pools) Of(class Class) *pgxpool.Pool { return p.classes[class] }

// A Session is settings that some queries need, as the SQL that makes and undoes them.
type Session struct{ Set, Reset string }

// With returns the same connections for queries that need a session's settings. A connection
// changes over when it must, which costs a round trip; two sets would double their number.
func (p *Pools) With(session Session) *Pools { return &Pools{p.config, p.classes, &session} }

type sessionKey struct{}

func switchSession(ctx context.Context, conn *pgx.Conn) error {
	const key = "session"
	notes := conn.PgConn().CustomData()
	current, _ := notes[key].(*Session)
	wanted, _ := ctx.Value(sessionKey{}).(*Session)
	if current == wanted {
		return nil
	}
	var sql string
	if current != nil {
		sql = current.Reset + ";"
	}
	if wanted != nil {
		sql += wanted.Set
	}
	notes[key] = wanted
	_, err := conn.Exec(ctx, sql)
	return err
}

// choose returns the pool for a query, and the context to run it in.
func (p *Pools) choose(ctx context.Context) (*pgxpool.Pool, context.Context) {
	turn := turnOf(ctx)
	_ = turn.pace(ctx) // It fails only once ctx has ended, which the query then reports.
	if p.session != nil {
		ctx = context.WithValue(ctx, sessionKey{}, p.session)
	}
	return p.classes[turn.class], ctx
}

// A Querier is a pool or a transaction.
type Querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
}

type txKey struct{}

// Within returns a context whose queries on Pools run in a transaction.
func Within(ctx context.Context, tx pgx.Tx) context.Context {
	return context.WithValue(ctx, txKey{}, tx)
}

// In returns the context's transaction if it has one, and otherwise db.
func In(ctx context.Context, db Querier) Querier {
	if tx, ok := ctx.Value(txKey{}).(pgx.Tx); ok {
		return tx
	}
	return db
}

// Query implements DB.
func (p *Pools) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	pool, ctx := p.choose(ctx)
	return In(ctx, pool).Query(ctx, sql, args...)
}

// QueryRow implements DB.
func (p *Pools) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	pool, ctx := p.choose(ctx)
	return In(ctx, pool).QueryRow(ctx, sql, args...)
}

// Exec implements DB.
func (p *Pools) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	pool, ctx := p.choose(ctx)
	return In(ctx, pool).Exec(ctx, sql, args...)
}

// SendBatch implements DB.
func (p *Pools) SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	pool, ctx := p.choose(ctx)
	return In(ctx, pool).SendBatch(ctx, batch)
}

// BeginTx implements DB.
func (p *Pools) BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error) {
	pool, ctx := p.choose(ctx)
	return pool.BeginTx(ctx, options)
}

// Config returns a copy of the settings that the pools were opened with.
func (p *Pools) Config() *pgxpool.Config { return p.config.Copy() }

// Close closes every class's connections.
func (p *Pools) Close() {
	for _, pool := range p.classes {
		pool.Close()
	}
}
