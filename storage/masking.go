package storage

import (
	"context"
	"database/sql"
	"fmt"
)

// Formats 1 and 2 let some secrets through, so their migration has two steps that SQL cannot do. Each is a setting that
// stays until the step is done: whoever opens the store next finishes what a killed process has left.
const (
	settingUnmasked    = "unmasked"
	settingUncompacted = "uncompacted"
)

// finishMasking does the steps that are left. It fails with errOlderFormat if some are and the store is open for reading.
func (s *Store) finishMasking(ctx context.Context, write bool) error {
	var unmasked, uncompacted bool
	err := s.read(ctx, func(q *session) {
		_, unmasked = q.setting(settingUnmasked)
		_, uncompacted = q.setting(settingUncompacted)
	})
	switch {
	case err != nil || !unmasked && !uncompacted:
		return err
	case !write:
		return errOlderFormat
	}
	var foundSecrets int64
	err = s.write(ctx, func(q *session) {
		// Another process may have done it while this one waited for the lock.
		if q.exec("DELETE FROM settings WHERE name = $1", settingUnmasked) > 0 {
			q.setSetting(settingUncompacted, flag(q.maskEverything()))
		}
		foundSecrets, uncompacted = q.setting(settingUncompacted)
	})
	if !unmasked && s.dialect.forbidden(err) {
		return nil // The store can be read, and a user who may write will compact it.
	}
	if err != nil || !uncompacted {
		return s.ExplainUpgrade(err)
	}
	done, err := s.dialect.compact(ctx, s.db, foundSecrets == 1)
	switch {
	case s.dialect.transient(err) || err == nil && !done:
		return nil // Someone else is using the store, and the next to open it tries again.
	case err != nil:
		return s.named(fmt.Errorf("rewrite it without the secrets that were masked, which needs room for a copy: %w", err))
	}
	return s.write(ctx, func(q *session) { q.exec("DELETE FROM settings WHERE name = $1", settingUncompacted) })
}

// compact rewrites the file even if nothing was masked, since its free pages may hold what was pruned.
func (sqliteDialect) compact(ctx context.Context, db *sql.DB, _ bool) (done bool, err error) {
	if _, err := db.ExecContext(ctx, "VACUUM"); err != nil {
		return false, err
	}
	var busy, frames, copied int
	err = db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &copied)
	return busy == 0, err
}

func (postgresDialect) compact(ctx context.Context, db *sql.DB, foundSecrets bool) (done bool, err error) {
	if foundSecrets {
		// ANALYZE replaces the samples of values that the planner keeps.
		_, err = db.ExecContext(ctx, `VACUUM (FULL, ANALYZE) bodies, dictionaries, events, records, record_blocks, listings,
			snapshots, signals, pruned_pasts, states, entries, changes, change_templates, texts, causes, findings, notices`)
	}
	return true, err
}
