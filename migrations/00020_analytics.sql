-- +goose Up

-- While this has a row, the derived tables are not to be read, and a node rebuilds them before it serves. The rebuild
-- replaces this table too, with an empty one. A migration that changes what is derived need only add a row.
CREATE TABLE pending_rebuild (since timestamptz NOT NULL DEFAULT now());
INSERT INTO pending_rebuild SELECT WHERE EXISTS (TABLE outbox);

-- The rebuild then needs no room for a second copy. It also indexes every auction for search.
TRUNCATE auction_bidders, auctions, auction_leads, auction_terms, sales, staged_imports, set_aside_streams,
    result_totals, bid_totals, bid_minutes;
DROP TABLE search_backlog, staged_results;

ALTER TABLE auctions
    ADD currency   text   NOT NULL COLLATE "C",
    ADD premium    bigint NOT NULL,
    ADD tax        bigint NOT NULL,
    ADD commission bigint NOT NULL;

-- Results gain two grains, in which day is the start of a quarter of an hour, so that any zone's days can be made of
-- them: 5 for everything, and 6, which alone tells consignors and buyers apart.
ALTER TABLE result_totals
    ADD consignor_id text    NOT NULL COLLATE "C",
    ADD buyer_id     text    NOT NULL COLLATE "C",
    ADD cancelled    bigint  NOT NULL,
    ADD premium      numeric NOT NULL,
    ADD tax          numeric NOT NULL,
    ADD total        numeric NOT NULL,
    ADD commission   numeric NOT NULL,
    DROP CONSTRAINT result_totals_pkey,
    ADD PRIMARY KEY (grain, seller_id, sale_id, category, day, currency, consignor_id, buyer_id);
CREATE INDEX ON result_totals (day) WHERE grain = 6;

CREATE TABLE staged_results (
    LIKE staged_imports,
    LIKE result_totals,
    PRIMARY KEY (import_sale, import_time, grain, seller_id, sale_id, category, day, currency, consignor_id, buyer_id)
);

ALTER TABLE bid_totals
    ADD currency text NOT NULL COLLATE "C", -- which the series stands for too
    DROP CONSTRAINT bid_totals_pkey,
    ADD PRIMARY KEY (grain, span, seller_id, sale_id, category, start, code, currency, series);

CREATE OR REPLACE VIEW fine_bid_totals AS
SELECT seller_id, sale_id, category, span, start, code, bids, currency FROM bid_totals WHERE grain = 2
UNION ALL
SELECT seller_id, sale_id, category, 'minute'::text COLLATE "C", start, code, bids, currency
FROM (
    SELECT DISTINCT seller_id, sale_id, category, currency, code, series
    FROM bid_totals WHERE grain = 2 AND span = 'day'
) named JOIN bid_minutes USING (series)
UNION ALL
SELECT seller_id, sale_id, category, span COLLATE "C", date_bin(length, to_timestamp(held_minute / 1000000), 'epoch'),
    'ACCEPTED'::text COLLATE "C", held_bids::bigint, currency
FROM auctions JOIN auction_leads USING (id),
    (VALUES ('minute', interval '1 minute'), ('day', '24 hours')) spans (span, length)
WHERE status IN ('scheduled', 'live', 'paused') AND held_bids > 0;

-- A report must fail, rather than take empty tables for a time without sales. The view passes in what it finds, since a
-- function would read the table with its caller's rights.
-- +goose StatementBegin
CREATE FUNCTION refuse_while(rebuilding boolean) RETURNS boolean LANGUAGE plpgsql STABLE PARALLEL SAFE AS $$
BEGIN
    IF rebuilding THEN
        RAISE object_not_in_prerequisite_state
            USING MESSAGE = 'Outcry is being upgraded, and its figures are ready once a node has started';
    END IF;
    RETURN true;
END $$;
-- +goose StatementEnd
GRANT EXECUTE ON FUNCTION refuse_while TO PUBLIC;

CREATE OR REPLACE VIEW analytics.auctions WITH (security_barrier) AS
SELECT a.id, nullif(a.external_id, '') AS external_id,
    nullif(a.sale_id, '00000000-0000-0000-0000-000000000000') AS sale_id,
    t.terms #>> '{lot,number}' AS lot_number, t.terms ->> 'title' AS title, a.seller_id,
    nullif(a.category, '') AS category, t.terms ->> 'currency' AS currency, a.status, a.result, a.ends_at,
    CASE WHEN a.result <> 'open' THEN a.ended_at END AS ended_at,
    (t.terms ->> 'starting_price')::bigint AS starting_price,
    (t.terms #>> '{lot,low_estimate}')::bigint AS low_estimate,
    (t.terms #>> '{lot,high_estimate}')::bigint AS high_estimate,
    nullif(l.price, 0) AS price, nullif(a.hammer, 0) AS hammer, l.bid_count AS bids,
    l.bidders - coalesce(jsonb_array_length(a.state -> 'void_bidders'), 0) AS bidders,
    coalesce((a.state -> 'extensions')::integer, 0) AS extensions,
    coalesce(t.terms ->> 'format', 'timed') AS format,
    coalesce(t.terms #>> '{lot,consignor_id}', a.seller_id) AS consignor_id,
    coalesce((t.terms ->> 'quantity')::bigint, 1) AS quantity,
    CASE WHEN a.result = 'sold' THEN a.premium END AS premium,
    CASE WHEN a.result = 'sold' THEN a.tax END AS tax,
    CASE WHEN a.result = 'sold' THEN a.hammer + a.premium + a.tax END AS total,
    CASE WHEN a.result = 'sold' THEN a.commission END AS commission
FROM auctions a JOIN auction_leads l USING (id) JOIN (SELECT id, terms::json FROM auction_terms) t USING (id)
WHERE a.published AND (a.sale_id, a.state ->> 'created_at') NOT IN (TABLE staged_imports)
    AND refuse_while(EXISTS (TABLE pending_rebuild));

CREATE OR REPLACE VIEW analytics.results AS
SELECT (day AT TIME ZONE 'UTC')::date AS day, seller_id,
    nullif(sale_id, '00000000-0000-0000-0000-000000000000') AS sale_id, nullif(category, '') AS category, currency,
    lots, open, sold, no_bids, under_reserve, unpaid, withdrawn, awaiting_payment,
    bids, bidders, last_minute_bids, extended, below_estimate, within_estimate, above_estimate,
    winners_asked, winners_paid, second_chances, second_chances_paid,
    hammer, extension_gain, estimated_hammer, low_estimate, high_estimate,
    cancelled, premium, tax, total, commission
FROM result_totals WHERE grain = 2 AND refuse_while(EXISTS (TABLE pending_rebuild));

CREATE OR REPLACE VIEW analytics.bids AS
SELECT start AS minute, seller_id, nullif(sale_id, '00000000-0000-0000-0000-000000000000') AS sale_id,
    nullif(category, '') AS category, code, sum(bids)::bigint AS bids
FROM fine_bid_totals WHERE span = 'minute' AND refuse_while(EXISTS (TABLE pending_rebuild))
GROUP BY start, seller_id, sale_id, category, code;
