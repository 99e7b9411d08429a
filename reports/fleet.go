package reports

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

func (f Fleet) layOut(w words) *document {
	w = f.words(w)
	w.several = false // The table says where.
	d := f.begin(w, "Overview of")
	d.add(block{Chart: w.chart(f.Activity, f.Gaps)})

	all, open := map[string][]model.Finding{}, map[string][]model.Finding{}
	for _, finding := range f.Findings {
		all[finding.Cluster] = append(all[finding.Cluster], finding)
	}
	for _, findings := range f.openByCluster() {
		open[findings[0].Cluster] = findings
	}
	clusters := slices.SortedStableFunc(slices.Values(f.Clusters), func(a, b ClusterSummary) int {
		return cmp.Or(worseFirst(open[a.ID], open[b.ID]), b.Review.Unreviewed-a.Review.Unreviewed)
	})
	t := newTable("Cluster", "Findings", "#Changes", "#Unreviewed", "#Routine", "#No-ops", "#Unknown", "#Failed")
	from, to := w.site.page(len(clusters))
	for _, c := range clusters[from:to] {
		changes := c.Review.total()
		if c.ID == "" {
			changes += len(f.outsideClusters()) // They await no review.
		}
		counts := numbers(changes, c.Review.Unreviewed, c.Routine, c.Summary.NoOps, c.Summary.Unknown, c.Summary.Failed)
		t.add(append([]span{w.clusterLink(c.ID, w.clusters[c.ID]), {}}, counts...)...)
		lists.Last(t.Rows)[1] = w.findingCounts(c.ID, all[c.ID])
	}
	if len(clusters) > 0 {
		d.add(block{Table: t})
	}
	w.site.pager(d, len(clusters))
	d.footnote(w.limits(f.Scope))
	return d
}

// findingCounts gives a badge for the open findings of each severity, and quiet ones for those that are settled.
func (w words) findingCounts(cluster string, findings []model.Finding) line {
	label := func(f model.Finding) string {
		if f.NeedsAttention() {
			return string(f.Severity)
		}
		return standing(f, 0)
	}
	var badges line
	for _, alike := range lists.GroupBy(findings, label) {
		badge := toned(quiet, fmt.Sprintf("%d %s", len(alike), label(alike[0])))
		if alike[0].NeedsAttention() {
			badge.Tone = severityTones[alike[0].Severity]
		}
		badges = append(badges, w.linked(badge, "/findings", url.Values{"cluster": {cluster}}), plain(" "))
	}
	return badges
}
