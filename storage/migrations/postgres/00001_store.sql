-- +goose Up
-- Times are microseconds since the Unix epoch. An ID is a hash of what it names, so that it is the same in every
-- store and needs no look-up. An empty text or key stands for none. docs/storage.md explains the tables.

CREATE TABLE histories (
    id              BIGINT PRIMARY KEY,
    key             TEXT COLLATE "C" NOT NULL,
    subscription    TEXT COLLATE "C" NOT NULL,
    group_key       TEXT COLLATE "C" NOT NULL,
    resource        TEXT NOT NULL,
    pool            TEXT NOT NULL DEFAULT '',
    gone            BIGINT NOT NULL DEFAULT 0,
    dirty_from      BIGINT,
    revision        BIGINT NOT NULL DEFAULT 0,
    rules           BIGINT NOT NULL DEFAULT 0,
    checkpoint_time BIGINT NOT NULL DEFAULT 0,
    sealed_until    BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX histories_by_key ON histories (key);
CREATE INDEX histories_by_group ON histories (group_key);

CREATE TABLE texts (
    id   BIGINT PRIMARY KEY,
    text TEXT NOT NULL
);

-- Evidence.

CREATE TABLE bodies (
    key   BYTEA PRIMARY KEY,
    codec TEXT NOT NULL,
    size  BIGINT NOT NULL,
    fault TEXT NOT NULL,
    data  BYTEA NOT NULL
);

CREATE TABLE events (
    history_id   BIGINT NOT NULL,
    time         BIGINT NOT NULL,
    digest       BIGINT NOT NULL,
    source       BIGINT NOT NULL,
    resource_id  BIGINT NOT NULL,
    operation_id BIGINT NOT NULL,
    caller_id    BIGINT NOT NULL,
    status       TEXT NOT NULL,
    code         BIGINT NOT NULL,
    correlation  TEXT NOT NULL,
    api_version  TEXT NOT NULL,
    message      TEXT NOT NULL,
    request      BYTEA NOT NULL,
    response     BYTEA NOT NULL,
    PRIMARY KEY (history_id, time, digest)
);

CREATE TABLE records (
    history_id  BIGINT NOT NULL,
    time        BIGINT NOT NULL,
    digest      BIGINT NOT NULL,
    resource_id BIGINT NOT NULL,
    caller_id   BIGINT NOT NULL,
    type        TEXT NOT NULL,
    correlation TEXT NOT NULL,
    edits       TEXT NOT NULL,
    PRIMARY KEY (history_id, time, digest)
);

CREATE TABLE listings (
    id      BIGINT PRIMARY KEY,
    codec   TEXT NOT NULL,
    members BYTEA NOT NULL
);

CREATE TABLE snapshots (
    scope_id    BIGINT NOT NULL,
    time        BIGINT NOT NULL,
    listing_id  BIGINT NOT NULL,
    api_version TEXT NOT NULL,
    complete    BIGINT NOT NULL,
    PRIMARY KEY (scope_id, time, listing_id, api_version, complete)
);

CREATE TABLE scope_members (
    history_id BIGINT NOT NULL,
    scope_id   BIGINT NOT NULL,
    PRIMARY KEY (history_id, scope_id)
);

CREATE TABLE seals (
    history_id BIGINT NOT NULL,
    horizon    BIGINT NOT NULL,
    part       BIGINT NOT NULL,
    codec      TEXT NOT NULL,
    data       BYTEA NOT NULL,
    PRIMARY KEY (history_id, horizon, part)
);

CREATE TABLE coverage (
    feed       TEXT COLLATE "C" NOT NULL,
    scope      TEXT COLLATE "C" NOT NULL,
    group_name TEXT COLLATE "C" NOT NULL,
    from_time  BIGINT NOT NULL,
    to_time    BIGINT NOT NULL,
    PRIMARY KEY (scope, feed, group_name, from_time)
);

-- The findings that a scheduled run has posted.
CREATE TABLE notices (
    finding_id TEXT PRIMARY KEY
);

-- Judgements: a cache that the evidence rebuilds.

CREATE TABLE states (
    history_id BIGINT PRIMARY KEY,
    codec      TEXT NOT NULL,
    latest     BYTEA NOT NULL,
    checkpoint BYTEA NOT NULL
);

CREATE TABLE links (
    history_id BIGINT NOT NULL,
    subject    TEXT COLLATE "C" NOT NULL,
    target     TEXT COLLATE "C" NOT NULL,
    tie        BIGINT NOT NULL,
    PRIMARY KEY (history_id, subject, target, tie)
);
CREATE INDEX links_by_subject ON links (subject);

CREATE TABLE actors (
    id     BIGINT PRIMARY KEY,
    actor  TEXT COLLATE "C" NOT NULL,
    name   TEXT NOT NULL,
    kind   TEXT NOT NULL,
    app_id TEXT COLLATE "C" NOT NULL
);

CREATE TABLE entries (
    history_id    BIGINT NOT NULL,
    time          BIGINT NOT NULL,
    id            TEXT COLLATE "C" NOT NULL,
    end_time      BIGINT NOT NULL,
    resource_id   BIGINT NOT NULL,
    operation_id  BIGINT NOT NULL,
    actor_id      BIGINT NOT NULL,
    suppressed_id BIGINT NOT NULL,
    unknown_id    BIGINT NOT NULL,
    kind          TEXT NOT NULL,
    verdict       TEXT NOT NULL,
    reason        TEXT NOT NULL,
    cause         TEXT NOT NULL,
    api_version   TEXT NOT NULL,
    correlation   TEXT NOT NULL,
    error         TEXT NOT NULL,
    message       TEXT NOT NULL,
    candidates    TEXT NOT NULL,
    PRIMARY KEY (history_id, time, id)
);
CREATE INDEX entries_by_time ON entries (time);
CREATE INDEX entries_by_id ON entries (id);
CREATE INDEX entries_failed ON entries (history_id, time) WHERE verdict = 'failed';

-- Real semantic changes, and nothing else. Values are JSON.
CREATE TABLE changes (
    history_id   BIGINT NOT NULL,
    time         BIGINT NOT NULL,
    entry_id     TEXT COLLATE "C" NOT NULL,
    position     BIGINT NOT NULL,
    path         TEXT NOT NULL,
    before_value TEXT NOT NULL,
    after_value  TEXT NOT NULL,
    last_seen    BIGINT NOT NULL,
    shared       BIGINT NOT NULL,
    PRIMARY KEY (history_id, time, entry_id, position)
);
CREATE INDEX changes_removals ON changes (history_id, time) WHERE after_value = '';

-- What other histories and coverage add to a judgement. The numbers are those of audit.Tie.

CREATE VIEW history_ties AS
SELECT h.id AS history_id, l.target AS cluster_key, l.tie
FROM links l JOIN histories h ON h.key = l.subject WHERE l.tie NOT IN (5, 7)
UNION ALL
SELECT h.id, l.target, l.tie
FROM links l JOIN histories h ON h.group_key = l.subject WHERE l.tie = 1
UNION ALL
SELECT via.history_id, l.target, via.tie
FROM links via JOIN links l ON l.subject = via.target WHERE via.tie = 5 AND l.tie = 3;

CREATE VIEW history_clusters AS
SELECT history_id, substr(min(CAST(tie AS TEXT) || cluster_key), 2) AS cluster_key
FROM history_ties GROUP BY history_id;

CREATE VIEW known_actors AS
SELECT a.id, a.actor, a.app_id, a.name,
       CASE WHEN a.owner IS NULL THEN a.kind ELSE 'cluster' END AS kind, coalesce(a.owner, '') AS owner
FROM (SELECT actors.*,
             (SELECT min(l.target) FROM links l
              WHERE actors.kind = 'app' AND l.tie = 7 AND l.subject IN (lower(actors.actor), actors.app_id)) AS owner
      FROM actors) a;

CREATE VIEW judged_entries AS
SELECT e.*,
       CASE WHEN e.reason = 'no-body' AND e.kind = 'write' THEN coalesce(
           (SELECT min(CASE WHEN e.end_time <= c.to_time THEN 'no-change-recorded' ELSE 'pending' END)
            FROM histories h JOIN coverage c ON c.scope = h.subscription
            WHERE h.id = e.history_id AND c.feed IN ('changes', 'file-changes') AND c.from_time <= e.time
              AND (c.group_name = '' OR h.group_key = h.subscription || '/resourcegroups/' || c.group_name)
              AND e.end_time <= c.to_time + CASE WHEN c.feed = 'changes' THEN 1200000000 ELSE 0 END),
           e.reason) ELSE e.reason END AS current_reason
FROM entries e;

-- The documented views, which are a promise: columns may be added and are never removed.

CREATE VIEW aksdrift_entries AS
SELECT e.id, timestamptz 'epoch' + e.time * interval '1 microsecond' AS time, e.time AS time_us, e.kind, e.verdict, nullif(e.current_reason, '') AS reason,
       nullif(e.cause, '') AS cause, hc.cluster_key AS cluster_id, r.text AS resource, o.text AS operation,
       nullif(e.api_version, '') AS api_version, nullif(e.correlation, '') AS correlation_id,
       nullif(a.actor, '') AS actor_id, nullif(a.name, '') AS actor_name, a.kind AS actor_kind,
       nullif(e.error, '') AS error, nullif(e.candidates, '') AS candidates
FROM judged_entries e
JOIN texts r ON r.id = e.resource_id
JOIN texts o ON o.id = e.operation_id
JOIN known_actors a ON a.id = e.actor_id
LEFT JOIN history_clusters hc ON hc.history_id = e.history_id;

CREATE VIEW aksdrift_changes AS
SELECT e.id AS entry_id, e.time, e.time_us, e.cluster_id, e.resource, e.actor_id, e.actor_name, e.actor_kind, c.path,
       nullif(c.before_value, '') AS before_value, nullif(c.after_value, '') AS after_value, c.shared = 1 AS shared
FROM changes c JOIN aksdrift_entries e ON e.id = c.entry_id AND e.time_us = c.time;

CREATE VIEW aksdrift_daily_noise AS
SELECT CAST(time AT TIME ZONE 'UTC' AS DATE) AS day, cluster_id, resource, actor_id, actor_name, coalesce(cause, reason) AS cause, count(*) AS writes
FROM aksdrift_entries
WHERE kind = 'write' AND (verdict = 'no-op' OR reason = 'no-change-recorded')
GROUP BY 1, 2, 3, 4, 5, 6;
