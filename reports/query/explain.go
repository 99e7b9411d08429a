package query

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/storage"
)

var correlationID = regexp.MustCompile(`^[0-9a-f]{8}-[0-9a-f-]+$`)

// Explain returns an entry with the evidence behind it. It takes the beginning of the ID of an entry or a finding, or a
// correlation ID, of whose entries it picks the most telling.
func (r *Reader) Explain(ctx context.Context, id string) (reports.Explanation, error) {
	var x reports.Explanation
	q, err := r.begin(ctx, Scope{})
	if err != nil {
		return x, err
	}
	entries, finding, err := q.lookUp(ctx, id, true)
	if err != nil {
		return x, err
	}
	lead := len(entries) - 1
	if finding == nil {
		lead = max(0, slices.IndexFunc(entries, func(e reports.Entry) bool {
			return slices.Contains(realVerdicts, e.Verdict) && !e.Routine
		}))
	}
	history := q.byKey[model.HistoryOf(entries[lead].Resource)]
	if len(entries) == 1 && history.Key != "" {
		q.selection = q.beside(history)
	}
	found, err := q.findings(ctx, model.Interval{From: entries[0].Time, To: lists.Last(entries).Time})
	if err != nil {
		return x, err
	}
	if err := q.mark(ctx, entries, found); err != nil {
		return x, err
	}
	x.Entry, x.Related = entries[lead], slices.Delete(slices.Clone(entries), lead, lead+1)
	x.ClusterName = reports.ClusterName(x.Entry.Cluster, q.allClusters)
	x.Findings = citing(found.shown, entries[lead:lead+1])
	if finding != nil {
		x.Findings, x.OfFinding = []model.Finding{*finding}, true
	}
	if x.NoCause, err = q.noCause(ctx, x.Entry); err != nil {
		return x, err
	}
	return x, q.addEvidence(ctx, &x, history)
}

// lookUp returns the one entry or finding whose ID begins so, a finding with its entries. Where correlations count, it
// returns all the entries of one.
func (q *reading) lookUp(ctx context.Context, id string, correlations bool) ([]reports.Entry, *model.Finding, error) {
	const shortest = 3
	id = strings.ToLower(strings.TrimSpace(id))
	if len(id) < shortest {
		return nil, nil, usage("give at least %d characters of an ID; the timeline and the report show them", shortest)
	}
	if correlations && correlationID.MatchString(id) {
		sel := q.in(allTime)
		sel.Correlation = id
		entries, err := q.entries(ctx, sel)
		if err == nil && len(entries) == 0 {
			err = usage("no entry has the correlation ID %s", id)
		}
		return entries, nil, err
	}
	entries, err := q.entries(ctx, storage.Selection{IDPrefix: id})
	if err != nil {
		return nil, nil, err
	}
	found, err := q.findingsByID(ctx, id, len(entries) == 0)
	switch {
	case err != nil:
		return nil, nil, err
	case len(entries)+len(found) == 0:
		return nil, nil, usage("no entry's or finding's ID begins with %q; the timeline and the report show them", id)
	case len(entries)+len(found) > 1:
		return nil, nil, ambiguous(id, entries, found)
	case len(entries) == 1:
		return entries, nil, nil
	}
	entries, err = q.entries(ctx, storage.Selection{IDs: found[0].Entries})
	if err == nil && len(entries) == 0 {
		err = usage("the entries of finding %s are no longer stored; `aksdrift reaudit` brings it up to date", id)
	}
	return entries, &found[0], err
}

// findingsByID finds one that is silenced or ignored too. With thorough set, it also looks through all that the user's
// files give.
func (q *reading) findingsByID(ctx context.Context, prefix string, thorough bool) ([]model.Finding, error) {
	found, err := q.Store.FindingsByID(ctx, prefix)
	if err == nil && len(found) == 0 && thorough {
		found, err = q.findingsFromFiles(ctx, allTime)
		found = lists.Filter(found, func(f model.Finding) bool { return strings.HasPrefix(f.ID, prefix) })
	}
	return lists.Map(found, func(f model.Finding) model.Finding {
		named, _ := q.review.Finding(f, nil)
		return named
	}), err
}

func ambiguous(prefix string, entries []reports.Entry, found []model.Finding) error {
	const mostListed = 10
	lines := lists.Map(entries, func(e reports.Entry) string {
		return fmt.Sprintf("%s  %s  %s", e.ID, e.Time.UTC().Format(time.DateTime), arm.Short(e.Resource))
	})
	for _, f := range found {
		lines = append(lines, fmt.Sprintf("%s  %s  %s", f.ID, f.Rule, arm.Short(f.Resource)))
	}
	return usage("%d IDs begin with %q, among them:\n  %s", len(lines),
		prefix, strings.Join(lines[:min(len(lines), mostListed)], "\n  "))
}
