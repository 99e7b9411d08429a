-- +goose Up
-- Times are microseconds since the Unix epoch. An ID is a hash of what it names, so that it is the same in every
-- store and needs no look-up. An empty text or key stands for none. docs/storage.md explains the tables.

CREATE TABLE histories (
    id              INTEGER PRIMARY KEY,
    key             TEXT NOT NULL,
    subscription    TEXT NOT NULL,
    group_key       TEXT NOT NULL,
    resource        TEXT NOT NULL,
    pool            TEXT NOT NULL DEFAULT '',
    gone            INTEGER NOT NULL DEFAULT 0,
    dirty_from      INTEGER,
    revision        INTEGER NOT NULL DEFAULT 0,
    rules           INTEGER NOT NULL DEFAULT 0,
    checkpoint_time INTEGER NOT NULL DEFAULT 0,
    sealed_until    INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX histories_by_key ON histories (key);
CREATE INDEX histories_by_group ON histories (group_key);

CREATE TABLE texts (
    id   INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);

-- Evidence.

CREATE TABLE bodies (
    key   BLOB PRIMARY KEY,
    codec TEXT NOT NULL,
    size  INTEGER NOT NULL,
    fault TEXT NOT NULL,
    data  BLOB NOT NULL
);

CREATE TABLE events (
    history_id   INTEGER NOT NULL,
    time         INTEGER NOT NULL,
    digest       INTEGER NOT NULL,
    source       INTEGER NOT NULL,
    resource_id  INTEGER NOT NULL,
    operation_id INTEGER NOT NULL,
    caller_id    INTEGER NOT NULL,
    status       TEXT NOT NULL,
    code         INTEGER NOT NULL,
    correlation  TEXT NOT NULL,
    api_version  TEXT NOT NULL,
    message      TEXT NOT NULL,
    request      BLOB NOT NULL,
    response     BLOB NOT NULL,
    PRIMARY KEY (history_id, time, digest)
) WITHOUT ROWID;

CREATE TABLE records (
    history_id  INTEGER NOT NULL,
    time        INTEGER NOT NULL,
    digest      INTEGER NOT NULL,
    resource_id INTEGER NOT NULL,
    caller_id   INTEGER NOT NULL,
    type        TEXT NOT NULL,
    correlation TEXT NOT NULL,
    edits       TEXT NOT NULL,
    PRIMARY KEY (history_id, time, digest)
);

CREATE TABLE listings (
    id      INTEGER PRIMARY KEY,
    codec   TEXT NOT NULL,
    members BLOB NOT NULL
);

CREATE TABLE snapshots (
    scope_id    INTEGER NOT NULL,
    time        INTEGER NOT NULL,
    listing_id  INTEGER NOT NULL,
    api_version TEXT NOT NULL,
    complete    INTEGER NOT NULL,
    PRIMARY KEY (scope_id, time, listing_id, api_version, complete)
) WITHOUT ROWID;

CREATE TABLE scope_members (
    history_id INTEGER NOT NULL,
    scope_id   INTEGER NOT NULL,
    PRIMARY KEY (history_id, scope_id)
) WITHOUT ROWID;

CREATE TABLE seals (
    history_id INTEGER NOT NULL,
    horizon    INTEGER NOT NULL,
    part       INTEGER NOT NULL,
    codec      TEXT NOT NULL,
    data       BLOB NOT NULL,
    PRIMARY KEY (history_id, horizon, part)
);

CREATE TABLE coverage (
    feed       TEXT NOT NULL,
    scope      TEXT NOT NULL,
    group_name TEXT NOT NULL,
    from_time  INTEGER NOT NULL,
    to_time    INTEGER NOT NULL,
    PRIMARY KEY (scope, feed, group_name, from_time)
) WITHOUT ROWID;

-- The findings that a scheduled run has posted.
CREATE TABLE notices (
    finding_id TEXT PRIMARY KEY
);

-- Judgements: a cache that the evidence rebuilds.

CREATE TABLE states (
    history_id INTEGER PRIMARY KEY,
    codec      TEXT NOT NULL,
    latest     BLOB NOT NULL,
    checkpoint BLOB NOT NULL
);

CREATE TABLE links (
    history_id INTEGER NOT NULL,
    subject    TEXT NOT NULL,
    target     TEXT NOT NULL,
    tie        INTEGER NOT NULL,
    PRIMARY KEY (history_id, subject, target, tie)
) WITHOUT ROWID;
CREATE INDEX links_by_subject ON links (subject);

CREATE TABLE actors (
    id     INTEGER PRIMARY KEY,
    actor  TEXT NOT NULL,
    name   TEXT NOT NULL,
    kind   TEXT NOT NULL,
    app_id TEXT NOT NULL
);

CREATE TABLE entries (
    history_id    INTEGER NOT NULL,
    time          INTEGER NOT NULL,
    id            TEXT NOT NULL,
    end_time      INTEGER NOT NULL,
    resource_id   INTEGER NOT NULL,
    operation_id  INTEGER NOT NULL,
    actor_id      INTEGER NOT NULL,
    suppressed_id INTEGER NOT NULL,
    unknown_id    INTEGER NOT NULL,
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
) WITHOUT ROWID;
CREATE INDEX entries_by_time ON entries (time);
CREATE INDEX entries_by_id ON entries (id);
CREATE INDEX entries_failed ON entries (history_id, time) WHERE verdict = 'failed';

-- Real semantic changes, and nothing else. Values are JSON.
CREATE TABLE changes (
    history_id   INTEGER NOT NULL,
    time         INTEGER NOT NULL,
    entry_id     TEXT NOT NULL,
    position     INTEGER NOT NULL,
    path         TEXT NOT NULL,
    before_value TEXT NOT NULL,
    after_value  TEXT NOT NULL,
    last_seen    INTEGER NOT NULL,
    shared       INTEGER NOT NULL,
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
SELECT e.id, strftime('%Y-%m-%dT%H:%M:%fZ', e.time / 1000000.0, 'unixepoch') AS time, e.time AS time_us, e.kind, e.verdict, nullif(e.current_reason, '') AS reason,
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
SELECT date(time_us / 1000000, 'unixepoch') AS day, cluster_id, resource, actor_id, actor_name, coalesce(cause, reason) AS cause, count(*) AS writes
FROM aksdrift_entries
WHERE kind = 'write' AND (verdict = 'no-op' OR reason = 'no-change-recorded')
GROUP BY 1, 2, 3, 4, 5, 6;
