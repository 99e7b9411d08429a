package storage

import (
	"context"
	"slices"

	"aksdrift/diffing"
	"aksdrift/model"
)

// Export passes all evidence to emit, as of one moment: bodies first and coverage last, so that an import that
// stops midway claims nothing that it lacks.
func (s *Store) Export(ctx context.Context, emit func(model.Batch) error) error {
	// No second try, since what was emitted cannot be taken back.
	return s.named(s.attempt(ctx, readOnly, func(q *session) {
		send := func(batch model.Batch) {
			if q.err == nil {
				q.check(emit(batch))
			}
		}
		for keys := range slices.Chunk(q.bodyKeys(), keysPerQuery) {
			bodies := q.packedBodies(keys)
			for _, key := range keys {
				send(model.Batch{Bodies: []*diffing.Body{q.unpackBody(key, bodies[key])}})
			}
		}
		var ids []int64
		var id int64
		q.each("SELECT id FROM histories ORDER BY key", nil, list(&id), func() { ids = append(ids, id) })
		for _, id := range ids {
			args := list(id, int64(model.Beginning), int64(model.End))
			send(model.Batch{Pruned: q.prunedPast("history_id = $1", id), Events: q.events(args),
				Records: q.records(id, model.Interval{From: model.Beginning, To: model.End})})
			send(model.Batch{Signals: q.signals([]int64{id}, model.Beginning)})
		}
		for rows := range slices.Chunk(q.snapshotRows("snapshots s"), 100) {
			send(model.Batch{Snapshots: q.snapshots(rows, func(l listing) listing { return l })})
		}
		send(model.Batch{Acknowledgements: q.acknowledgements("a.id"), Notices: q.notices(), FormerIDs: q.formerIDs()})
		send(model.Batch{Coverage: q.coverage("")})
	}))
}
