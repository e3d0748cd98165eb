-- +goose Up

-- What the command of a request with an Idempotency-Key did. It is stored in that command's own commit, so a retry
-- finds it even if the reply was lost. A row goes when its key leaves idempotent_replies.
CREATE TABLE effects (
    request  uuid PRIMARY KEY, -- the resource_id in idempotent_replies
    before   integer,          -- the sequence that its events follow; null until it has taken effect
    sequence integer,
    changed  bytea,            -- the ids of the lots that it gave events, end to end
    reply    bytea             -- for a route that works out its reply before it sends the command
);

-- +goose StatementBegin
CREATE FUNCTION forget_effect() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM effects WHERE request = OLD.resource_id;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER forget_effect AFTER DELETE ON idempotent_replies FOR EACH ROW EXECUTE FUNCTION forget_effect();

-- Format 1 stored no effects, so it is unknown what its unanswered requests did.
ALTER TABLE idempotent_replies ADD format_1 boolean NOT NULL DEFAULT true;
ALTER TABLE idempotent_replies ALTER format_1 SET DEFAULT false;

ALTER TABLE outages ADD request uuid UNIQUE; -- that declared it
