-- The usual design, done well: one round trip a bid, no index beyond the two keys, and
-- room in each page of auctions for updates in place.
CREATE TABLE auctions (
    id             uuid PRIMARY KEY,
    seller_id      text        NOT NULL,
    starts_at      timestamptz NOT NULL,
    ends_at        timestamptz NOT NULL,
    starting_price bigint      NOT NULL,
    reserve_price  bigint      NOT NULL,
    proxy          boolean     NOT NULL,
    max_price      bigint      NOT NULL,
    max_jump_steps bigint      NOT NULL,
    soft_window    interval    NOT NULL,
    soft_extension interval    NOT NULL,
    max_extensions integer     NOT NULL,
    extensions     integer     NOT NULL DEFAULT 0,
    leader_id      text        NOT NULL DEFAULT '',
    ceiling        bigint      NOT NULL DEFAULT 0,
    price          bigint      NOT NULL DEFAULT 0,
    bid_count      bigint      NOT NULL DEFAULT 0
) WITH (fillfactor = 50);

CREATE TABLE blocks (bidder_id text PRIMARY KEY);

CREATE TABLE bids (
    auction_id      uuid        NOT NULL,
    bidder_id       text COLLATE "C" NOT NULL,
    idempotency_key text COLLATE "C" NOT NULL,
    amount          bigint      NOT NULL,
    max_amount      bigint      NOT NULL,
    code            text        NOT NULL, -- empty if accepted
    leads           boolean     NOT NULL,
    price           bigint      NOT NULL,
    min_next_bid    bigint      NOT NULL,
    sequence        bigint      NOT NULL,
    ends_at         timestamptz NOT NULL,
    received_at     timestamptz NOT NULL,
    PRIMARY KEY (auction_id, bidder_id, idempotency_key)
);

CREATE FUNCTION step(x bigint) RETURNS bigint LANGUAGE sql IMMUTABLE RETURN
    ('{50,100,200,500,1000,2500,5000,10000,25000}'::bigint[])
    [width_bucket(x, '{0,1000,5000,10000,25000,50000,100000,250000,500000}'::bigint[])];

CREATE FUNCTION place_bid(auction uuid, bidder text, key text, bid bigint, maximum bigint, received timestamptz)
RETURNS bids LANGUAGE plpgsql AS $$
DECLARE
    a       auctions;
    result  bids;
    top     bigint  := greatest(bid, maximum);
    blocked boolean := EXISTS (SELECT FROM blocks WHERE bidder_id = bidder); -- outside the lock
    lowest  bigint;
    leader  text;
    was     bigint;
    refusal text;
BEGIN
    SELECT * INTO STRICT a FROM auctions WHERE id = auction FOR UPDATE;

    lowest := CASE WHEN a.price = 0 THEN a.starting_price ELSE a.price + step(a.price) END;
    refusal := CASE
        WHEN received >= a.ends_at THEN 'AUCTION_CLOSED'
        WHEN received < a.starts_at THEN 'AUCTION_NOT_LIVE'
        WHEN bidder = a.seller_id THEN 'SELLER_CANNOT_BID'
        WHEN blocked THEN 'BIDDER_BLOCKED'
        WHEN maximum > 0 AND NOT a.proxy THEN 'PROXY_NOT_ALLOWED'
        WHEN bidder = a.leader_id AND maximum = 0 THEN 'ALREADY_LEADING'
        WHEN bidder = a.leader_id AND maximum <= a.ceiling THEN 'MAXIMUM_NOT_RAISED'
        WHEN bidder <> a.leader_id AND coalesce(nullif(bid, 0), maximum) < lowest THEN 'BID_TOO_LOW'
        WHEN top > a.max_price OR bidder <> a.leader_id AND a.max_jump_steps > 0
            AND bid > lowest + a.max_jump_steps * step(greatest(a.price, a.starting_price)) THEN 'BID_TOO_HIGH'
        ELSE '' END;

    IF refusal = '' THEN
        leader := a.leader_id;
        was := a.price;
        a.price := CASE
            WHEN leader = '' THEN greatest(a.starting_price, bid)
            WHEN leader = bidder THEN was
            WHEN top > a.ceiling THEN greatest(was, bid, least(top, a.ceiling + step(a.ceiling)))
            ELSE greatest(was, least(a.ceiling, top + step(top))) END;
        IF top > a.ceiling THEN
            a.leader_id := bidder;
            a.ceiling := top;
        END IF;
        IF a.price < a.reserve_price AND a.ceiling >= a.reserve_price THEN
            a.price := a.reserve_price;
        END IF;
        IF a.ends_at - received <= a.soft_window AND (a.price <> was OR a.leader_id <> leader)
            AND a.extensions < a.max_extensions AND received + a.soft_extension > a.ends_at THEN
            a.ends_at := received + a.soft_extension;
            a.extensions := a.extensions + 1;
        END IF;
        a.bid_count := a.bid_count + 1;
        lowest := a.price + step(a.price);
    END IF;

    INSERT INTO bids
    VALUES (auction, bidder, key, bid, maximum, refusal, a.leader_id = bidder, a.price, lowest, a.bid_count, a.ends_at, received)
    ON CONFLICT DO NOTHING RETURNING * INTO result;
    IF NOT FOUND THEN -- only a retry pays for a look at its key
        SELECT * INTO result FROM bids WHERE auction_id = auction AND bidder_id = bidder AND idempotency_key = key;
        IF result.amount <> bid OR result.max_amount <> maximum THEN
            result.code := 'IDEMPOTENCY_MISMATCH';
        END IF;
    ELSIF refusal = '' THEN
        UPDATE auctions SET leader_id = a.leader_id, ceiling = a.ceiling, price = a.price, bid_count = a.bid_count,
            ends_at = a.ends_at, extensions = a.extensions WHERE id = auction;
    END IF;
    RETURN result;
END $$;
