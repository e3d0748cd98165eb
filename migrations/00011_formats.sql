-- +goose Up

-- The view leaves out the lots of an import that is still arriving. Terms that name no format are timed.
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
    coalesce(t.terms ->> 'format', 'timed') AS format
FROM auctions a JOIN auction_leads l USING (id) JOIN (SELECT id, terms::json FROM auction_terms) t USING (id)
WHERE a.published AND (a.sale_id, a.state ->> 'created_at') NOT IN (TABLE staged_imports);
