package storage

import "aksdrift/model"

// rehome moves each row of a history that older rules judged to the history that it belongs to now. Once role
// assignments were filed under their scope, for one; left there, the deletion of one would read as its cluster's.
func (q *session) rehome() {
	type filed struct {
		history, resourceID int64
		key, resource       string
	}
	var misfiled []filed
	var f filed
	q.each(`SELECT h.id, t.id, h.key, t.text
		FROM (SELECT DISTINCT history_id, resource_id FROM events WHERE history_id IN (SELECT id FROM histories WHERE rules < $1)) e
		JOIN histories h ON h.id = e.history_id JOIN texts t ON t.id = e.resource_id`,
		list(model.Rules), list(&f.history, &f.resourceID, &f.key, &f.resource), func() {
			if model.HistoryOf(f.resource) != f.key {
				misfiled = append(misfiled, f)
			}
		})
	homes := &adder{q: q, ids: map[string]int64{}, marks: map[int64]*mark{}, prunedUntil: q.prunedUntil()}
	for _, f := range misfiled {
		home, _ := homes.admit(f.resource, model.End)
		homes.marks[home].from = model.Beginning
		// A row from before its new home was pruned would never be judged there, so it stays.
		args := list(f.history, f.resourceID, int64(homes.prunedUntil[home]), home)
		const moving = " WHERE history_id = $1 AND resource_id = $2 AND time >= $3"
		q.exec("DELETE FROM events"+moving+
			" AND EXISTS (SELECT 1 FROM events e WHERE e.history_id = $4 AND e.time = events.time AND e.digest = events.digest)", args...)
		q.exec("UPDATE events SET history_id = $4"+moving, args...)
	}
	homes.markHistories()
}
