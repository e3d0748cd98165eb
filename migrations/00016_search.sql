-- +goose Up

-- Lots that close together are listed by their numbers.
DROP INDEX auctions_status_ends_at_id_idx, auctions_status_seller_id_ends_at_id_idx,
    auctions_status_category_ends_at_id_idx;
CREATE INDEX ON auctions (status, ends_at, lot_order, id);
CREATE INDEX ON auctions (status, seller_id, ends_at, lot_order, id);
CREATE INDEX ON auctions (status, category, ends_at, lot_order, id) WHERE category <> '';

ALTER TABLE sales ADD search tsvector NOT NULL DEFAULT '';
CREATE INDEX ON sales USING gin (search);

-- Auctions and sales that were indexed for search by earlier rules. Words are split in Go, so the nodes work this off.
CREATE TABLE search_backlog (id uuid PRIMARY KEY);
INSERT INTO search_backlog SELECT id FROM auction_terms UNION ALL SELECT id FROM sales;
