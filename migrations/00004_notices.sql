-- +goose Up

-- Each bidder's inbox. A notice's id follows from its other columns, and 0 or '' means none.
CREATE TABLE notices (
    auction_id   uuid     NOT NULL,
    commit       bigint   NOT NULL, -- the outbox number of its event
    time         bigint   NOT NULL, -- microseconds, as are ends_at and expires_at
    price        bigint   NOT NULL,
    min_next_bid bigint   NOT NULL,
    ends_at      bigint   NOT NULL,
    expires_at   bigint   NOT NULL,
    place        integer  NOT NULL, -- among the notices of that commit
    sequence     integer  NOT NULL,
    bidder_id    text     NOT NULL COLLATE "C",
    type         text     NOT NULL,
    currency     text     NOT NULL,
    kind         text     NOT NULL,
    reason       text     NOT NULL,
    external_id  text     NOT NULL,
    PRIMARY KEY (bidder_id, commit, place)
);

CREATE TABLE webhook_endpoints (
    id              uuid        PRIMARY KEY,
    url             text        NOT NULL,
    description     text        NOT NULL,
    types           text[]      NOT NULL, -- empty: all
    enabled         boolean     NOT NULL DEFAULT true,
    secret          bytea       NOT NULL,
    previous_secret bytea,                -- also signs, until previous_until
    previous_until  timestamptz,
    created_at      timestamptz NOT NULL
);

-- What is still to be delivered, and the dead letters. A delivered notice's row is deleted.
CREATE TABLE webhook_deliveries (
    endpoint_id uuid        NOT NULL REFERENCES webhook_endpoints ON DELETE CASCADE,
    id          uuid        NOT NULL, -- the notice's, but one for all outbid notices of a bidder and auction
    notice_id   uuid        NOT NULL,
    queued_at   timestamptz NOT NULL,
    due_at      timestamptz NOT NULL,
    held_until  timestamptz,          -- while a node is making the call
    dead_at     timestamptz,
    attempts    integer     NOT NULL DEFAULT 0,
    last_error  text        NOT NULL DEFAULT '',
    payload     bytea       NOT NULL,
    PRIMARY KEY (endpoint_id, id)
) WITH (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.02);
CREATE INDEX webhook_deliveries_due ON webhook_deliveries (endpoint_id, due_at) WHERE dead_at IS NULL;

CREATE TABLE webhook_attempts (
    endpoint_id uuid        NOT NULL REFERENCES webhook_endpoints ON DELETE CASCADE,
    id          bigint      GENERATED ALWAYS AS IDENTITY,
    notice_id   uuid        NOT NULL,
    started_at  timestamptz NOT NULL,
    duration_ms integer     NOT NULL,
    attempt     integer     NOT NULL,
    status      integer     NOT NULL, -- 0: no reply
    error       text        NOT NULL,
    PRIMARY KEY (endpoint_id, id)
);
