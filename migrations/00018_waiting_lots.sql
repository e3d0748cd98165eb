-- +goose Up

-- The lots whose winner did not pay, and for which an operator has yet to decide what follows.
ALTER TABLE auctions ADD awaits_operator boolean NOT NULL DEFAULT false;
UPDATE auctions SET awaits_operator = true WHERE status = 'closed' AND result = 'unpaid' AND offered_to = '';
CREATE INDEX ON auctions (awaits_operator, id) WHERE awaits_operator;
CREATE INDEX ON auctions (awaits_operator, ends_at, lot_order, id) WHERE awaits_operator;

-- A sale's state follows from the statuses that its lots have.
CREATE INDEX ON auctions (sale_id, status) WHERE sale_id <> '00000000-0000-0000-0000-000000000000';
