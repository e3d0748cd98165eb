-- +goose Up

-- What a notice says of money owed, as JSON. It is empty in most, and in all that format 1 stored: an inbox works
-- those out from their events when it is read.
ALTER TABLE notices ADD COLUMN bill bytea NOT NULL DEFAULT '';
