package query

import (
	"cmp"
	"context"
	"slices"

	"aksdrift/audit"
	"aksdrift/audit/analysis/findings"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/reports/review"
)

// findingsOf is a period's findings after the user's review, most urgent first.
type findingsOf struct {
	shown []model.Finding
	// silenced counts the others by the position of the rule that silenced each.
	silenced map[int]int
}

// findings returns those that were seen or resolved in a period, and those about a state that are open.
func (q *reading) findings(ctx context.Context, period model.Interval) (findingsOf, error) {
	stored, err := q.Store.Findings(ctx, q.analyses(), period, len(q.review.Rules.Ignore) > 0)
	if err != nil {
		return findingsOf{}, err
	}
	fromFiles, err := q.findingsFromFiles(ctx, period)
	if err != nil {
		return findingsOf{}, err
	}
	all := slices.Concat(stored, fromFiles)
	return q.reviewFindings(ctx, lists.Filter(all, func(f model.Finding) bool { return belongsTo(f, period) }))
}

func belongsTo(f model.Finding, period model.Interval) bool {
	seenThen := slices.ContainsFunc(f.Citations(), func(c model.Citation) bool { return period.Holds(c.Time) })
	return f.Standing() || seenThen || f.Status == model.Resolved && period.Holds(f.ResolvedAt)
}

func (q *reading) reviewFindings(ctx context.Context, all []model.Finding) (findingsOf, error) {
	var ids []string
	if q.review.NeedsCitedEntries() {
		for _, f := range all {
			ids = append(ids, f.Entries...)
			ids = append(ids, lists.Map(f.Citations(), func(c model.Citation) string { return c.Entry })...)
		}
	}
	cited, err := q.entriesByID(ctx, ids)
	result := findingsOf{silenced: map[int]int{}}
	for _, f := range all {
		f, stands := q.review.Finding(f, cited)
		if !stands {
			continue
		}
		if rule := q.review.SilencedBy(f, cited); rule >= 0 {
			result.silenced[rule]++
		} else {
			result.shown = append(result.shown, f)
		}
	}
	slices.SortFunc(result.shown, func(a, b model.Finding) int {
		return cmp.Or(urgency(b)-urgency(a), cmp.Compare(b.LastSeen, a.LastSeen), cmp.Compare(a.ID, b.ID))
	})
	return result, err
}

// urgency puts every open finding before those that are resolved or acknowledged.
func urgency(f model.Finding) int {
	if f.NeedsAttention() {
		return model.Critical.Rank() + f.Severity.Rank()
	}
	return f.Severity.Rank()
}

// findingsFromFiles returns those that need one of the user's files, and so are not stored.
func (q *reading) findingsFromFiles(ctx context.Context, period model.Interval) ([]model.Finding, error) {
	all, err := q.againstPriorities(ctx, period)
	if err != nil || len(q.Opinions.ChangeControl) == 0 {
		return all, err
	}
	sel := q.in(review.WholeWeeks(period))
	sel.Notable = true
	entries, err := q.entries(ctx, sel)
	if err != nil {
		return nil, err
	}
	writers, err := q.candidatesOf(ctx, entries)
	return append(all, q.review.Unapproved(entries, writers)...), err
}

// candidatesOf returns the writes that change control must look at where no one writer is known.
func (q *reading) candidatesOf(ctx context.Context, entries []reports.Entry) (map[string]model.Entry, error) {
	var ids []string
	for _, e := range entries {
		if len(q.Opinions.ChangeControl) > 0 && !e.Routine {
			ids = append(ids, e.Candidates...)
		}
	}
	return q.entriesByID(ctx, ids)
}

// againstPriorities analyses whole weeks, as change control does, so that a finding is the same whatever period shows it.
func (q *reading) againstPriorities(ctx context.Context, period model.Interval) ([]model.Finding, error) {
	var all []model.Finding
	for _, cluster := range q.clusters {
		priorities, given := q.prioritiesOf(cluster)
		if !given {
			continue
		}
		entries, err := audit.Timeline(ctx, q.Store, cluster, review.WholeWeeks(period).From)
		if err != nil {
			return nil, err
		}
		all = append(all, q.review.FoldByWeek(cluster, findings.AgainstPriorities(entries, priorities))...)
	}
	return all, nil
}

func (r *Reader) prioritiesOf(cluster string) (findings.Priorities, bool) {
	for _, name := range lists.SortedKeys(r.Priorities) {
		if name != "*" && arm.Matches(name, cluster) {
			return r.Priorities[name], true
		}
	}
	priorities, given := r.Priorities["*"]
	return priorities, given
}

// mark notes on entries the findings that cite them, and whether each has been signed off.
func (q *reading) mark(ctx context.Context, entries []reports.Entry, found findingsOf) error {
	writers, err := q.candidatesOf(ctx, entries)
	q.review.Mark(entries, found.shown, writers)
	return err
}
