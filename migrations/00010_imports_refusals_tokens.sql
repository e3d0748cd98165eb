-- +goose Up

-- A token shows its bidder's secrets on every auction, so its minting is logged under the bidder.
ALTER TABLE secret_reads ALTER auction_id DROP NOT NULL, ADD bidder_id text COLLATE "C";
CREATE INDEX secret_reads_bidder ON secret_reads (bidder_id, id) WHERE bidder_id IS NOT NULL;

-- Everything below is derived from the events. A rebuild copies these definitions.

-- Imports whose lots have begun to arrive, and whose LotsChanged has not. Their lots have rows that no read shows.
CREATE TABLE staged_imports (
    import_sale uuid NOT NULL,
    import_time text NOT NULL COLLATE "C", -- as each lot's state has it in created_at
    PRIMARY KEY (import_sale, import_time)
);

-- What those lots will add to result_totals.
CREATE TABLE staged_results (
    LIKE staged_imports,
    LIKE result_totals,
    PRIMARY KEY (import_sale, import_time, grain, seller_id, sale_id, category, day, currency)
);

-- A sale's first close, and its withdrawn drafts, without reading its other lots.
CREATE INDEX auctions_closing_lots ON auctions (sale_id, ends_at)
WHERE sale_id <> '00000000-0000-0000-0000-000000000000' AND published AND status <> 'withdrawn' AND ended_at >= ends_at;
CREATE INDEX auctions_withdrawn_drafts ON auctions (sale_id) WHERE status = 'withdrawn' AND NOT published;

-- auction_bidders now also has a row, with the alias 0, for each bidder with a refused bid. This adds those of the
-- refusals (type 3) that have been projected. A packed bid starts with a byte of flags and the bidder's id, whose
-- length is doubled and takes one byte or, from 64 on, two. The pattern keeps a damaged event out.
INSERT INTO auction_bidders (auction_id, alias, bidder_id)
SELECT stream, 0, bidder_id FROM (
    SELECT stream, min(sequence) AS sequence, encode(CASE
        WHEN get_byte(data, 1) < 128 THEN substr(data, 3, get_byte(data, 1) / 2)
        ELSE substr(data, 4, (get_byte(data, 1) - 128) / 2 + 64 * get_byte(data, 2)) END, 'escape') AS bidder_id
    FROM events WHERE type = 3 AND length(data) > 2 GROUP BY 1, 3
) first_refusal JOIN auction_leads projected ON projected.id = stream AND projected.sequence >= first_refusal.sequence
WHERE bidder_id ~ '^[A-Za-z0-9._:|-]{1,128}$';
