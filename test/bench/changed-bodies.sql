-- The DuckDB baseline: count the responses in the storage export at $EXPORT whose JSON, etags aside, is not that of
-- the resource's previous one. It only hashes: it names no path, and takes every API version's view for a change.
WITH responses AS (
    SELECT resourceId AS resource, time,
           hash(regexp_replace(CAST(json(properties.responseBody) AS VARCHAR), '"etag":"W/\\"[0-9a-f-]*\\""', '', 'g')) AS digest
    FROM read_ndjson(getenv('EXPORT'),
                     columns = {resourceId: 'VARCHAR', time: 'VARCHAR', properties: 'STRUCT(responseBody VARCHAR)'})
    WHERE properties.responseBody IS NOT NULL
), compared AS (
    SELECT digest != lag(digest) OVER (PARTITION BY resource ORDER BY time) AS differs FROM responses
)
SELECT count(*) AS responses, count_if(differs) AS differing FROM compared;
