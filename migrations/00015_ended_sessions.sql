-- +goose Up

-- Sessions of the pages whose holder signed out, kept until they would have expired.
CREATE TABLE ended_sessions (
    id         bytea       PRIMARY KEY,
    expires_at timestamptz NOT NULL,
    ended_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON ended_sessions (ended_at);
CREATE INDEX ON ended_sessions (expires_at);
