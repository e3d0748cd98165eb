-- +goose Up

-- Finds the few events that changed the course of bidding among a million bids.
CREATE INDEX events_interventions ON events (stream, sequence) WHERE type IN (4, 10, 14, 15, 16, 17, 19);

CREATE INDEX blocks_voiding ON blocks (bidder_id) WHERE voiding IS NOT NULL;

-- Who read an open auction's secrets. A row is stored before the reply is sent.
CREATE TABLE secret_reads (
    id         bigint      GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    read_at    timestamptz NOT NULL,
    auction_id uuid        NOT NULL,
    key_id     uuid        NOT NULL,
    key_name   text        NOT NULL,
    route      text        NOT NULL
);
CREATE INDEX secret_reads_auction ON secret_reads (auction_id, id);
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON secret_reads EXECUTE FUNCTION refuse_change();
