package storage

import (
	"context"
	"fmt"
	"slices"
	"time"

	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// snapshotSlack is how far apart snapshots, which are instants, may be without a gap between them. It lets a daily
// run be a little late.
const snapshotSlack = 26 * time.Hour

const coverageColumns = "resource, scope, feed, group_name, types, from_time, to_time"

// addCoverage merges an interval with those that it touches, so that a year of runs stays one row.
func (q *session) addCoverage(c model.Coverage) {
	if c.Feed.GivesRecords() {
		q.markCovered(c)
	}
	const touching = ` FROM coverage WHERE resource = $1 AND scope = $2 AND feed = $3 AND group_name = $4 AND types = $5
		AND to_time >= $6 AND from_time <= $7`
	var slack time.Duration
	if c.Feed.GivesSnapshots() {
		slack = snapshotSlack
	}
	key := list(model.ValidText(c.Resource), model.ValidText(c.Scope), string(c.Feed), model.ValidText(c.Filter), model.ValidText(c.Types))
	args := append(slices.Clip(key), int64(c.From.Add(-slack)), int64(c.To.Add(slack)))
	var from, to model.Time
	q.each("SELECT from_time, to_time"+touching, args, list(&from, &to), func() { c.From, c.To = min(c.From, from), max(c.To, to) })
	q.exec("DELETE"+touching, args...)
	row := newTable("coverage", coverageColumns)
	row.add(append(key, int64(c.From), int64(c.To))...)
	q.insert(row)
}

// markCovered marks for analysis the histories with a write that new change records may make a probable no-op.
func (q *session) markCovered(c model.Coverage) {
	where := &condition{}
	if c.Resource != "" {
		where.and("id = %d", historyID(c.Resource))
	} else {
		where.and("subscription = %s", where.text(c.Scope))
	}
	var id int64
	var from model.Time
	waiting := map[int64]model.Time{}
	q.each(fmt.Sprintf(`SELECT history_id, min(time) FROM entries WHERE history_id IN (SELECT id FROM histories WHERE %s)
		AND time >= %d AND time <= %d AND end_time >= %d
		AND reason = 'no-body' AND kind = 'write' AND covered_reason <> 'no-change-recorded' GROUP BY history_id`,
		where, c.From.Add(-model.Reach), c.To.Add(model.Lag), c.From), where.args, list(&id, &from), func() { waiting[id] = from })
	for id, from := range waiting {
		q.markForAnalysis(from, id)
	}
}

func (q *session) coverage(where string, args ...any) []model.Coverage {
	var all []model.Coverage
	var c model.Coverage
	q.each("SELECT "+coverageColumns+" FROM coverage "+where+" ORDER BY scope, feed, group_name, from_time, resource, types", args,
		list(&c.Resource, &c.Scope, &c.Feed, &c.Filter, &c.Types, &c.From, &c.To), func() { all = append(all, c) })
	return all
}

// Coverage returns every interval, by scope, feed, filter and time.
func (s *Store) Coverage(ctx context.Context) (all []model.Coverage, err error) {
	err = s.read(ctx, func(q *session) { all = q.coverage("") })
	return all, err
}

// applyRecordCoverage gives a write with no body the reason no-change-recorded where change records cover its time,
// and pending where they are about to.
func (q *session) applyRecordCoverage(entries []AnnotatedEntry) {
	waiting := map[string][]*AnnotatedEntry{}
	for i := range entries {
		if e := &entries[i]; e.Kind == model.KindWrite && e.Reason == model.ReasonNoBody {
			waiting[e.History] = append(waiting[e.History], e)
		}
	}
	if len(waiting) == 0 {
		return
	}
	where := &condition{}
	where.and("resource IN (SELECT '' UNION SELECT key FROM histories WHERE id IN (%s))", where.histories(lists.SortedKeys(waiting)))
	byResource := map[string][]model.Coverage{}
	for _, c := range q.coverage("WHERE "+where.String(), where.args...) {
		if c.Feed.GivesRecords() {
			byResource[c.Resource] = append(byResource[c.Resource], c)
		}
	}
	for key, writes := range waiting {
		covering := lists.Filter(byResource[""], func(c model.Coverage) bool { return q.covers(c, key) })
		covering = append(covering, byResource[key]...)
		for _, e := range writes {
			e.Reason = reasonUnder(covering, e.Entry)
		}
	}
}

// covers reports whether the change records of a whole scope include those of a history.
func (q *session) covers(c model.Coverage, key string) bool {
	inScope := c.Scope == arm.Subscription(key) && (c.Filter == "" || c.Filter == arm.Name(arm.Group(key)))
	if !inScope || !c.CoversTypes(arm.Type(key)) {
		return false
	}
	// A file may hold the records of one cluster alone, and format 1 did not note which.
	return c.Feed == model.FeedChanges ||
		q.one("SELECT 1 FROM record_blocks WHERE history_id = $1 AND start_time >= $2 AND start_time <= $3 LIMIT 1",
			list(historyID(key), int64(blockStart(c.From)), int64(c.To)), new(int))
}

func reasonUnder(covering []model.Coverage, e model.Entry) string {
	reason := e.Reason
	for _, c := range covering {
		switch {
		case e.Time < c.From:
		case e.End <= c.To:
			return model.ReasonNoChange
		case c.Feed == model.FeedChanges && e.End <= c.To.Add(model.Lag):
			reason = model.ReasonPending
		}
	}
	return reason
}
