package storage

import (
	"context"
	"strings"

	"aksdrift/diffing"
	"aksdrift/model"
)

// Histories returns all histories, by key. Their clusters are left to the caller.
func (s *Store) Histories(ctx context.Context) ([]model.History, error) {
	return fetch(ctx, s, (*session).histories)
}

func (q *session) histories() []model.History {
	links := map[int64][]model.Link{}
	var id int64
	var l model.Link
	q.each("SELECT history_id, subject, target, tie FROM links", nil,
		list(&id, &l.Subject, &l.Target, &l.Basis), func() { links[id] = append(links[id], l) })

	var histories []model.History
	var h model.History
	var analysedIn string
	q.each(`SELECT h.id, h.key, h.resource, h.pool, coalesce(length(s.latest), 0) > 0, h.gone = 1,
		coalesce((SELECT min(time) FROM entries WHERE history_id = h.id), $1), h.pruned_until,
		h.rules, h.dirty_from IS NOT NULL, h.analyse_from IS NOT NULL, coalesce(h.analyse_from, $1), h.analysed_with
		FROM histories h LEFT JOIN states s ON s.history_id = h.id ORDER BY h.key`, list(int64(model.End)),
		list(&id, &h.Key, &h.Resource, &h.Pool, &h.Living, &h.Gone, &h.FirstEntry, &h.PrunedUntil,
			&h.Rules, &h.Unjudged, &h.Unanalysed, &h.AnalyseFrom, &analysedIn), func() {
			h.Links, h.AnalysedIn = links[id], strings.FieldsFunc(analysedIn, func(r rune) bool { return r == '\n' })
			histories = append(histories, h)
		})
	return histories
}

// States returns the last known state of each of these histories that has one.
func (s *Store) States(ctx context.Context, keys []string) (map[string]*diffing.State, error) {
	return fetch(ctx, s, func(q *session) map[string]*diffing.State {
		states := map[string]*diffing.State{}
		var key, name string
		var data []byte
		q.each(`SELECT h.key, s.codec, s.latest FROM states s JOIN histories h ON h.id = s.history_id
			WHERE length(s.latest) > 0 AND h.id IN (`+historyIDs(keys)+")", nil, list(&key, &name, &data), func() {
			states[key] = new(diffing.State)
			q.check(states[key].UnmarshalJSON(q.unpack(name, data)))
		})
		return states
	})
}

// WasFailed returns the Failed states of these histories that have ended, oldest first.
func (s *Store) WasFailed(ctx context.Context, keys []string) ([]model.FailedState, error) {
	fields := func(f *model.FailedState) []any { return list(&f.Resource, &f.Part, &f.From, &f.To) }
	return fetch(ctx, s, func(q *session) []model.FailedState {
		return selectRows(q, fields, `SELECT h.resource, f.part, f.from_time, f.to_time
			FROM failed_states f JOIN histories h ON h.id = f.history_id
			WHERE h.id IN (`+historyIDs(keys)+") ORDER BY f.from_time, h.key, f.part")
	})
}
