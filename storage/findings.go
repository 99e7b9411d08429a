package storage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"aksdrift/audit/analysis"
	"aksdrift/audit/analysis/findings"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Finding is a finding with hits that it was folded from, oldest first.
type Finding struct {
	model.Finding
	Hits []findings.Hit
}

// Findings returns those of some analyses that were seen or resolved in a period, and those about a state that are open.
// A loop that has run for a year has hundreds of hits, so each finding comes only with those of the period, its first, its last
// and the one that its message tells of. With ignoring, one that cites changes has them all, since ignore rules may reword it.
func (s *Store) Findings(ctx context.Context, analyses []string, period model.Interval, ignoring bool) ([]Finding, error) {
	least := usedAlways
	if ignoring {
		least = usedByIgnoreRules
	}
	wanted := fmt.Sprintf("used >= %d OR last_time >= %d AND first_time <= %d", least, period.From, period.To)
	where := &condition{}
	where.and("analysis_id IN (%s)", where.histories(analyses))
	where.and("standing = 1 OR first_seen <= %[2]d AND (last_seen >= %[1]d OR resolved_at >= %[1]d)", period.From, period.To)
	var all []Finding
	err := s.read(ctx, func(q *session) { all = q.findings(where, wanted) })
	return all, err
}

// FindingsByID returns the findings whose IDs begin so.
func (s *Store) FindingsByID(ctx context.Context, prefix string) (all []Finding, err error) {
	where := &condition{}
	where.and("id >= %s AND id < %s", where.text(prefix), where.text(prefix+"~"))
	err = s.read(ctx, func(q *session) { all = q.findings(where, "1 = 1") })
	return all, err
}

// CitedEntries returns the IDs of the entries that findings cite.
func (s *Store) CitedEntries(ctx context.Context) (map[string]bool, error) {
	cited := map[string]bool{}
	err := s.read(ctx, func(q *session) {
		for _, hit := range q.hits("1 = 1") {
			for _, c := range hit.Citations {
				cited[c.Entry] = true
			}
		}
	})
	return cited, err
}

// findings gives one on a resource that several clusters share once.
func (q *session) findings(where *condition, wantedHits string) []Finding {
	type key struct {
		analysis int64
		finding  string
	}
	var k key
	var data []byte
	hits := map[key][]findings.Hit{}
	q.each("SELECT analysis_id, finding_id, data FROM hits WHERE ("+wantedHits+") AND (analysis_id, finding_id) IN "+
		"(SELECT analysis_id, id FROM findings WHERE "+
		where.String()+")", where.args, list(&k.analysis, &k.finding, &data), func() {
		hits[k] = append(hits[k], q.unpackHit(data))
	})
	var all []Finding
	q.each("SELECT analysis_id, id, data FROM findings WHERE "+where.String(),
		where.args, list(&k.analysis, &k.finding, &data), func() {
			f := Finding{Hits: sortedHits(hits[k])}
			q.decode(data, &f.Finding)
			all = append(all, f)
		})
	slices.SortFunc(all, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Cluster, b.Cluster)) })
	return slices.CompactFunc(all, func(a, b Finding) bool { return a.ID == b.ID })
}

func (q *session) replaceFindings(analysisID int64, result analysis.Result) {
	where := &condition{}
	where.and("analysis_id = %s", where.number(analysisID))
	q.replaceRows(analysisID, where, "findings", "id, first_seen, last_seen, resolved_at, standing, data",
		lists.Map(result.Findings, func(f model.Finding) []any {
			standing := flag(f.Lasting && f.Status == model.Open)
			return list(f.ID, int64(f.FirstSeen), int64(f.LastSeen), int64(f.ResolvedAt), standing, string(q.encode(f)))
		}))
}

// replaceRows replaces some of an analysis's rows in a table, and leaves alone the ones that are as stored.
// It packs the values that are bytes.
func (q *session) replaceRows(analysisID int64, where *condition, name, columns string, rows [][]any) {
	wanted := map[int64]bool{}
	var digest int64
	q.each("SELECT digest FROM "+name+" WHERE "+where.String(), where.args, list(&digest), func() { wanted[digest] = false })
	added := newTable(name, "analysis_id, digest, "+columns)
	for _, row := range rows {
		digest := digestOf(row)
		if _, stored := wanted[digest]; !stored {
			for i, value := range row {
				if data, isBytes := value.([]byte); isBytes {
					row[i] = pack(data)
				}
			}
			added.add(append(list(analysisID, digest), row...)...)
		}
		wanted[digest] = true
	}
	if stale := lists.Filter(lists.SortedKeys(wanted), func(digest int64) bool { return !wanted[digest] }); len(stale) > 0 {
		where.and("digest IN (%s)", where.numbers(stale))
		q.exec("DELETE FROM "+name+" WHERE "+where.String(), where.args...)
	}
	q.insert(added)
}
