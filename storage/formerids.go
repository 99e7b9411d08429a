package storage

import (
	"aksdrift/model"
)

func (q *session) formerIDs() []model.FormerID {
	var all []model.FormerID
	var f model.FormerID
	q.each("SELECT id, entry_id FROM former_ids ORDER BY id", nil, list(&f.ID, &f.Entry), func() { all = append(all, f) })
	return all
}

func (q *session) addFormerIDs(ids []model.FormerID) {
	rows := newTable("former_ids", "id, entry_id")
	for _, f := range ids {
		rows.add(clip(f.ID), clip(f.Entry))
	}
	q.insert(rows)
}

// passIDsOn points the IDs that entries have lost, and those that led to these, to the entries that took their place.
func (q *session) passIDsOn(ids []model.FormerID) {
	rows := newTable("former_ids", "id, entry_id")
	rows.conflict = "(id) DO UPDATE SET entry_id = excluded.entry_id"
	for _, f := range ids {
		rows.add(f.ID, f.Entry)
		q.exec("UPDATE former_ids SET entry_id = $2 WHERE entry_id = $1", f.ID, f.Entry)
	}
	q.insert(rows)
}
