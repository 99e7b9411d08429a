-- +goose Up
-- Format 3 keeps one checkpoint for each history, a finding's message as parts, and sign-offs as a log.
-- storage/README.md explains the tables.

ALTER TABLE seals RENAME TO pruned_pasts;
ALTER TABLE histories RENAME COLUMN sealed_until TO pruned_until;

-- What a change of an NSG rule means for traffic.
ALTER TABLE changes ADD COLUMN effect TEXT NOT NULL DEFAULT '';
DROP VIEW change_values;
CREATE VIEW change_values AS
SELECT c.history_id, c.time, c.entry_id, c.position, c.last_seen, c.shared, c.routine, c.service,
       coalesce(replace(t.path, char(31), c.path), c.path) AS path,
       coalesce(replace(t.before_value, char(31), c.path), c.before_value) AS before_value,
       coalesce(replace(t.after_value, char(31), c.path), c.after_value) AS after_value,
       c.effect
FROM changes c LEFT JOIN change_templates t ON t.id = c.template_id;

-- Format 2 packed two checkpoints as one. Each history makes its own anew, the next time that it is judged.
ALTER TABLE histories DROP COLUMN recent_checkpoint_time;
ALTER TABLE histories DROP COLUMN last_read;
ALTER TABLE histories DROP COLUMN last_read_time;
UPDATE histories SET checkpoint_time = 0;

-- The times for which a resource, or the node pool at the path "part", was shown as Failed. A state that goes on is not here.
CREATE TABLE failed_states (
    history_id INTEGER NOT NULL,
    part       TEXT NOT NULL,
    from_time  INTEGER NOT NULL,
    to_time    INTEGER NOT NULL
);
CREATE INDEX failed_states_by_history ON failed_states (history_id);

-- Every cluster is analysed again from its start. Until then the views keep the answers that they gave.
ALTER TABLE entries DROP COLUMN loop_part;
DROP TABLE hits;
CREATE TABLE hits (
    analysis_id INTEGER NOT NULL,
    digest      INTEGER NOT NULL,
    finding_id  TEXT NOT NULL,
    -- The times of its first and last citation.
    first_time  INTEGER NOT NULL,
    last_time   INTEGER NOT NULL,
    -- The numbers are those of model.HitRole.
    role        INTEGER NOT NULL,
    data        BLOB NOT NULL,
    PRIMARY KEY (analysis_id, role, digest)
);
CREATE INDEX hits_by_finding ON hits (finding_id, analysis_id, last_time, first_time);
ALTER TABLE findings ADD COLUMN cites_changes INTEGER NOT NULL DEFAULT 0;
UPDATE analyses SET revision = revision + 1, dirty_from = -4611686018427387904;
INSERT INTO settings (name, value) SELECT 'migrated', 1 WHERE EXISTS (SELECT 1 FROM histories) ON CONFLICT DO NOTHING;

-- Sign-offs are a log. The first analysis gives those of format 2 what they cover.
ALTER TABLE acknowledgements RENAME TO former_acknowledgements;
CREATE TABLE acknowledgements (
    id           TEXT NOT NULL,
    series       TEXT NOT NULL,
    from_time    INTEGER NOT NULL,
    through_time INTEGER NOT NULL,
    resource     TEXT NOT NULL,
    reviewer     TEXT NOT NULL,
    time         INTEGER NOT NULL,
    reason       TEXT NOT NULL,
    PRIMARY KEY (id, time)
);
INSERT INTO acknowledgements SELECT * FROM former_acknowledgements;
DROP TABLE former_acknowledgements;
ALTER TABLE acknowledgements ADD COLUMN undo INTEGER NOT NULL DEFAULT 0;
ALTER TABLE acknowledgements ADD COLUMN critical INTEGER NOT NULL DEFAULT 0;
ALTER TABLE acknowledgements ADD COLUMN covers TEXT NOT NULL DEFAULT '';
ALTER TABLE findings ADD COLUMN signed_at INTEGER NOT NULL DEFAULT 0;

-- What each sign-off covers now: a change, with no path an entry, or an ongoing finding.
CREATE TABLE signed (
    analysis_id          INTEGER NOT NULL,
    digest               INTEGER NOT NULL,
    signed_id            TEXT NOT NULL,
    path                 TEXT NOT NULL,
    acknowledgement_id   TEXT NOT NULL,
    acknowledgement_time INTEGER NOT NULL,
    PRIMARY KEY (analysis_id, digest)
);

-- The entries that have taken over some of another's changes.
CREATE TABLE moved_changes (
    id       TEXT NOT NULL,
    entry_id TEXT NOT NULL,
    PRIMARY KEY (id, entry_id)
);

-- The IDs that findings had before more evidence came.
CREATE TABLE former_findings (
    id        TEXT PRIMARY KEY,
    successor TEXT NOT NULL,
    rule      TEXT NOT NULL,
    entry_id  TEXT NOT NULL,
    ongoing   INTEGER NOT NULL
);
CREATE INDEX former_findings_by_successor ON former_findings (successor);

-- The hits that pruned entries gave, with a row for each time that a history was pruned.
CREATE TABLE pruned_hits (
    history_id INTEGER NOT NULL,
    until_time INTEGER NOT NULL,
    data       BLOB NOT NULL,
    PRIMARY KEY (history_id, until_time)
);

-- One writer's writes to no known effect on one resource in a UTC day, so that `noise` need not read them.
CREATE TABLE noise (
    history_id   INTEGER NOT NULL,
    day          INTEGER NOT NULL,
    diagnosis_id INTEGER NOT NULL,
    no_ops       INTEGER NOT NULL,
    refused      INTEGER NOT NULL,
    times        BLOB NOT NULL,
    PRIMARY KEY (history_id, day, diagnosis_id)
) WITHOUT ROWID;

CREATE VIEW aksdrift_noise_sources AS
SELECT date(n.day / 1000000, 'unixepoch') AS day, nullif(h.cluster_key, '') AS cluster_id,
       t.text ->> 'resource' AS resource, nullif(t.text -> 'actor' ->> 'id', '') AS actor_id,
       nullif(t.text -> 'actor' ->> 'name', '') AS actor_name, t.text ->> 'whyThatDay' AS why, n.no_ops, n.refused
FROM noise n JOIN histories h ON h.id = n.history_id JOIN texts t ON t.id = n.diagnosis_id
WHERE n.no_ops + n.refused > 0;

-- What Resource Graph or Microsoft Graph calls an object or application ID.
CREATE TABLE names (
    id   TEXT PRIMARY KEY,
    name TEXT NOT NULL
);

-- The runs of lines that have been imported of each export. While one is not whole, nothing is pruned.
CREATE TABLE export_parts (
    export     TEXT NOT NULL,
    first_line INTEGER NOT NULL,
    last_line  INTEGER NOT NULL,
    ends       INTEGER NOT NULL,
    PRIMARY KEY (export, first_line)
);
ALTER TABLE bodies DROP COLUMN stored_at;

-- Format 2 let some secrets through. storage/masking.go masks them before the store is used.
INSERT INTO settings (name, value) SELECT 'unmasked', 1 WHERE EXISTS (SELECT 1 FROM histories) OR EXISTS (SELECT 1 FROM bodies)
ON CONFLICT DO NOTHING;
