package storage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"aksdrift/audit/analysis"
	"aksdrift/audit/analysis/findings"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// hitUse tells when a hit is read for a period that it is not in. Its numbers are stored.
type hitUse int64

const (
	usedInItsPeriod hitUse = iota
	usedByIgnoreRules
	usedAlways
)

// hitRole tells who reads a row of hits. Its numbers are stored.
type hitRole int64

const (
	currentHit    hitRole = iota // analyses and reports
	summaryHit                   // analyses
	summarisedHit                // reports, and an analysis that the summaries do not hold for
)

// summaryStamp is what a summary has for its finding_id, so that reports pass it over and an analysis knows if it holds.
func (q *session) summaryStamp(acknowledgements []model.Acknowledgement) string {
	return fmt.Sprint("summary ", model.Digest(string(q.encode(acknowledgements))))
}

// loadHits gives an analysis those that the last one left.
func (q *session) loadHits(in *AnalysisInput) {
	id := historyID(in.of.Key)
	in.summarised = !q.one("SELECT 1 FROM hits WHERE analysis_id = $1 AND role = $2 AND (last_time >= $3 OR finding_id <> $4)",
		list(id, int64(summaryHit), int64(in.From.Add(-findings.SummaryMargin)), q.summaryStamp(in.Acknowledgements)), new(int))
	older := summarisedHit
	if in.summarised {
		older = summaryHit
	}
	in.Hits = q.hits("analysis_id = $1 AND role IN ($2, $3)", id, int64(currentHit), int64(older))
}

func (q *session) replaceHits(in *AnalysisInput, result analysis.Result) {
	var summaries [][]any
	var current []findings.Hit
	for _, hit := range result.Hits {
		if hit.Summary {
			summaries = append(summaries, q.hitRow(hit, q.summaryStamp(in.Acknowledgements), usedInItsPeriod, summaryHit))
		} else {
			current = append(current, hit)
		}
	}
	where := &condition{}
	where.and("analysis_id = %s", where.number(historyID(in.of.Key)))
	if in.summarised {
		where.and("role IN (%d, %d)", currentHit, summaryHit)
	} else {
		where.and("role IN (%d, %d, %d)", currentHit, summaryHit, summarisedHit)
	}
	q.replaceRows(historyID(in.of.Key), where, "hits", "finding_id, first_time, last_time, used, role, data",
		append(summaries, q.hitRows(result, current)...))
}

func (q *session) hitRow(hit findings.Hit, finding string, use hitUse, role hitRole) []any {
	data, err := json.Marshal(hit, jsontext.AllowInvalidUTF8(true))
	q.check(err)
	return list(finding, int64(hit.Citations[0].Time), int64(lists.Last(hit.Citations).Time), int64(use), int64(role), data)
}

// hitRows returns the rows of a result's current hits, and of those that it has summarised.
func (q *session) hitRows(result analysis.Result, current []findings.Hit) [][]any {
	messages := map[string]string{}
	for _, f := range result.Findings {
		messages[f.ID] = f.Message
	}
	var rows [][]any
	for _, hit := range result.Summarised {
		rows = append(rows, q.hitRow(hit, hit.Finding, usedInItsPeriod, summarisedHit))
	}
	for _, hits := range lists.GroupBy(current, func(hit findings.Hit) string { return hit.Finding }) {
		first, last := slices.MinFunc(hits, compareHitTimes).Time, slices.MaxFunc(hits, compareHitTimes).Time
		told := last
		for _, hit := range hits {
			if hit.Leads(messages[hit.Finding]) {
				told = hit.Time
			}
		}
		least := usedInItsPeriod
		if slices.ContainsFunc(hits, citesChanges) {
			least = usedByIgnoreRules
		}
		for _, hit := range hits {
			use := least
			if hit.Time == first || hit.Time == last || hit.Time == told {
				use = usedAlways
			}
			rows = append(rows, q.hitRow(hit, hit.Finding, use, currentHit))
		}
	}
	return rows
}

func citesChanges(hit findings.Hit) bool {
	return slices.ContainsFunc(hit.Citations, func(c findings.Citation) bool { return len(c.Paths) > 0 })
}

func (q *session) unpackHit(data []byte) findings.Hit {
	var hit findings.Hit
	q.check(json.Unmarshal(q.unpack(codec, data), &hit))
	return hit
}

func (q *session) hits(where string, args ...any) []findings.Hit {
	var all []findings.Hit
	var data []byte
	q.each("SELECT data FROM hits WHERE "+where+" ORDER BY digest", args, list(&data), func() {
		all = append(all, q.unpackHit(data))
	})
	return sortedHits(all)
}

func sortedHits(hits []findings.Hit) []findings.Hit {
	slices.SortStableFunc(hits, compareHitTimes)
	return hits
}

func compareHitTimes(a, b findings.Hit) int { return cmp.Compare(a.Time, b.Time) }
