-- +goose Up

-- Revoked keys stay, because corrections name the key that made them.
CREATE TABLE api_keys (
    id         uuid PRIMARY KEY,
    name       text NOT NULL,
    role       text NOT NULL,
    hash       bytea NOT NULL UNIQUE,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
CREATE UNIQUE INDEX api_keys_name ON api_keys (name) WHERE revoked_at IS NULL;

-- The seed of the Ed25519 key with which every node signs bidder tokens.
CREATE TABLE token_signing_key (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    seed     bytea NOT NULL
);

-- The first reply to each write that carried an Idempotency-Key. Bids keep their keys in the event log.
CREATE TABLE idempotent_replies (
    key_hash     bytea PRIMARY KEY,
    request_hash bytea NOT NULL,
    resource_id  uuid NOT NULL, -- the id of whatever the request creates, the same on every attempt
    attempt      uuid NOT NULL,
    held_until   timestamptz NOT NULL,
    sealed_reply bytea,
    created_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX idempotent_replies_age ON idempotent_replies (created_at);
