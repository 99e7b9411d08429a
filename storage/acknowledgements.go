package storage

import (
	"context"

	"aksdrift/model"
)

const acknowledgementColumns = "series, from_time, through_time, resource, reviewer, time, reason"

// Acknowledgements returns them all. One of an entry has the ID that the entry has now.
func (s *Store) Acknowledgements(ctx context.Context) (all []model.Acknowledgement, err error) {
	err = s.read(ctx, func(q *session) { all = q.acknowledgements(currentID) })
	return all, err
}

// currentID is the ID that the entry of an acknowledgement a has now.
const currentID = `coalesce((SELECT entry_id FROM former_ids f WHERE f.id = a.id
	AND NOT EXISTS (SELECT 1 FROM entries WHERE id = a.id)), a.id)`

func (q *session) acknowledgements(id string) []model.Acknowledgement {
	var all []model.Acknowledgement
	var a model.Acknowledgement
	q.each("SELECT "+id+", "+acknowledgementColumns+" FROM acknowledgements a ORDER BY time, a.id", nil,
		list(&a.ID, &a.Series, &a.From, &a.Through, &a.Resource, &a.By, &a.Time, &a.Reason), func() { all = append(all, a) })
	return all
}

// addAcknowledgements keeps the later of two with one ID.
func (q *session) addAcknowledgements(all []model.Acknowledgement) {
	for _, a := range all {
		row := newTable("acknowledgements", "id, "+acknowledgementColumns)
		row.conflict = `(id) DO UPDATE SET from_time = excluded.from_time, through_time = excluded.through_time,
			reviewer = excluded.reviewer, time = excluded.time, reason = excluded.reason WHERE excluded.time > acknowledgements.time`
		row.add(clip(a.ID), a.Series, int64(a.From), int64(a.Through), a.Resource, a.By, int64(a.Time), a.Reason)
		q.insert(row)
		q.markAcknowledged(a)
	}
}

// RemoveAcknowledgements takes back some that Acknowledgements returned.
func (s *Store) RemoveAcknowledgements(ctx context.Context, all []model.Acknowledgement) error {
	return s.write(ctx, func(q *session) {
		for _, a := range all {
			q.exec("DELETE FROM acknowledgements WHERE id IN (SELECT a.id FROM acknowledgements a WHERE "+currentID+" = $1)", a.ID)
			q.markAcknowledged(a)
		}
	})
}

// markAcknowledged has the findings folded again that an acknowledgement may end.
func (q *session) markAcknowledged(a model.Acknowledgement) {
	q.markForAnalysis(model.End, historyID(model.HistoryOf(a.Resource)))
	q.exec(`UPDATE analyses SET revision = revision + 1, dirty_from = coalesce(dirty_from, $2)
		WHERE id IN (SELECT analysis_id FROM findings WHERE id = $1)`, clip(model.ValidText(a.ID)), int64(model.End))
}
