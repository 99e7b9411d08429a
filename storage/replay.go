package storage

import (
	"bytes"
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
	// daily and recent are the stored checkpoints that still stand.
	daily, recent storedCheckpoint
	// missing holds the bodies that judging has asked for in vain.
	missing map[bodyKey]bool
}

type storedCheckpoint struct {
	time model.Time
	data []byte
}

// LoadChanged returns as much of a history as its new evidence may bear on, and nil if it has none.
func (s *Store) LoadChanged(ctx context.Context, key string) (*Replay, error) {
	return s.loadChanged(ctx, key, false)
}

// LoadRecent is LoadChanged from the recent checkpoint, where there is one before the new evidence. Judging the result may
// fail with judge.ErrReachesBack.
func (s *Store) LoadRecent(ctx context.Context, key string) (*Replay, error) {
	return s.loadChanged(ctx, key, true)
}

func (s *Store) loadChanged(ctx context.Context, key string, recent bool) (r *Replay, err error) {
	err = s.read(ctx, func(q *session) {
		r = nil
		if row := q.historyRow(key); row.dirty {
			r = q.replay(row, model.Interval{From: End, To: End}, recent)
		}
	})
	return r, err
}

// Load returns a history from the last checkpoint or seal at or before period.From, up to period.To. Where the
// seal is later than that, it begins at the seal.
func (s *Store) Load(ctx context.Context, key string, period model.Interval) (r *Replay, err error) {
	err = s.read(ctx, func(q *session) { r = q.replay(q.historyRow(key), period, false) })
	return r, err
}

// historyRow is what the table histories tells of where a replay can begin. Without new evidence, dirtyFrom is End.
type historyRow struct {
	key                                   string
	revision                              int64
	rules                                 int
	dirty                                 bool
	daily, recent, prunedUntil, dirtyFrom model.Time
}

func (q *session) historyRow(key string) historyRow {
	h := historyRow{key: key, dirtyFrom: End}
	q.one(`SELECT revision, rules, checkpoint_time, recent_checkpoint_time, sealed_until, dirty_from IS NOT NULL,
		coalesce(dirty_from, $2) FROM histories WHERE id = $1`,
		list(historyID(key), int64(End)), &h.revision, &h.rules, &h.daily, &h.recent, &h.prunedUntil, &h.dirty, &h.dirtyFrom)
	return h
}

func (q *session) replay(h historyRow, period model.Interval, recent bool) *Replay {
	id := historyID(h.key)
	r := &Replay{From: Beginning, revision: h.revision, rules: h.rules, rebuild: true, afresh: h.dirtyFrom == Beginning}
	hasDaily := h.daily > h.prunedUntil
	dailyHolds := hasDaily && h.daily <= min(period.From, h.dirtyFrom.Add(-model.Reach))
	recent = recent && h.recent > h.prunedUntil && h.recent <= h.dirtyFrom && (dailyHolds || !hasDaily)
	var checkpoint []byte
	switch {
	case h.rules == model.Rules && (recent || dailyHolds):
		dailyData, recentData := q.checkpoints(id)
		r.rebuild = false
		if hasDaily {
			r.daily = storedCheckpoint{h.daily, dailyData}
			r.From, checkpoint = h.daily, dailyData
		}
		if recent {
			r.recent = storedCheckpoint{h.recent, recentData}
			r.From, checkpoint = h.recent, recentData
		}
	case h.prunedUntil > 0:
		for _, seal := range q.prunedPast("history_id = $1 AND horizon = $2 AND part = 0", id, int64(h.prunedUntil)) {
			r.From, checkpoint = h.prunedUntil, seal.Checkpoint
		}
	}
	r.Evidence = q.history(h.key, model.Interval{From: r.From, To: period.To})
	r.Checkpoint = checkpoint
	r.watchBodies()
	return r
}

// The two checkpoints are nearly alike, so they are packed as one, each on a line.
var lineBreak = []byte("\n")

func (q *session) checkpoints(history int64) (daily, recent []byte) {
	var name string
	var data []byte
	q.one("SELECT codec, checkpoint FROM states WHERE history_id = $1", list(history), &name, &data)
	daily, recent, _ = bytes.Cut(q.unpack(name, data), lineBreak)
	return daily, recent
}
