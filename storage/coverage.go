package storage

import (
	"context"
	"time"

	"aksdrift/audit"
)

// snapshotSlack is how far apart snapshots, which are instants, may be without a gap between them. It lets a daily
// run be a little late.
const snapshotSlack = 26 * time.Hour

// addCoverage merges an interval with those that it touches, so that a year of runs stays one row.
func (q *session) addCoverage(c audit.Coverage) {
	const touching = " FROM coverage WHERE feed = $1 AND scope = $2 AND group_name = $3 AND to_time >= $4 AND from_time <= $5"
	var slack time.Duration
	if c.Feed == audit.FeedSnapshots || c.Feed == audit.FeedFileSnapshots {
		slack = snapshotSlack
	}
	args := list(string(c.Feed), storable(c.Scope), storable(c.Filter), int64(c.From.Add(-slack)), int64(c.To.Add(slack)))
	var from, to audit.Time
	q.each("SELECT from_time, to_time"+touching, args, list(&from, &to), func() { c.From, c.To = min(c.From, from), max(c.To, to) })
	q.exec("DELETE"+touching, args...)
	row := newTable("coverage", "feed, scope, group_name, from_time, to_time")
	row.add(string(c.Feed), c.Scope, c.Filter, int64(c.From), int64(c.To))
	q.insert(row)
}

func (q *session) coverage() []audit.Coverage {
	var all []audit.Coverage
	var c audit.Coverage
	q.each("SELECT feed, scope, group_name, from_time, to_time FROM coverage ORDER BY scope, feed, group_name, from_time", nil,
		list(&c.Feed, &c.Scope, &c.Filter, &c.From, &c.To), func() { all = append(all, c) })
	return all
}

// Coverage returns every interval, by scope, feed, filter and time.
func (s *Store) Coverage(ctx context.Context) (all []audit.Coverage, err error) {
	err = s.read(ctx, func(q *session) { all = q.coverage() })
	return all, err
}
