-- +goose Up

-- A lot's first event now records its sale's rates. Format 1 kept the premium in the sale's stream alone, and its
-- events are hashed, so the log supplies it from here when it reads such a lot. No row is added later.
CREATE TABLE format1_premiums (
    lot     uuid  PRIMARY KEY,
    premium bytea NOT NULL -- the tiers, as JSON
);

-- The events are searched as text, so that a damaged one cannot stop the migration. A quotation mark inside a title is
-- escaped, and so cannot match.
WITH sale_events AS MATERIALIZED (
    SELECT stream, sequence, type, encode(data, 'escape') AS json FROM events WHERE type IN (24, 25, 26)
), premiums AS (
    SELECT DISTINCT ON (stream) stream, substring(json FROM '"premium":(\[[^]]*\])') AS tiers
    FROM sale_events WHERE type <> 26 ORDER BY stream, sequence DESC
)
INSERT INTO format1_premiums
SELECT lot[1]::uuid, convert_to(tiers, 'UTF8')
FROM premiums JOIN sale_events added USING (stream),
    regexp_matches(substring(added.json FROM '"added":\[([^]]*)\]'), '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}', 'g') lot
WHERE added.type = 26 AND tiers IS NOT NULL
ON CONFLICT DO NOTHING;
