-- +goose Up

-- The auctions that have been taken down, each written in the commit of its event. Whoever shows an earlier event or a
-- stored reply looks here first.
CREATE TABLE take_downs (
    auction       uuid        PRIMARY KEY,
    sale          uuid,                 -- of a lot
    taken_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    erased_commit bigint,               -- the outbox number of its AuctionErased
    erasing       boolean     NOT NULL  -- that event is stored, and the text is still to be removed
);
CREATE INDEX take_downs_sale ON take_downs (sale) WHERE sale IS NOT NULL;
CREATE INDEX take_downs_erased ON take_downs (erased_commit) WHERE erased_commit IS NOT NULL;
CREATE INDEX take_downs_erasing ON take_downs (auction) WHERE erasing;

-- A sealed reply cannot be searched, so it says which auctions' text it holds, or of which sale's lots.
ALTER TABLE idempotent_replies ADD shows uuid[];
CREATE INDEX idempotent_replies_shows ON idempotent_replies USING gin (shows) WHERE shows IS NOT NULL;

-- What an erasure leaves of a creation or an amendment. It takes json because jsonb cannot hold all metadata. A lot
-- with nothing left in it is left out.
-- +goose StatementBegin
CREATE FUNCTION left_by_erasure(object json) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (
        SELECT coalesce(jsonb_object_agg(key, kept) FILTER (WHERE kept <> empty_lot), '{}')
        FROM (VALUES ('{"sale_id": "00000000-0000-0000-0000-000000000000", "number": ""}'::jsonb)) lot (empty_lot), (
            SELECT key, CASE
                WHEN key = 'title' THEN '"Listing removed"'
                WHEN key IN ('terms', 'patch', 'lot') THEN left_by_erasure(value)
                ELSE value::jsonb END
            FROM json_each(object) WHERE key NOT IN ('description', 'images', 'details', 'metadata', 'extra') OFFSET 0
        ) member (key, kept));
END $$;
-- +goose StatementEnd

-- The one change that an event can have: while its auction is being erased, a creation (type 1) or an amendment (13)
-- loses its text and keeps all else. The event that allows it is AuctionErased (39).
-- +goose StatementBegin
CREATE FUNCTION refuse_all_but_erasure() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' AND OLD.type IN (1, 13) AND to_jsonb(NEW) - 'data' = to_jsonb(OLD) - 'data' AND EXISTS (
        SELECT FROM take_downs JOIN outbox ON number = erased_commit,
            unnest(streams, first_sequence, last_sequence) span (stream, first, last)
            JOIN events e ON e.stream = span.stream AND e.sequence BETWEEN first AND last
        WHERE auction = OLD.stream AND erasing AND span.stream = OLD.stream AND e.type = 39)
    THEN
        IF convert_from(NEW.data, 'UTF8')::jsonb = left_by_erasure(convert_from(OLD.data, 'UTF8')::json) THEN
            RETURN NEW;
        END IF;
    END IF;
    RAISE EXCEPTION '% is append-only: % is not allowed', TG_TABLE_NAME, TG_OP;
END $$;
-- +goose StatementEnd

DROP TRIGGER append_only ON events;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE ON events FOR EACH ROW EXECUTE FUNCTION refuse_all_but_erasure();
CREATE TRIGGER never_emptied BEFORE TRUNCATE ON events EXECUTE FUNCTION refuse_change();
