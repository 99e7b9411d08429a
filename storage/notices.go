package storage

import "context"

// primed is stored by every call of SetNoticed, so that a store with no findings is told from a new one.
const primed = ""

// Noticed returns the keys that SetNoticed was last given, and whether it was ever called.
func (s *Store) Noticed(ctx context.Context) (keys map[string]bool, ever bool, err error) {
	keys = map[string]bool{}
	err = s.read(ctx, func(q *session) {
		var key string
		q.each("SELECT finding_id FROM notices", nil, list(&key), func() { keys[key] = true })
	})
	return keys, keys[primed], err
}

// SetNoticed records which findings have been posted, or passed over in a first backfill.
func (s *Store) SetNoticed(ctx context.Context, keys []string) error {
	rows := newTable("notices", "finding_id")
	for _, key := range append([]string{primed}, keys...) {
		rows.add(key)
	}
	return s.write(ctx, func(q *session) {
		q.exec("DELETE FROM notices")
		q.insert(rows)
	})
}
