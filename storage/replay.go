package storage

import (
	"context"
	"errors"

	"aksdrift/model"
)

// ErrStale tells that a history changed between being loaded and being saved, so that it must be loaded again.
var ErrStale = errors.New("the history has changed meanwhile")

// ErrNewerRules tells that a newer aksdrift judged a history, whose judgement this one does not overwrite.
var ErrNewerRules = errors.New("it was judged by a newer aksdrift")

// Replay is a history's evidence from a point at which judging can begin.
type Replay struct {
	model.Evidence
	// From is the time of the checkpoint or seal that it begins at, or else Beginning.
	From model.Time

	revision int64
	rules    int
	// rebuild tells that it begins at the seal or the start, so that all entries are replaced.
	rebuild bool
	// afresh tells that stored entries are not trusted, as in a reaudit, so that all are written again.
	afresh bool
	// missing holds the bodies that judging has asked for in vain.
	missing map[bodyKey]bool
}

// LoadChanged returns as much of a history as its new evidence may bear on, and nil if it has none.
func (s *Store) LoadChanged(ctx context.Context, key string) (r *Replay, err error) {
	err = s.read(ctx, func(q *session) {
		r = nil
		if row := q.historyRow(key); row.dirty {
			r = q.replay(row, model.Interval{From: End, To: End})
		}
	})
	return r, err
}

// Load returns a history from the last checkpoint or seal at or before period.From, up to period.To. Where the
// seal is later than that, it begins at the seal.
func (s *Store) Load(ctx context.Context, key string, period model.Interval) (r *Replay, err error) {
	err = s.read(ctx, func(q *session) { r = q.replay(q.historyRow(key), period) })
	return r, err
}

// historyRow is what the table histories tells of where a replay can begin. Without new evidence, dirtyFrom is End.
type historyRow struct {
	key                                string
	revision                           int64
	rules                              int
	dirty                              bool
	checkpoint, prunedUntil, dirtyFrom model.Time
}

func (q *session) historyRow(key string) historyRow {
	h := historyRow{key: key, dirtyFrom: End}
	q.one(`SELECT revision, rules, checkpoint_time, pruned_until, dirty_from IS NOT NULL,
		coalesce(dirty_from, $2) FROM histories WHERE id = $1`,
		list(historyID(key), int64(End)), &h.revision, &h.rules, &h.checkpoint, &h.prunedUntil, &h.dirty, &h.dirtyFrom)
	return h
}

func (q *session) replay(h historyRow, period model.Interval) *Replay {
	id := historyID(h.key)
	r := &Replay{From: Beginning, revision: h.revision, rules: h.rules, rebuild: true, afresh: h.dirtyFrom == Beginning}
	var checkpoint []byte
	switch {
	case h.rules == model.Rules && h.checkpoint > h.prunedUntil && h.checkpoint <= min(period.From, h.dirtyFrom.Add(-model.Reach)):
		var name string
		q.one("SELECT codec, checkpoint FROM states WHERE history_id = $1", list(id), &name, &checkpoint)
		r.From, checkpoint, r.rebuild = h.checkpoint, q.unpack(name, checkpoint), false
	case h.prunedUntil > 0:
		for _, past := range q.prunedPast("history_id = $1 AND horizon = $2 AND part = 0", id, int64(h.prunedUntil)) {
			r.From, checkpoint = h.prunedUntil, past.Checkpoint
		}
	}
	r.Evidence = q.history(h.key, model.Interval{From: r.From, To: period.To})
	r.Checkpoint = checkpoint
	r.watchBodies()
	return r
}
