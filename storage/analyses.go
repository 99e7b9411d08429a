package storage

import (
	"context"
	"database/sql"
	"slices"
	"strings"

	"aksdrift/audit/analysis"
	"aksdrift/audit/membership"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Analysis is a cluster, or a resource group with resources of none, whose entries are analysed together.
type Analysis struct {
	Key string
	// Histories are all that it sees, those that it shares with other clusters included.
	Histories []History
	// Identities are the lower-cased IDs of the cluster's own identities.
	Identities []string

	dirtyFrom model.Time
	revision  int64
}

// owns reports whether the analysis is the one that marks a history's entries.
func (a Analysis) owns(h History) bool { return h.Analyses()[0] == a.Key }

func (a Analysis) cluster() string {
	if arm.Type(a.Key) == arm.TypeCluster {
		return a.Key
	}
	return ""
}

func analysesOf(histories []History, links []membership.Link) map[string]Analysis {
	all := map[string]Analysis{}
	for _, h := range histories {
		for _, key := range h.Analyses() {
			all[key] = Analysis{Key: key, Histories: append(all[key].Histories, h)}
		}
	}
	for _, l := range links {
		if a, ok := all[l.Target]; ok && l.Basis == model.IsClusterIdentity {
			a.Identities = lists.Distinct(append(a.Identities, l.Subject))
			all[l.Target] = a
		}
	}
	return all
}

// Analyses returns every analysis, by key.
func (s *Store) Analyses(ctx context.Context) (all map[string]Analysis, err error) {
	err = s.read(ctx, func(q *session) {
		links := q.links()
		all = analysesOf(q.histories(links), links)
	})
	return all, err
}

// markForAnalysis notes that the annotations of a history's clusters need making anew from a time on.
func (q *session) markForAnalysis(from model.Time, history int64) {
	q.exec("UPDATE histories SET analyse_from = $2 WHERE id = $1 AND (analyse_from IS NULL OR analyse_from > $2)",
		history, int64(from))
}

// DueAnalyses returns the analyses that are out of date, whoever made them so. It first passes the marks of histories on
// to the analyses that see them, as it does where a history has joined or left one.
func (s *Store) DueAnalyses(ctx context.Context) (due []Analysis, err error) {
	err = s.write(ctx, func(q *session) {
		links := q.links()
		histories := q.histories(links)
		all := analysesOf(histories, links)
		dirty := q.takeHistoryMarks(histories, all)
		q.markAnalyses(all, dirty)
		due = nil
		var a Analysis
		var undecided model.Time
		q.each(`SELECT key, dirty_from, coalesce(undecided_from, dirty_from), revision FROM analyses
			WHERE dirty_from IS NOT NULL ORDER BY key`, nil,
			list(&a.Key, &a.dirtyFrom, &undecided, &a.revision), func() {
				a.dirtyFrom = min(a.dirtyFrom, undecided)
				a.Histories, a.Identities = all[a.Key].Histories, all[a.Key].Identities
				due = append(due, a)
			})
	})
	return due, err
}

// takeHistoryMarks clears the marks of histories, and returns the time from which each analysis is out of date.
func (q *session) takeHistoryMarks(histories []History, analyses map[string]Analysis) map[string]model.Time {
	type row struct {
		from         sql.Null[model.Time]
		analysedWith string
	}
	stored := map[string]row{}
	var key string
	var r row
	q.each("SELECT key, analyse_from, analysed_with FROM histories", nil,
		list(&key, &r.from, &r.analysedWith), func() { stored[key] = r })

	dirty := map[string]model.Time{}
	mark := func(keys []string, from model.Time) {
		for _, key := range keys {
			if earlier, marked := dirty[key]; !marked || from < earlier {
				dirty[key] = from
			}
		}
	}
	moved := newTable("histories", "id, analysed_with, cluster_key")
	for _, h := range histories {
		was, now := strings.Split(stored[h.Key].analysedWith, "\n"), h.Analyses()
		if joined := strings.Join(now, "\n"); joined != stored[h.Key].analysedWith {
			first := End
			q.one("SELECT time FROM entries WHERE history_id = $1 ORDER BY time LIMIT 1", list(historyID(h.Key)), &first)
			mark(slices.Concat(was, now), first.Add(-analysis.LookAhead))
			moved.add(historyID(h.Key), joined, h.Cluster)
		}
		if from := stored[h.Key].from; from.Valid {
			mark(now, from.V)
			if h.Key == arm.Subscription(h.Key) { // Its signals, such as deployments, may be causes in any of its clusters.
				mark(lists.Filter(lists.SortedKeys(analyses), func(key string) bool { return arm.Subscription(key) == h.Key }), from.V)
			}
		}
	}
	delete(dirty, "")
	q.update(moved, 1)
	q.exec("UPDATE histories SET analyse_from = NULL WHERE analyse_from IS NOT NULL")
	return dirty
}

// markAnalyses stores the marks. A newly known identity changes who made any of a cluster's earlier writes.
func (q *session) markAnalyses(all map[string]Analysis, dirty map[string]model.Time) {
	var key, identities string
	q.each("SELECT key, identities FROM analyses", nil, list(&key, &identities), func() {
		if identities != strings.Join(all[key].Identities, " ") {
			dirty[key] = Beginning
		}
	})
	rows := newTable("analyses", "id, key, identities, dirty_from")
	rows.conflict = `(id) DO UPDATE SET revision = analyses.revision + 1, identities = excluded.identities,
		dirty_from = CASE WHEN analyses.dirty_from < excluded.dirty_from THEN analyses.dirty_from ELSE excluded.dirty_from END`
	for key, from := range dirty {
		rows.add(historyID(key), key, strings.Join(all[key].Identities, " "), int64(from))
	}
	q.insert(rows)
}

// AnalysisProgress is what a reader must know of the analyses.
type AnalysisProgress struct {
	// Behind holds the keys of the analyses that are out of date, and of the histories whose analyses will be.
	Behind map[string]bool
	// OfNoCluster holds the keys of the resource groups that are no cluster's, not even a self-managed one's.
	OfNoCluster map[string]bool
}

// AnalysisProgress tells how far the analyses are.
func (s *Store) AnalysisProgress(ctx context.Context) (p AnalysisProgress, err error) {
	err = s.read(ctx, func(q *session) {
		p = AnalysisProgress{Behind: map[string]bool{}, OfNoCluster: map[string]bool{}}
		var key string
		q.each("SELECT key FROM analyses WHERE dirty_from IS NOT NULL UNION SELECT key FROM histories WHERE analyse_from IS NOT NULL",
			nil, list(&key), func() { p.Behind[key] = true })
		q.each("SELECT key FROM analyses WHERE of_cluster = 0", nil, list(&key), func() { p.OfNoCluster[key] = true })
	})
	return p, err
}
