-- +goose Up
-- Format 2 stores the analysis of each cluster: routine marks, causes and findings. docs/storage.md explains the tables.

-- Evidence.

ALTER TABLE bodies ADD COLUMN stored_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN caller_address TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN detail TEXT NOT NULL DEFAULT '';

-- These take the place of the table records, which the first writer empties into them.
CREATE TABLE record_blocks (
    history_id INTEGER NOT NULL,
    start_time INTEGER NOT NULL,
    codec      TEXT NOT NULL,
    data       BLOB NOT NULL,
    PRIMARY KEY (history_id, start_time)
);

-- What bodies and listings of one kind are compressed against.
CREATE TABLE dictionaries (
    id    INTEGER PRIMARY KEY,
    kind  TEXT NOT NULL UNIQUE,
    codec TEXT NOT NULL,
    data  BLOB NOT NULL
);

CREATE TABLE signals (
    history_id INTEGER NOT NULL,
    time       INTEGER NOT NULL,
    digest     INTEGER NOT NULL,
    kind       TEXT NOT NULL,
    subject    TEXT NOT NULL, -- the Kubernetes Service whose state it holds, or ''
    data       TEXT NOT NULL,
    PRIMARY KEY (history_id, time, digest)
);
CREATE INDEX signals_by_subject ON signals (history_id, subject, time) WHERE subject <> '';

-- Users' data: exported, never pruned and never rebuilt.

CREATE TABLE acknowledgements (
    id           TEXT PRIMARY KEY,
    series       TEXT NOT NULL,
    from_time    INTEGER NOT NULL,
    through_time INTEGER NOT NULL,
    resource     TEXT NOT NULL,
    reviewer     TEXT NOT NULL,
    time         INTEGER NOT NULL,
    reason       TEXT NOT NULL
);

-- A notice is being posted while claimed_until is set.
ALTER TABLE notices ADD COLUMN time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notices ADD COLUMN claimed_until INTEGER NOT NULL DEFAULT 0;
ALTER TABLE notices ADD COLUMN data TEXT NOT NULL DEFAULT '';

-- The IDs that entries had before more evidence came.
CREATE TABLE former_ids (
    id       TEXT PRIMARY KEY,
    entry_id TEXT NOT NULL
);
CREATE INDEX former_ids_by_entry ON former_ids (entry_id);

-- The bodies that a history's rows name and that were not there when it was judged.
CREATE TABLE missing_bodies (
    key        BLOB NOT NULL,
    history_id INTEGER NOT NULL,
    PRIMARY KEY (history_id, key)
) WITHOUT ROWID;

-- Facts about the store itself, by name.
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value INTEGER NOT NULL
);

-- The analysis: like judgements, a cache that the evidence rebuilds.

-- The recent checkpoint follows the daily one in states.checkpoint. last_read is the digest of a read that needs no judging
-- when it comes again after last_read_time, or 0.
ALTER TABLE histories ADD COLUMN recent_checkpoint_time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE histories ADD COLUMN last_read INTEGER NOT NULL DEFAULT 0;
ALTER TABLE histories ADD COLUMN last_read_time INTEGER NOT NULL DEFAULT 0;

-- analyse_from is set while entries have changed and their clusters are not yet marked for analysis.
ALTER TABLE histories ADD COLUMN analyse_from INTEGER;
ALTER TABLE histories ADD COLUMN analysed_with TEXT NOT NULL DEFAULT '';
ALTER TABLE histories ADD COLUMN cluster_key TEXT NOT NULL DEFAULT '';

ALTER TABLE entries ADD COLUMN caller_address TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN detail TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN last_state BLOB NOT NULL DEFAULT x'';
ALTER TABLE entries ADD COLUMN digest INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN covered_reason TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN routine TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN caused_by TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN inferred INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN notable INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN keep INTEGER NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN loop_part INTEGER NOT NULL DEFAULT 0;
DROP INDEX entries_failed;
CREATE INDEX entries_notable ON entries (history_id, time) WHERE notable = 1;
CREATE INDEX entries_kept ON entries (history_id, time) WHERE keep = 1;

-- All changes of a routine entry are routine, and have no mark of their own.
-- The table is made anew, since its key is most of a row and would otherwise be stored twice.
CREATE TEMPORARY TABLE former_changes AS SELECT * FROM changes;
DROP TABLE changes;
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
    routine      INTEGER NOT NULL DEFAULT 0,
    service      TEXT NOT NULL DEFAULT '',
    template_id  INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (history_id, time, entry_id, position)
) WITHOUT ROWID;
INSERT INTO changes (history_id, time, entry_id, position, path, before_value, after_value, last_seen, shared)
SELECT * FROM former_changes;
DROP TABLE former_changes;

-- A change with a template has only a node's name in its path, which character 31 stands for in the template.
CREATE TABLE change_templates (
    id           INTEGER PRIMARY KEY,
    path         TEXT NOT NULL,
    before_value TEXT NOT NULL,
    after_value  TEXT NOT NULL
);

CREATE VIEW change_values AS
SELECT c.history_id, c.time, c.entry_id, c.position, c.last_seen, c.shared, c.routine, c.service,
       coalesce(replace(t.path, char(31), c.path), c.path) AS path,
       coalesce(replace(t.before_value, char(31), c.path), c.before_value) AS before_value,
       coalesce(replace(t.after_value, char(31), c.path), c.after_value) AS after_value
FROM changes c LEFT JOIN change_templates t ON t.id = c.template_id;

-- One for each cluster, and for each resource group that holds resources of none.
CREATE TABLE analyses (
    id             INTEGER PRIMARY KEY,
    key            TEXT NOT NULL,
    identities     TEXT NOT NULL,
    of_cluster     INTEGER NOT NULL DEFAULT 1,
    dirty_from     INTEGER,
    revision       INTEGER NOT NULL DEFAULT 0,
    undecided_from INTEGER -- the next analysis begins no later than this
);

CREATE TABLE causes (
    history_id INTEGER NOT NULL,
    time       INTEGER NOT NULL,
    entry_id   TEXT NOT NULL,
    position   INTEGER NOT NULL,
    data       TEXT NOT NULL,
    cause_time INTEGER NOT NULL,
    PRIMARY KEY (history_id, time, entry_id, position)
);
CREATE INDEX causes_by_time ON causes (cause_time);

CREATE TABLE findings (
    analysis_id INTEGER NOT NULL,
    digest      INTEGER NOT NULL,
    id          TEXT NOT NULL,
    first_seen  INTEGER NOT NULL,
    last_seen   INTEGER NOT NULL,
    resolved_at INTEGER NOT NULL,
    -- A finding about a state that is still open is reported whatever the period.
    standing    INTEGER NOT NULL,
    data        TEXT NOT NULL,
    PRIMARY KEY (analysis_id, digest)
);
CREATE INDEX findings_by_id ON findings (id);

CREATE TABLE hits (
    analysis_id INTEGER NOT NULL,
    digest      INTEGER NOT NULL,
    finding_id  TEXT NOT NULL,
    -- The times of its first and last citation, and when else it is read: the numbers are those of hitUse in storage.
    first_time  INTEGER NOT NULL,
    last_time   INTEGER NOT NULL,
    used        INTEGER NOT NULL,
    -- Whether analyses read it, or a summary in its place: the numbers are those of hitRole in storage.
    role        INTEGER NOT NULL,
    data        BLOB NOT NULL,
    PRIMARY KEY (analysis_id, role, digest)
);
CREATE INDEX hits_by_finding ON hits (finding_id, analysis_id, last_time, first_time, used);

-- How many entries of one class a history has in each hour of a UTC day, so that a report need not read them.
CREATE TABLE tallies (
    history_id INTEGER NOT NULL,
    day        INTEGER NOT NULL,
    class_id   INTEGER NOT NULL,
    hours      BLOB NOT NULL,
    PRIMARY KEY (history_id, day, class_id)
) WITHOUT ROWID;

-- Until a store of format 1 has been analysed, its views keep the answers that they gave.
UPDATE histories SET cluster_key = c.cluster_key FROM history_clusters c WHERE c.history_id = histories.id;
UPDATE entries SET covered_reason = j.current_reason
FROM (SELECT history_id, time, id, current_reason FROM judged_entries WHERE current_reason <> reason) j
WHERE j.history_id = entries.history_id AND j.time = entries.time AND j.id = entries.id;
INSERT INTO settings (name, value) SELECT 'migrated', 1 WHERE EXISTS (SELECT 1 FROM histories);
-- Format 1 let some secrets through. storage/masking.go masks them before the store is used.
INSERT INTO settings (name, value) SELECT 'unmasked', 1 WHERE EXISTS (SELECT 1 FROM histories) OR EXISTS (SELECT 1 FROM bodies);

-- The documented views, which are a promise: columns may be added and are never removed.

DROP VIEW aksdrift_changes;
DROP VIEW aksdrift_entries;

CREATE VIEW aksdrift_entries AS
SELECT e.id, strftime('%Y-%m-%dT%H:%M:%fZ', e.time / 1000000.0, 'unixepoch') AS time, e.time AS time_us, e.kind, e.verdict,
       coalesce(nullif(e.covered_reason, ''), nullif(e.reason, '')) AS reason, nullif(e.cause, '') AS cause,
       nullif(h.cluster_key, '') AS cluster_id, r.text AS resource, o.text AS operation,
       nullif(e.api_version, '') AS api_version, nullif(e.correlation, '') AS correlation_id,
       nullif(a.actor, '') AS actor_id, nullif(a.name, '') AS actor_name, a.kind AS actor_kind,
       nullif(e.error, '') AS error, nullif(e.candidates, '') AS candidates,
       e.routine <> '' AS routine, nullif(e.caller_address, '') AS caller_address, nullif(e.caused_by, '') AS caused_by
FROM entries e
JOIN histories h ON h.id = e.history_id
JOIN texts r ON r.id = e.resource_id
JOIN texts o ON o.id = e.operation_id
JOIN known_actors a ON a.id = e.actor_id;

CREATE VIEW aksdrift_changes AS
SELECT e.id AS entry_id, strftime('%Y-%m-%dT%H:%M:%fZ', e.time / 1000000.0, 'unixepoch') AS time, e.time AS time_us,
       nullif(h.cluster_key, '') AS cluster_id, r.text AS resource,
       nullif(a.actor, '') AS actor_id, nullif(a.name, '') AS actor_name, a.kind AS actor_kind, c.path,
       nullif(c.before_value, '') AS before_value, nullif(c.after_value, '') AS after_value, c.shared = 1 AS shared,
       (e.routine <> '' OR c.routine = 1) AS routine, nullif(c.service, '') AS service
FROM entries e
JOIN change_values c ON c.history_id = e.history_id AND c.time = e.time AND c.entry_id = e.id
JOIN histories h ON h.id = e.history_id
JOIN texts r ON r.id = e.resource_id
JOIN known_actors a ON a.id = e.actor_id;

CREATE VIEW aksdrift_findings AS
SELECT f.id, f.j ->> 'rule' AS rule, f.j ->> 'severity' AS severity, f.j ->> 'status' AS status,
       nullif(f.j ->> 'cluster', '') AS cluster_id, f.j ->> 'resource' AS resource, f.j ->> 'path' AS path,
       strftime('%Y-%m-%dT%H:%M:%fZ', f.first_seen / 1000000.0, 'unixepoch') AS first_seen, f.first_seen AS first_seen_us,
       strftime('%Y-%m-%dT%H:%M:%fZ', f.last_seen / 1000000.0, 'unixepoch') AS last_seen, f.last_seen AS last_seen_us,
       strftime('%Y-%m-%dT%H:%M:%fZ', nullif(f.resolved_at, 0) / 1000000.0, 'unixepoch') AS resolved_at,
       CAST(f.j ->> 'count' AS INTEGER) AS count, f.standing = 1 AS standing, f.j ->> 'message' AS message, f.j ->> 'next' AS next,
       f.j -> 'acknowledgement' ->> 'by' AS acknowledged_by, f.j -> 'acknowledgement' ->> 'reason' AS acknowledged_reason,
       (SELECT group_concat(value, ' ') FROM json_each(f.j, '$.entries')) AS entries
FROM (SELECT findings.*, data AS j FROM findings) f;

CREATE VIEW aksdrift_causes AS
SELECT c.entry_id, strftime('%Y-%m-%dT%H:%M:%fZ', c.time / 1000000.0, 'unixepoch') AS time, c.time AS time_us,
       nullif(h.cluster_key, '') AS cluster_id, c.j ->> 'kind' AS kind, c.j ->> 'basis' AS basis,
       strftime('%Y-%m-%dT%H:%M:%fZ', c.cause_time / 1000000.0, 'unixepoch') AS cause_time,
       nullif(c.j -> 'actor' ->> 'id', '') AS actor_id, nullif(c.j -> 'actor' ->> 'name', '') AS actor_name,
       c.j ->> 'object' AS object, c.j ->> 'summary' AS summary
FROM (SELECT causes.*, data AS j FROM causes) c JOIN histories h ON h.id = c.history_id;

DROP VIEW judged_entries;
DROP VIEW history_clusters;
DROP VIEW history_ties;

-- Coverage says which types it covered, and may be of one resource.
CREATE TEMPORARY TABLE former_coverage AS SELECT * FROM coverage;
DROP TABLE coverage;
CREATE TABLE coverage (
    feed       TEXT NOT NULL,
    scope      TEXT NOT NULL,
    group_name TEXT NOT NULL,
    from_time  INTEGER NOT NULL,
    to_time    INTEGER NOT NULL,
    types      TEXT NOT NULL DEFAULT '',
    resource   TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (resource, scope, feed, group_name, types, from_time)
) WITHOUT ROWID;
INSERT INTO coverage (feed, scope, group_name, from_time, to_time)
SELECT feed, scope, group_name, from_time, to_time FROM former_coverage;
DROP TABLE former_coverage;
