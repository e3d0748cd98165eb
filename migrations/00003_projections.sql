-- +goose Up

-- How far each consumer of the outbox has got. A batch holds its row's lock.
CREATE TABLE outbox_cursors (
    consumer text        PRIMARY KEY,
    position bigint      NOT NULL, -- the last commit consumed
    node     uuid,                 -- that consumed it
    moved_at timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 20);

-- outbox_reach returns the end of the run of commits after a given one that first holds
-- at least so many events. It reads no further than that, however long the backlog is.
-- +goose StatementBegin
CREATE FUNCTION outbox_reach(after bigint, wanted integer) RETURNS bigint
LANGUAGE plpgsql STABLE STRICT SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    reached bigint := after;
    next    record;
BEGIN
    FOR next IN SELECT number, events FROM outbox WHERE number > after ORDER BY number LOOP
        reached := next.number;
        wanted := wanted - next.events;
        EXIT WHEN wanted <= 0;
    END LOOP;
    RETURN reached;
END $$;
-- +goose StatementEnd
