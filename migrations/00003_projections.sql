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

-- Everything below is derived from the events. A rebuild copies these definitions.

-- What every bid changes. No index covers what changes, and pages have room to spare, so
-- an update stays on its page and touches no index.
CREATE TABLE auction_leads (
    id           uuid    PRIMARY KEY,
    sequence     bigint  NOT NULL,
    price        bigint  NOT NULL,
    ceiling      bigint  NOT NULL, -- secret
    bid_count    bigint  NOT NULL,
    held_minute  bigint  NOT NULL, -- microseconds
    held_bids    integer NOT NULL, -- accepted in that minute, and not yet at the fine grain of bid_totals
    bidders      integer NOT NULL,
    leader_alias integer NOT NULL,
    leader_id    text    NOT NULL
) WITH (fillfactor = 60);

-- What the other events change, with all that lists choose and sort by. In text, '' is none.
CREATE TABLE auctions (
    id          uuid        PRIMARY KEY,
    sale_id     uuid        NOT NULL, -- nil for none
    ends_at     timestamptz NOT NULL, -- 1970 until it is published
    published   boolean     NOT NULL,
    status      text        NOT NULL COLLATE "C",
    seller_id   text        NOT NULL COLLATE "C",
    external_id text        NOT NULL COLLATE "C",
    category    text        NOT NULL COLLATE "C",
    lot_order   text        NOT NULL COLLATE "C",
    won_by      text        NOT NULL,
    offered_to  text        NOT NULL,
    struck_id   text        NOT NULL COLLATE "C",
    result      text        NOT NULL,
    hammer      bigint      NOT NULL,
    ended_at    timestamptz NOT NULL, -- ends_at while it is open
    state       jsonb       NOT NULL
) WITH (fillfactor = 90);
-- A list merges one range of these for each status that it covers.
CREATE INDEX ON auctions (status, id);
CREATE INDEX ON auctions (status, ends_at, id);
CREATE INDEX ON auctions (status, seller_id, id);
CREATE INDEX ON auctions (status, seller_id, ends_at, id);
CREATE INDEX ON auctions (status, category, id) WHERE category <> '';
CREATE INDEX ON auctions (status, category, ends_at, id) WHERE category <> '';
CREATE INDEX ON auctions (sale_id, ends_at, lot_order, id) WHERE sale_id <> '00000000-0000-0000-0000-000000000000';
CREATE INDEX ON auctions (external_id) WHERE external_id <> '';
CREATE INDEX ON auctions (struck_id) WHERE struck_id <> '';

-- What only an amendment changes.
CREATE TABLE auction_terms (
    id     uuid     PRIMARY KEY,
    terms  text     NOT NULL, -- JSON, with the secret reserve; jsonb would rewrite the host's metadata
    search tsvector NOT NULL
);
CREATE INDEX ON auction_terms USING gin (search) WITH (gin_pending_list_limit = 256); -- kB, which every search reads

-- One row from each bidder's first accepted bid on an auction, never changed.
CREATE TABLE auction_bidders (
    auction_id uuid    NOT NULL,
    alias      integer NOT NULL,
    bidder_id  text    NOT NULL COLLATE "C",
    PRIMARY KEY (bidder_id, auction_id, alias)
);

CREATE TABLE sales (
    id        uuid    PRIMARY KEY,
    published boolean NOT NULL,
    seller_id text    NOT NULL,
    state     jsonb   NOT NULL
);
CREATE INDEX ON sales (seller_id, id);

-- Streams whose rows stop before the event that could not be applied.
CREATE TABLE set_aside_streams (
    id       uuid   PRIMARY KEY,
    sequence bigint NOT NULL,
    reason   text   NOT NULL
);

-- The two rollups hold each figure at several grains, so that a question reads few rows:
-- 0 for everything, 1 by category, and 2, the fine grain, by seller, sale and category.
-- Results also have 3 by seller, and 4, which is the fine grain over all days.
CREATE TABLE result_totals (
    grain     integer     NOT NULL,
    seller_id text        NOT NULL COLLATE "C",
    sale_id   uuid        NOT NULL,
    category  text        NOT NULL COLLATE "C",
    day       timestamptz NOT NULL,
    currency  text        NOT NULL COLLATE "C",

    lots                  bigint NOT NULL,
    open                  bigint NOT NULL,
    sold                  bigint NOT NULL,
    no_bids               bigint NOT NULL,
    under_reserve         bigint NOT NULL,
    unpaid                bigint NOT NULL,
    withdrawn             bigint NOT NULL,
    awaiting_payment      bigint NOT NULL,
    bids                  bigint NOT NULL,
    bidders               bigint NOT NULL,
    last_minute_bids      bigint NOT NULL,
    extended              bigint NOT NULL,
    below_estimate        bigint NOT NULL,
    within_estimate       bigint NOT NULL,
    above_estimate        bigint NOT NULL,
    winners_asked         bigint NOT NULL,
    winners_paid          bigint NOT NULL,
    second_chances        bigint NOT NULL,
    second_chances_paid   bigint NOT NULL,
    hammer                numeric NOT NULL, -- a sum of prices can exceed a bigint
    extension_gain        numeric NOT NULL,
    estimated_hammer      numeric NOT NULL,
    low_estimate          numeric NOT NULL,
    high_estimate         numeric NOT NULL,
    PRIMARY KEY (grain, seller_id, sale_id, category, day, currency)
) WITH (fillfactor = 80);
CREATE INDEX ON result_totals (grain, sale_id, currency) WHERE sale_id <> '00000000-0000-0000-0000-000000000000';

CREATE TABLE bid_totals (
    grain     integer     NOT NULL,
    seller_id text        NOT NULL COLLATE "C",
    sale_id   uuid        NOT NULL,
    category  text        NOT NULL COLLATE "C",
    span      text        NOT NULL COLLATE "C", -- minute or day; the fine grain's minutes are in bid_minutes
    start     timestamptz NOT NULL,
    code      text        NOT NULL COLLATE "C", -- ACCEPTED, VOIDED or a refusal's
    series    uuid        NOT NULL,             -- a hash of the seller, sale, category and code
    bids      bigint      NOT NULL,
    PRIMARY KEY (grain, span, seller_id, sale_id, category, start, code, series)
) WITH (fillfactor = 80);
CREATE INDEX ON bid_totals (sale_id, span, start) WHERE sale_id <> '00000000-0000-0000-0000-000000000000';

-- Where bids are sparse this has a row for each, so its rows and its key are narrow.
CREATE TABLE bid_minutes (
    series uuid        NOT NULL,
    start  timestamptz NOT NULL,
    bids   bigint      NOT NULL,
    PRIMARY KEY (series, start)
) WITH (fillfactor = 90);

-- The fine grain's days and minutes, with the bids that open auctions still hold.
-- A literal needs its type here, or no condition on its column reaches the indexes.
CREATE VIEW fine_bid_totals AS
SELECT seller_id, sale_id, category, span, start, code, bids FROM bid_totals WHERE grain = 2
UNION ALL
SELECT seller_id, sale_id, category, 'minute'::text COLLATE "C", start, code, bids
FROM (SELECT DISTINCT seller_id, sale_id, category, code, series FROM bid_totals WHERE grain = 2 AND span = 'day') named
JOIN bid_minutes USING (series)
UNION ALL
SELECT seller_id, sale_id, category, span COLLATE "C",
    date_bin(length, to_timestamp(held_minute / 1000000), 'epoch'), 'ACCEPTED'::text COLLATE "C", held_bids::bigint
FROM auctions JOIN auction_leads USING (id), (VALUES ('minute', interval '1 minute'), ('day', '24 hours')) spans (span, length)
WHERE status IN ('scheduled', 'live', 'paused') AND held_bids > 0;

-- The views that reporting tools may rely on. None shows a maximum, a reserve or a bidder.
CREATE SCHEMA analytics;

CREATE VIEW analytics.auctions WITH (security_barrier) AS
SELECT a.id, nullif(a.external_id, '') AS external_id, nullif(a.sale_id, '00000000-0000-0000-0000-000000000000') AS sale_id,
    t.terms #>> '{lot,number}' AS lot_number, t.terms ->> 'title' AS title, a.seller_id, nullif(a.category, '') AS category,
    t.terms ->> 'currency' AS currency, a.status, a.result, a.ends_at, CASE WHEN a.result <> 'open' THEN a.ended_at END AS ended_at,
    (t.terms ->> 'starting_price')::bigint AS starting_price,
    (t.terms #>> '{lot,low_estimate}')::bigint AS low_estimate, (t.terms #>> '{lot,high_estimate}')::bigint AS high_estimate,
    nullif(l.price, 0) AS price, nullif(a.hammer, 0) AS hammer, l.bid_count AS bids,
    l.bidders - coalesce(jsonb_array_length(a.state -> 'void_bidders'), 0) AS bidders,
    coalesce((a.state -> 'extensions')::integer, 0) AS extensions
FROM auctions a JOIN auction_leads l USING (id) JOIN (SELECT id, terms::json FROM auction_terms) t USING (id)
WHERE a.published;

CREATE VIEW analytics.results AS
SELECT (day AT TIME ZONE 'UTC')::date AS day, seller_id, nullif(sale_id, '00000000-0000-0000-0000-000000000000') AS sale_id,
    nullif(category, '') AS category, currency, lots, open, sold, no_bids, under_reserve, unpaid, withdrawn, awaiting_payment,
    bids, bidders, last_minute_bids, extended, below_estimate, within_estimate, above_estimate,
    winners_asked, winners_paid, second_chances, second_chances_paid,
    hammer, extension_gain, estimated_hammer, low_estimate, high_estimate
FROM result_totals WHERE grain = 2;

CREATE VIEW analytics.bids AS
SELECT start AS minute, seller_id, nullif(sale_id, '00000000-0000-0000-0000-000000000000') AS sale_id,
    nullif(category, '') AS category, code, sum(bids)::bigint AS bids
FROM fine_bid_totals WHERE span = 'minute' GROUP BY start, seller_id, sale_id, category, code;

CREATE VIEW analytics.freshness AS
SELECT position AS commit, coalesce((SELECT committed_at FROM outbox WHERE number = position + 1), now()) AS as_of
FROM outbox_cursors WHERE consumer = 'projections';
