-- +goose Up
-- Format 2 stores the analysis of each cluster: routine marks, causes and findings. docs/storage.md explains the tables.

-- Evidence.

ALTER TABLE bodies ADD COLUMN stored_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE events ADD COLUMN caller_address TEXT NOT NULL DEFAULT '';
ALTER TABLE events ADD COLUMN detail TEXT NOT NULL DEFAULT '';

-- These take the place of the table records, which the first writer empties into them.
CREATE TABLE record_blocks (
    history_id BIGINT NOT NULL,
    start_time BIGINT NOT NULL,
    codec      TEXT NOT NULL,
    data       BYTEA NOT NULL,
    PRIMARY KEY (history_id, start_time)
);

-- What bodies and listings of one kind are compressed against.
CREATE TABLE dictionaries (
    id    BIGINT PRIMARY KEY,
    kind  TEXT NOT NULL UNIQUE,
    codec TEXT NOT NULL,
    data  BYTEA NOT NULL
);

CREATE TABLE signals (
    history_id BIGINT NOT NULL,
    time       BIGINT NOT NULL,
    digest     BIGINT NOT NULL,
    kind       TEXT NOT NULL,
    subject    TEXT NOT NULL, -- the Kubernetes Service whose state it holds, or ''
    data       TEXT NOT NULL,
    PRIMARY KEY (history_id, time, digest)
);
CREATE INDEX signals_by_subject ON signals (history_id, subject, time) WHERE subject <> '';

-- Users' data: exported, never pruned and never rebuilt.

CREATE TABLE acknowledgements (
    id           TEXT COLLATE "C" PRIMARY KEY,
    series       TEXT NOT NULL,
    from_time    BIGINT NOT NULL,
    through_time BIGINT NOT NULL,
    resource     TEXT NOT NULL,
    reviewer     TEXT NOT NULL,
    time         BIGINT NOT NULL,
    reason       TEXT NOT NULL
);

-- A notice is being posted while claimed_until is set.
ALTER TABLE notices ADD COLUMN time BIGINT NOT NULL DEFAULT 0;
ALTER TABLE notices ADD COLUMN claimed_until BIGINT NOT NULL DEFAULT 0;
ALTER TABLE notices ADD COLUMN data TEXT NOT NULL DEFAULT '';

-- The IDs that entries had before more evidence came.
CREATE TABLE former_ids (
    id       TEXT COLLATE "C" PRIMARY KEY,
    entry_id TEXT COLLATE "C" NOT NULL
);
CREATE INDEX former_ids_by_entry ON former_ids (entry_id);

-- The bodies that a history's rows name and that were not there when it was judged.
CREATE TABLE missing_bodies (
    key        bytea NOT NULL,
    history_id bigint NOT NULL,
    PRIMARY KEY (history_id, key)
);

-- Facts about the store itself, by name.
CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);

-- The analysis: like judgements, a cache that the evidence rebuilds.

-- The recent checkpoint follows the daily one in states.checkpoint. last_read is the digest of a read that needs no judging
-- when it comes again after last_read_time, or 0.
ALTER TABLE histories ADD COLUMN recent_checkpoint_time BIGINT NOT NULL DEFAULT 0;
ALTER TABLE histories ADD COLUMN last_read BIGINT NOT NULL DEFAULT 0;
ALTER TABLE histories ADD COLUMN last_read_time BIGINT NOT NULL DEFAULT 0;

-- analyse_from is set while entries have changed and their clusters are not yet marked for analysis.
ALTER TABLE histories ADD COLUMN analyse_from BIGINT;
ALTER TABLE histories ADD COLUMN analysed_with TEXT NOT NULL DEFAULT '';
ALTER TABLE histories ADD COLUMN cluster_key TEXT COLLATE "C" NOT NULL DEFAULT '';

ALTER TABLE entries ADD COLUMN caller_address TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN detail TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN last_state BYTEA NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN digest BIGINT NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN covered_reason TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN routine TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN caused_by TEXT NOT NULL DEFAULT '';
ALTER TABLE entries ADD COLUMN inferred BIGINT NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN notable BIGINT NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN keep BIGINT NOT NULL DEFAULT 0;
ALTER TABLE entries ADD COLUMN loop_part BIGINT NOT NULL DEFAULT 0;
DROP INDEX entries_failed;
CREATE INDEX entries_notable ON entries (history_id, time) WHERE notable = 1;
CREATE INDEX entries_kept ON entries (history_id, time) WHERE keep = 1;

-- All changes of a routine entry are routine, and have no mark of their own.
ALTER TABLE changes ADD COLUMN routine BIGINT NOT NULL DEFAULT 0;
ALTER TABLE changes ADD COLUMN service TEXT NOT NULL DEFAULT '';
DROP INDEX changes_removals;

-- A change with a template has only a node's name in its path, which character 31 stands for in the template.
ALTER TABLE changes ADD COLUMN template_id BIGINT NOT NULL DEFAULT 0;
CREATE TABLE change_templates (
    id           BIGINT PRIMARY KEY,
    path         TEXT NOT NULL,
    before_value TEXT NOT NULL,
    after_value  TEXT NOT NULL
);
CREATE VIEW change_values AS
SELECT c.history_id, c.time, c.entry_id, c.position, c.last_seen, c.shared, c.routine, c.service,
       coalesce(replace(t.path, chr(31), c.path), c.path) AS path,
       coalesce(replace(t.before_value, chr(31), c.path), c.before_value) AS before_value,
       coalesce(replace(t.after_value, chr(31), c.path), c.after_value) AS after_value
FROM changes c LEFT JOIN change_templates t ON t.id = c.template_id;

-- One for each cluster, and for each resource group that holds resources of none.
CREATE TABLE analyses (
    id             BIGINT PRIMARY KEY,
    key            TEXT COLLATE "C" NOT NULL,
    identities     TEXT NOT NULL,
    of_cluster     BIGINT NOT NULL DEFAULT 1,
    dirty_from     BIGINT,
    revision       BIGINT NOT NULL DEFAULT 0,
    undecided_from BIGINT -- the next analysis begins no later than this
);

CREATE TABLE causes (
    history_id BIGINT NOT NULL,
    time       BIGINT NOT NULL,
    entry_id   TEXT COLLATE "C" NOT NULL,
    position   BIGINT NOT NULL,
    data       TEXT NOT NULL,
    cause_time BIGINT NOT NULL,
    PRIMARY KEY (history_id, time, entry_id, position)
);
CREATE INDEX causes_by_time ON causes (cause_time);

CREATE TABLE findings (
    analysis_id BIGINT NOT NULL,
    digest      BIGINT NOT NULL,
    id          TEXT COLLATE "C" NOT NULL,
    first_seen  BIGINT NOT NULL,
    last_seen   BIGINT NOT NULL,
    resolved_at BIGINT NOT NULL,
    -- A finding about a state that is still open is reported whatever the period.
    standing    BIGINT NOT NULL,
    data        TEXT NOT NULL,
    PRIMARY KEY (analysis_id, digest)
);
CREATE INDEX findings_by_id ON findings (id);

CREATE TABLE hits (
    analysis_id BIGINT NOT NULL,
    digest      BIGINT NOT NULL,
    finding_id  TEXT COLLATE "C" NOT NULL,
    -- The times of its first and last citation, and when else it is read: the numbers are those of hitUse in storage.
    first_time  BIGINT NOT NULL,
    last_time   BIGINT NOT NULL,
    used        BIGINT NOT NULL,
    -- Whether analyses read it, or a summary in its place: the numbers are those of hitRole in storage.
    role        BIGINT NOT NULL,
    data        BYTEA NOT NULL,
    PRIMARY KEY (analysis_id, role, digest)
);
CREATE INDEX hits_by_finding ON hits (finding_id, analysis_id, last_time, first_time, used);

-- How many entries of one class a history has in each hour of a UTC day, so that a report need not read them.
CREATE TABLE tallies (
    history_id BIGINT NOT NULL,
    day        BIGINT NOT NULL,
    class_id   BIGINT NOT NULL,
    hours      BYTEA NOT NULL,
    PRIMARY KEY (history_id, day, class_id)
);

-- Until a store of format 1 has been analysed, its views keep the answers that they gave.
UPDATE histories SET cluster_key = c.cluster_key FROM history_clusters c WHERE c.history_id = histories.id;
UPDATE entries SET covered_reason = j.current_reason
FROM (SELECT history_id, time, id, current_reason FROM judged_entries WHERE current_reason <> reason) j
WHERE j.history_id = entries.history_id AND j.time = entries.time AND j.id = entries.id;
INSERT INTO settings (name, value) SELECT 'migrated', 1 WHERE EXISTS (SELECT 1 FROM histories);
-- Format 1 let some secrets through. storage/masking.go masks them before the store is used.
INSERT INTO settings (name, value) SELECT 'unmasked', 1 WHERE EXISTS (SELECT 1 FROM histories) OR EXISTS (SELECT 1 FROM bodies);

-- The documented views, which are a promise: columns may be added and are never removed.

CREATE OR REPLACE VIEW aksdrift_entries AS
SELECT e.id, timestamptz 'epoch' + e.time * interval '1 microsecond' AS time, e.time AS time_us, e.kind, e.verdict,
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

CREATE OR REPLACE VIEW aksdrift_changes AS
SELECT e.id AS entry_id, timestamptz 'epoch' + e.time * interval '1 microsecond' AS time, e.time AS time_us,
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
       timestamptz 'epoch' + f.first_seen * interval '1 microsecond' AS first_seen, f.first_seen AS first_seen_us,
       timestamptz 'epoch' + f.last_seen * interval '1 microsecond' AS last_seen, f.last_seen AS last_seen_us,
       timestamptz 'epoch' + nullif(f.resolved_at, 0) * interval '1 microsecond' AS resolved_at,
       CAST(f.j ->> 'count' AS BIGINT) AS count, f.standing = 1 AS standing, f.j ->> 'message' AS message, f.j ->> 'next' AS next,
       f.j -> 'acknowledgement' ->> 'by' AS acknowledged_by, f.j -> 'acknowledgement' ->> 'reason' AS acknowledged_reason,
       (SELECT string_agg(id, ' ') FROM json_array_elements_text(f.j -> 'entries') AS cited (id)) AS entries
FROM (SELECT findings.*, CAST(data AS json) AS j FROM findings) f;

CREATE VIEW aksdrift_causes AS
SELECT c.entry_id, timestamptz 'epoch' + c.time * interval '1 microsecond' AS time, c.time AS time_us,
       nullif(h.cluster_key, '') AS cluster_id, c.j ->> 'kind' AS kind, c.j ->> 'basis' AS basis,
       timestamptz 'epoch' + c.cause_time * interval '1 microsecond' AS cause_time,
       nullif(c.j -> 'actor' ->> 'id', '') AS actor_id, nullif(c.j -> 'actor' ->> 'name', '') AS actor_name,
       c.j ->> 'object' AS object, c.j ->> 'summary' AS summary
FROM (SELECT causes.*, CAST(data AS json) AS j FROM causes) c JOIN histories h ON h.id = c.history_id;

DROP VIEW judged_entries;
DROP VIEW history_clusters;
DROP VIEW history_ties;

-- Coverage says which types it covered, and may be of one resource.
ALTER TABLE coverage ADD COLUMN types TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE coverage ADD COLUMN resource TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE coverage DROP CONSTRAINT coverage_pkey;
ALTER TABLE coverage ADD PRIMARY KEY (resource, scope, feed, group_name, types, from_time);

-- Whoever could read or write the tables, or read the views, can do the same with the new ones.
-- +goose StatementBegin
DO $$
DECLARE
    g record;
BEGIN
    FOR g IN
        SELECT a.privilege_type, CASE WHEN a.grantee = 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END AS role, n.names
        FROM (VALUES ('entries', 'record_blocks, dictionaries, signals, acknowledgements, former_ids, settings, '
                                 'missing_bodies, change_templates, change_values, analyses, causes, findings, hits, tallies'),
                     ('aksdrift_entries', 'aksdrift_findings, aksdrift_causes')) AS n (model, names)
        JOIN pg_class c ON c.oid = to_regclass(n.model), aclexplode(c.relacl) a
    LOOP
        EXECUTE format('GRANT %s ON %s TO %s', g.privilege_type, g.names, g.role);
    END LOOP;
END $$;
-- +goose StatementEnd
