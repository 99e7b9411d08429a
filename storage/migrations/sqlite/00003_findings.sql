-- +goose Up
-- Format 3 keeps one checkpoint for each history, and a finding's message as parts. docs/storage.md explains the tables.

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
