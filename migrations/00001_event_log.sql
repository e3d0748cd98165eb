-- +goose Up

-- Columns stand widest first, so that no padding is stored.
CREATE TABLE events (
    stream     uuid        NOT NULL,
    key        uuid,                 -- a bid's idempotency key, hashed with its auction and bidder
    decided_at timestamptz NOT NULL,
    sequence   integer     NOT NULL,
    type       smallint    NOT NULL,
    schema     smallint    NOT NULL,
    hash       bytea       NOT NULL,
    data       bytea       NOT NULL,
    PRIMARY KEY (stream, sequence)
);
CREATE UNIQUE INDEX events_key ON events (key) WHERE key IS NOT NULL;

-- One row a commit: which events it holds. Numbers are gapless and in commit order.
CREATE TABLE outbox (
    number         bigint      PRIMARY KEY,
    committed_at   timestamptz NOT NULL,
    events         integer     NOT NULL,
    streams        uuid[]      NOT NULL,
    first_sequence integer[]   NOT NULL,
    last_sequence  integer[]   NOT NULL
) WITH (toast_tuple_target = 8160);
ALTER TABLE outbox ALTER streams SET STORAGE EXTERNAL; -- ids do not compress

-- +goose StatementBegin
CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '% is append-only: % is not allowed', TG_TABLE_NAME, TG_OP;
END $$;
-- +goose StatementEnd

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON outbox EXECUTE FUNCTION refuse_change();

-- Disposable. A stream keeps one snapshot for each era of its sequences, the latest
-- in that era, so a replay to any point starts nearby.
CREATE TABLE snapshots (
    stream   uuid     NOT NULL,
    era      integer  NOT NULL,
    sequence integer  NOT NULL,
    format   smallint NOT NULL,
    state    bytea    NOT NULL,
    PRIMARY KEY (stream, era)
);
ALTER TABLE snapshots ALTER state SET STORAGE EXTERNAL; -- compressing one would hold up its commit

-- When each stream next needs attention. It may be early, but is never late.
CREATE TABLE timers (
    stream uuid        PRIMARY KEY,
    due_at timestamptz NOT NULL
);
CREATE INDEX timers_due ON timers (due_at);

CREATE TABLE external_ids (
    external_id text PRIMARY KEY,
    stream      uuid NOT NULL
);

-- The latest word of each bidder's stream, which every node holds in memory.
CREATE TABLE blocks (
    bidder_id text    PRIMARY KEY,
    blocked   boolean NOT NULL,
    commit    bigint  NOT NULL, -- the outbox number of that word
    voiding   integer           -- the sequence of a block whose bids are still to be voided
);
CREATE INDEX blocks_commit ON blocks (commit);

CREATE TABLE nodes (
    id           uuid        PRIMARY KEY,
    url          text        NOT NULL,
    joined_at    timestamptz NOT NULL,
    heartbeat_at timestamptz NOT NULL,
    eligible     boolean     NOT NULL, -- to own partitions
    committed_at bigint      NOT NULL, -- when its commit path last worked; microseconds, as below
    seen_commit  bigint      NOT NULL, -- its decisions respect the blocks up to this outbox number
    watermarks   bigint[]    NOT NULL  -- by partition: it holds nothing stamped before this
) WITH (fillfactor = 20);

-- Apart from nodes, so that heartbeats and commits never wait for each other.
CREATE TABLE leases (
    node  uuid   PRIMARY KEY REFERENCES nodes ON DELETE CASCADE,
    epoch bigint GENERATED ALWAYS AS IDENTITY
);

CREATE TABLE partitions (
    number       smallint PRIMARY KEY,
    node         uuid REFERENCES leases ON DELETE SET NULL,
    served_until bigint -- when its last owner could last commit
);
INSERT INTO partitions (number) SELECT generate_series(0, 63);

CREATE TABLE outages (
    id         bigint      PRIMARY KEY, -- in commit order
    partitions bigint      NOT NULL,    -- one bit each
    started_at timestamptz NOT NULL,
    ended_at   timestamptz NOT NULL,
    kind       text        NOT NULL,
    key_name   text        NOT NULL,
    actor      text        NOT NULL,
    reason     text        NOT NULL
);

-- Nodes sign what they forward to each other with this.
CREATE TABLE cluster_secret (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    secret   bytea   NOT NULL
);
INSERT INTO cluster_secret (secret) VALUES (uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()));

-- hold_lease fences a transaction: the lease cannot end or change epoch until it is over.
-- +goose StatementBegin
CREATE FUNCTION hold_lease(holder uuid, held bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM leases WHERE node = holder AND epoch = held FOR SHARE;
    IF NOT FOUND THEN
        RAISE EXCEPTION 'the lease of node % is no longer at epoch %', holder, held USING ERRCODE = 'OC001';
    END IF;
END $$;
-- +goose StatementEnd

-- expect_heads fails unless each stream has the given event. The primary key of events
-- then refuses an append if that event is not the last, so there is neither gap nor fork.
-- +goose StatementBegin
CREATE FUNCTION expect_heads(streams uuid[], sequences integer[], hashes bytea[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    moved uuid;
BEGIN
    SELECT head.stream INTO moved
    FROM (SELECT unnest(streams), unnest(sequences), unnest(hashes)) head (stream, sequence, hash)
    WHERE head.hash IS DISTINCT FROM
        (SELECT e.hash FROM events e WHERE e.stream = head.stream AND e.sequence = head.sequence);
    IF FOUND THEN
        RAISE EXCEPTION 'stream % is not at the expected version', moved USING ERRCODE = 'OC002';
    END IF;
END $$;
-- +goose StatementEnd

-- publish_commit takes the next number under a lock that lasts through the commit. The
-- outbox is its own counter: a counter row would leave a dead version at every commit,
-- and slow each one for as long as any old transaction kept those alive.
-- +goose StatementBegin
CREATE FUNCTION publish_commit(events integer, streams uuid[], firsts integer[], lasts integer[])
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    locked boolean := pg_advisory_xact_lock('outbox'::regclass::integer, 0) IS NOT NULL; -- PERFORM would run a query
    taken  bigint;
BEGIN
    INSERT INTO outbox
    VALUES ((SELECT coalesce(max(number), 0) + 1 FROM outbox), clock_timestamp(), events, streams, firsts, lasts)
    RETURNING number INTO taken;
    RETURN taken;
END $$;
-- +goose StatementEnd
