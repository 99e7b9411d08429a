package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"aksdrift/audit"
	"aksdrift/diffing"
	"aksdrift/internal/config"
	"aksdrift/internal/findings"
	"aksdrift/reports"
	"aksdrift/storage"
)

// Report gives the account of a period.
func (r *Reader) Report(ctx context.Context, scope Scope) (reports.Report, error) {
	p, err := r.periodAndAfter(ctx, scope)
	if err != nil {
		return reports.Report{}, err
	}
	report := reports.Report{Scope: p.scope, Findings: p.findings(), Noise: noise(p.entries), Activity: activity(p.entries), Unjudged: map[string]int{}}
	report.Drift, report.Undone = net(p.entries)
	report.Rules = p.opinions.uses()
	for _, name := range slices.Sorted(maps.Keys(r.Priorities)) {
		if p.whole && name != "*" && !slices.ContainsFunc(p.clusters, func(id string) bool { return config.Names(name, id) }) {
			report.Notes = append(report.Notes, fmt.Sprintf("No cluster is named %q, so its file under priority-expanders was not used.", name))
		}
	}
	clusters := map[string]*reports.Summary{}
	for _, cluster := range p.clusters {
		clusters[cluster] = &reports.Summary{}
	}
	for _, e := range p.entries {
		if clusters[e.Cluster] == nil {
			clusters[e.Cluster] = &reports.Summary{}
		}
		tally(&report.Summary, e)
		tally(clusters[e.Cluster], e)
		switch {
		case slices.Contains(realVerdicts, e.Verdict) || e.Verdict == audit.Failed:
			report.Entries = append(report.Entries, e)
		case e.Verdict == audit.Unknown && e.Kind == audit.KindWrite:
			report.Unjudged[e.Reason]++
		}
	}
	for _, id := range slices.Sorted(maps.Keys(clusters)) {
		report.Clusters = append(report.Clusters, reports.ClusterSummary{ID: id, Summary: *clusters[id]})
	}
	return report, r.addTrend(ctx, p, &report)
}

func (r *Reader) periodAndAfter(ctx context.Context, scope Scope) (*period, error) {
	s, err := r.choose(ctx, scope)
	if err != nil {
		return nil, err
	}
	after := s.in(audit.Interval{From: scope.Period.To + 1, To: storage.End})
	after.Verdicts = append([]audit.Verdict{audit.Failed}, realVerdicts...)
	later, err := r.Store.Entries(ctx, after)
	if err != nil {
		return nil, err
	}
	return r.load(ctx, s, scope.Period, later...)
}

func tally(s *reports.Summary, e reports.Entry) {
	switch {
	case e.Kind == audit.KindWrite:
		if s.Count(e.Verdict, 1); e.Reason == audit.ReasonNoChange {
			s.ProbablyNoOps++
		} else if e.Routine && e.Verdict == audit.Changed {
			s.Routine++
		}
	case e.Kind == audit.KindAction:
		s.Actions++
	case e.Kind == audit.KindObserved && slices.Contains(realVerdicts, e.Verdict) && !e.Routine:
		s.Observed++
	}
}

func (r *Reader) addTrend(ctx context.Context, p *period, report *reports.Report) error {
	before := audit.Interval{From: 2*p.scope.Since - p.scope.Until, To: p.scope.Since - 1}
	if !slices.ContainsFunc(p.coverage, func(c audit.Coverage) bool { return holdsEvents(c.Feed) && c.From <= before.To && c.To >= before.From }) {
		return nil
	}
	counts, err := r.Store.Count(ctx, p.in(before))
	report.Previous = &reports.Summary{}
	for verdict, n := range counts {
		report.Previous.Count(verdict, n)
	}
	report.PreviousPartial = len(p.gaps(before)) > 0 || slices.ContainsFunc(p.histories, func(h storage.History) bool { return h.SealedUntil > max(before.From, 0) })
	return err
}

func (p *period) findings() []audit.Finding {
	var all []audit.Finding
	for _, g := range p.groups {
		for _, f := range findings.Find(g) {
			actors := func() (actors []audit.Actor) {
				for _, e := range slices.Concat(g.Earlier, g.Entries, g.Later) {
					if slices.Contains(f.Entries, e.ID) {
						actors = append(actors, e.Actor)
					}
				}
				return actors
			}
			if !p.opinions.silences(f, actors) {
				all = append(all, f)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b audit.Finding) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.Status, b.Status))
	})
	return all
}

// noise counts the writes that changed nothing, or probably nothing, by actor and cause, most first.
func noise(entries []reports.Entry) []reports.Noise {
	type writer struct{ id, cause string }
	positions := map[writer]int{}
	var all []reports.Noise
	for _, e := range entries {
		cause := e.Cause()
		if e.Reason == audit.ReasonNoChange {
			cause = e.Reason
		}
		if cause == "" || e.Kind != audit.KindWrite {
			continue
		}
		key := writer{e.Actor.ID, cause}
		if _, ok := positions[key]; !ok {
			positions[key], all = len(all), append(all, reports.Noise{Actor: e.Actor, Cause: cause})
		}
		n := &all[positions[key]]
		n.Writes++
		if !slices.ContainsFunc(n.Resources, func(id string) bool { return len(id) == len(e.Resource) && strings.EqualFold(id, e.Resource) }) {
			n.Resources = append(n.Resources, e.Resource)
		}
		for _, reason := range slices.Concat(e.Suppressed, e.Unknown) {
			if field := lastName(reason.Path); reason.Reason == cause && cause != diffing.UserRule && field != "" && !slices.Contains(n.Fields, field) {
				n.Fields = append(n.Fields, field)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b reports.Noise) int { return b.Writes - a.Writes })
	return all
}

// lastName returns the property that a path ends in, or "" where it ends in an item.
func lastName(path diffing.Path) string {
	if strings.HasSuffix(string(path), "]") {
		return ""
	}
	return string(path[strings.LastIndexByte(string(path), '.')+1:])
}

const mostBuckets = 60

var bucketSizes = []time.Duration{time.Minute, 5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, 24 * time.Hour}

// activity counts writes in even steps from the first to the last, whatever the period asked for.
func activity(entries []reports.Entry) []reports.Bucket {
	writes := func(e reports.Entry) bool { return e.Kind == audit.KindWrite }
	first := slices.IndexFunc(entries, writes)
	if first < 0 {
		return []reports.Bucket{}
	}
	last := len(entries) - 1
	for !writes(entries[last]) {
		last--
	}
	span := entries[last].Time.Sub(entries[first].Time)
	size := (span/mostBuckets/(24*time.Hour) + 1) * 24 * time.Hour
	if i := slices.IndexFunc(bucketSizes, func(size time.Duration) bool { return span < size*mostBuckets }); i >= 0 {
		size = bucketSizes[i]
	}
	var buckets []reports.Bucket
	next := audit.TimeOf(entries[first].Time.UTC().Truncate(min(size, 24*time.Hour)))
	for _, e := range entries[first : last+1] {
		for ; next <= e.Time; next = next.Add(size) {
			buckets = append(buckets, reports.Bucket{Interval: audit.Interval{From: next, To: next.Add(size)}})
		}
		tally(&buckets[len(buckets)-1].Summary, e)
	}
	return buckets
}
