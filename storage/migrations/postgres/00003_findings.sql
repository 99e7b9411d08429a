-- +goose Up
-- Format 3 keeps one checkpoint for each history, a finding's message as parts, and sign-offs as a log.
-- storage/README.md explains the tables.

ALTER TABLE seals RENAME TO pruned_pasts;
ALTER TABLE histories RENAME COLUMN sealed_until TO pruned_until;

-- What a change of an NSG rule means for traffic.
ALTER TABLE changes ADD COLUMN effect TEXT NOT NULL DEFAULT '';
CREATE OR REPLACE VIEW change_values AS
SELECT c.history_id, c.time, c.entry_id, c.position, c.last_seen, c.shared, c.routine, c.service,
       coalesce(replace(t.path, chr(31), c.path), c.path) AS path,
       coalesce(replace(t.before_value, chr(31), c.path), c.before_value) AS before_value,
       coalesce(replace(t.after_value, chr(31), c.path), c.after_value) AS after_value,
       c.effect
FROM changes c LEFT JOIN change_templates t ON t.id = c.template_id;

-- Format 2 packed two checkpoints as one. Each history makes its own anew, the next time that it is judged.
ALTER TABLE histories DROP COLUMN recent_checkpoint_time;
ALTER TABLE histories DROP COLUMN last_read;
ALTER TABLE histories DROP COLUMN last_read_time;
UPDATE histories SET checkpoint_time = 0;

-- The times for which a resource, or the node pool at the path "part", was shown as Failed. A state that goes on is not here.
CREATE TABLE failed_states (
    history_id BIGINT NOT NULL,
    part       TEXT NOT NULL,
    from_time  BIGINT NOT NULL,
    to_time    BIGINT NOT NULL
);
CREATE INDEX failed_states_by_history ON failed_states (history_id);

-- Every cluster is analysed again from its start. Until then the views keep the answers that they gave.
ALTER TABLE entries DROP COLUMN loop_part;
DROP TABLE hits;
CREATE TABLE hits (
    analysis_id BIGINT NOT NULL,
    digest      BIGINT NOT NULL,
    finding_id  TEXT COLLATE "C" NOT NULL,
    -- The times of its first and last citation.
    first_time  BIGINT NOT NULL,
    last_time   BIGINT NOT NULL,
    -- The numbers are those of model.HitRole.
    role        BIGINT NOT NULL,
    data        BYTEA NOT NULL,
    PRIMARY KEY (analysis_id, role, digest)
);
CREATE INDEX hits_by_finding ON hits (finding_id, analysis_id, last_time, first_time);
ALTER TABLE findings ADD COLUMN cites_changes BIGINT NOT NULL DEFAULT 0;
UPDATE analyses SET revision = revision + 1, dirty_from = -4611686018427387904;
INSERT INTO settings (name, value) SELECT 'migrated', 1 WHERE EXISTS (SELECT 1 FROM histories) ON CONFLICT DO NOTHING;

-- Sign-offs are a log. The first analysis gives those of format 2 what they cover.
ALTER TABLE acknowledgements DROP CONSTRAINT acknowledgements_pkey, ADD PRIMARY KEY (id, time);
ALTER TABLE acknowledgements ADD COLUMN undo BIGINT NOT NULL DEFAULT 0;
ALTER TABLE acknowledgements ADD COLUMN critical BIGINT NOT NULL DEFAULT 0;
ALTER TABLE acknowledgements ADD COLUMN covers TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN signed_at BIGINT NOT NULL DEFAULT 0;

-- What each sign-off covers now: a change, with no path an entry, or an ongoing finding.
CREATE TABLE signed (
    analysis_id          BIGINT NOT NULL,
    digest               BIGINT NOT NULL,
    signed_id            TEXT COLLATE "C" NOT NULL,
    path                 TEXT NOT NULL,
    acknowledgement_id   TEXT COLLATE "C" NOT NULL,
    acknowledgement_time BIGINT NOT NULL,
    PRIMARY KEY (analysis_id, digest)
);

-- The entries that have taken over some of another's changes.
CREATE TABLE moved_changes (
    id       TEXT COLLATE "C" NOT NULL,
    entry_id TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (id, entry_id)
);

-- The IDs that findings had before more evidence came.
CREATE TABLE former_findings (
    id        TEXT COLLATE "C" PRIMARY KEY,
    successor TEXT COLLATE "C" NOT NULL,
    rule      TEXT NOT NULL,
    entry_id  TEXT NOT NULL,
    ongoing   BIGINT NOT NULL
);
CREATE INDEX former_findings_by_successor ON former_findings (successor);

-- The hits that pruned entries gave, with a row for each time that a history was pruned.
CREATE TABLE pruned_hits (
    history_id BIGINT NOT NULL,
    until_time BIGINT NOT NULL,
    data       BYTEA NOT NULL,
    PRIMARY KEY (history_id, until_time)
);

-- One writer's writes to no known effect on one resource in a UTC day, so that `noise` need not read them.
CREATE TABLE noise (
    history_id   BIGINT NOT NULL,
    day          BIGINT NOT NULL,
    diagnosis_id BIGINT NOT NULL,
    no_ops       BIGINT NOT NULL,
    refused      BIGINT NOT NULL,
    times        BYTEA NOT NULL,
    PRIMARY KEY (history_id, day, diagnosis_id)
);

CREATE VIEW aksdrift_noise_sources AS
SELECT DATE '1970-01-01' + CAST(n.day / 86400000000 AS INTEGER) AS day, nullif(h.cluster_key, '') AS cluster_id,
       CAST(t.text AS json) ->> 'resource' AS resource, nullif(CAST(t.text AS json) -> 'actor' ->> 'id', '') AS actor_id,
       nullif(CAST(t.text AS json) -> 'actor' ->> 'name', '') AS actor_name, CAST(t.text AS json) ->> 'whyThatDay' AS why, n.no_ops, n.refused
FROM noise n JOIN histories h ON h.id = n.history_id JOIN texts t ON t.id = n.diagnosis_id
WHERE n.no_ops + n.refused > 0;

-- What Resource Graph or Microsoft Graph calls an object or application ID.
CREATE TABLE names (
    id   TEXT COLLATE "C" PRIMARY KEY,
    name TEXT NOT NULL
);

-- The runs of lines that have been imported of each export. While one is not whole, nothing is pruned.
CREATE TABLE export_parts (
    export     TEXT COLLATE "C" NOT NULL,
    first_line BIGINT NOT NULL,
    last_line  BIGINT NOT NULL,
    ends       BIGINT NOT NULL,
    PRIMARY KEY (export, first_line)
);
ALTER TABLE bodies DROP COLUMN stored_at;

-- Format 2 let some secrets through. storage/masking.go masks them before the store is used.
INSERT INTO settings (name, value) SELECT 'unmasked', 1 WHERE EXISTS (SELECT 1 FROM histories) OR EXISTS (SELECT 1 FROM bodies)
ON CONFLICT DO NOTHING;

-- Whoever had a right on the entries, or on their view, has it on the new tables, or the new view.
-- +goose StatementBegin
DO $$
DECLARE
    g record;
BEGIN
    FOR g IN
        SELECT a.privilege_type, CASE WHEN a.grantee = 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END AS role, n.names
        FROM (VALUES ('entries', 'hits, signed, moved_changes, former_findings, pruned_hits, noise, names, export_parts'),
                     ('aksdrift_entries', 'aksdrift_noise_sources')) AS n (model, names)
        JOIN pg_class c ON c.oid = to_regclass(n.model), aclexplode(c.relacl) a
    LOOP
        EXECUTE format('GRANT %s ON %s TO %s', g.privilege_type, g.names, g.role);
    END LOOP;
END $$;
-- +goose StatementEnd
