package storage

import (
	"context"

	"aksdrift/model"
)

// primed is the key of a notice that PassOver stores, so that a store with no findings is told from a new one.
const primed = ""

func (q *session) notices() []model.Notice {
	var all []model.Notice
	var n model.Notice
	q.each("SELECT finding_id, time, data FROM notices WHERE claimed_until = 0 ORDER BY finding_id",
		nil, list(&n.Key, &n.Time, &n.Data),
		func() { all = append(all, n) })
	return all
}

func (q *session) addNotices(notices []model.Notice) {
	rows := newTable("notices", "finding_id, time, data")
	for _, n := range notices {
		rows.add(clip(n.Key), int64(n.Time), n.Data)
	}
	q.insert(rows)
}

// Notices is what has been posted, or passed over, by key.
type Notices struct {
	ByKey map[string]model.Notice
	// OldUntil is the time up to which findings are no news and have yet to be passed over: End in a store that has
	// never notified, the time of the last entry after the rules have changed, and else Beginning.
	OldUntil model.Time
}

// Notices returns all but those that are being posted.
func (s *Store) Notices(ctx context.Context) (all Notices, err error) {
	err = s.read(ctx, func(q *session) {
		all = Notices{ByKey: map[string]model.Notice{}, OldUntil: model.Beginning}
		for _, n := range q.notices() {
			all.ByKey[n.Key] = n
		}
		if until, set := q.setting(settingOldUntil); set {
			all.OldUntil = model.Time(until)
		}
		if _, ever := all.ByKey[primed]; !ever {
			all.OldUntil = model.End
		}
	})
	return all, err
}

// PassOver records the findings up to Notices.OldUntil as if they had been posted. Whatever comes next is news.
func (s *Store) PassOver(ctx context.Context, old []model.Notice) error {
	return s.write(ctx, func(q *session) {
		q.saveNotices(append(old, model.Notice{Key: primed}))
		q.exec("DELETE FROM settings WHERE name = $1", settingOldUntil)
	})
}

// ClaimNotices reserves for a while the right to post some findings, and returns the keys of those that nobody has posted
// or is posting. Each notice has the time at which its finding was first seen: a post from before that was of an earlier one.
func (s *Store) ClaimNotices(ctx context.Context, wanted []model.Notice, now, until model.Time) (claimed []string, err error) {
	err = s.write(ctx, func(q *session) {
		claimed = nil
		for _, n := range wanted {
			if q.exec(`INSERT INTO notices (finding_id, claimed_until) VALUES ($1, $2)
				ON CONFLICT (finding_id) DO UPDATE SET claimed_until = $2
				WHERE notices.claimed_until BETWEEN 1 AND $3 OR notices.claimed_until = 0 AND notices.time BETWEEN 1 AND $4`,
				n.Key, int64(until), int64(now), int64(n.Time-1)) > 0 {
				claimed = append(claimed, n.Key)
			}
		}
	})
	return claimed, err
}

// ReleaseNotices gives up claims after a post has failed, so that the next run tries again.
func (s *Store) ReleaseNotices(ctx context.Context, keys []string) error {
	return s.write(ctx, func(q *session) {
		for _, key := range keys {
			q.exec("UPDATE notices SET claimed_until = 1 WHERE finding_id = $1", key)
		}
	})
}

// SaveNotices records what has been posted.
func (s *Store) SaveNotices(ctx context.Context, notices []model.Notice) error {
	return s.write(ctx, func(q *session) { q.saveNotices(notices) })
}

func (q *session) saveNotices(notices []model.Notice) {
	rows := newTable("notices", "finding_id, time, data")
	rows.conflict = "(finding_id) DO UPDATE SET time = excluded.time, data = excluded.data, claimed_until = 0"
	for _, n := range notices {
		rows.add(n.Key, int64(n.Time), n.Data)
	}
	q.insert(rows)
}
