package collector

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"aksdrift/collector/internal/azure"
	"aksdrift/collector/internal/decode"
	"aksdrift/collector/internal/frame"
	"aksdrift/collector/internal/kubelog"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// clusterLogSource reads the control-plane logs that clusters send to workspaces. They only explain changes and prove
// none, so what cannot be read is a note, and fails no run.
type clusterLogSource struct{}

func (clusterLogSource) plan(r *run) []Reading {
	if silent := r.logs.without(logCategories[model.FeedKubeAudit]...); len(silent) > 0 {
		r.warn("no Kubernetes audit log reaches a workspace from %s, so who edited a Service is not known; "+
			"`aksdrift doctor` tells how to turn it on", clusterNames(silent))
	}
	if failed := lists.Filter(r.logs.clusters, func(c *loggedCluster) bool { return c.err != nil }); len(failed) > 0 {
		ids := lists.Map(failed, func(c *loggedCluster) string { return c.id })
		r.warn("the control-plane logs of %s cannot be found: %v", clusterNames(ids), failed[0].err)
	}
	var readings []Reading
	for _, table := range r.logs.tables {
		reading := Reading{Feed: table.feed, Scope: table.scope()}
		switch {
		case table.err != nil:
			r.warn("%s: %v", table.title(), table.err)
		case !slices.Contains(readings, reading):
			readings = append(readings, reading)
		}
	}
	return readings
}

// without returns the clusters that are known to send none of these categories to a workspace.
func (l clusterLogs) without(categories ...string) []string {
	var ids []string
	for _, c := range l.clusters {
		if c.err == nil && !slices.ContainsFunc(categories, c.sends) {
			ids = append(ids, c.id)
		}
	}
	return ids
}

func (t *logTable) title() string {
	return fmt.Sprintf("%s of %s (%s in the workspace %s)", t.feed.Title(), clusterNames(t.clusters), t.name, arm.Name(t.workspace))
}

func clusterNames(ids []string) string {
	const most = 5
	names := strings.Join(lists.Map(ids[:min(len(ids), most)], arm.Name), ", ")
	switch {
	case len(ids) > most:
		return fmt.Sprintf("clusters %s and %d more", names, len(ids)-most)
	case len(ids) > 1:
		return "clusters " + names
	}
	return "cluster " + names
}

func (clusterLogSource) read(ctx context.Context, r *run, reading Reading, out *batcher) error {
	for _, table := range r.logs.tables {
		if table.err != nil || table.feed != reading.Feed || table.scope() != reading.Scope {
			continue
		}
		reader := tableReader{run: r, table: table, out: out}
		if err := reader.readAll(ctx); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			r.warn("%s: %v", table.title(), err)
		}
	}
	return nil
}

type tableReader struct {
	*run
	table   *logTable
	decoder decode.Decoder
	out     *batcher
	first   firstRows
}

// firstRows has the time of the first row by cluster and category, which is as in model.Coverage.Types. An empty
// answer proves nothing about the time before: the log may have been off, or the table protected.
type firstRows map[string]map[string]model.Time

func (r *run) findFirstRows(ctx context.Context, table *logTable, span model.Interval) (firstRows, error) {
	first := firstRows{}
	var decoder decode.Decoder
	note := func(record frame.Record) error {
		row, err := decoder.Origin(record)
		if err != nil {
			return err
		}
		if first[row.Resource] == nil {
			first[row.Resource] = map[string]model.Time{}
		}
		category := cmp.Or(row.Category, model.AnyType)
		first[row.Resource][category] = min(row.Time, cmp.Or(first[row.Resource][category], model.End))
		return nil
	}
	return first, readInHalves([]model.Interval{span}, func(part model.Interval) error {
		return r.azure.FirstRows(ctx, table.guid, table.name, table.feed, table.clusters, part, note)
	})
}

// lack says which of the clusters have no row at all, or returns "".
func (f firstRows) lack(clusters []string) string {
	silent := lists.Filter(clusters, func(id string) bool { return f[id] == nil })
	if len(silent) == 0 {
		return ""
	}
	return "it shows no row of " + clusterNames(silent) + ": the log is new or idle, or the table is protected"
}

// readAll asks once for all the clusters that lack the same times. One that is new to the store has its past read alone.
func (t *tableReader) readAll(ctx context.Context) (err error) {
	span := model.Interval{From: max(t.since(), t.now.Add(-workspaceWindows.retention)).Add(-day), To: t.now}
	if t.first, err = t.findFirstRows(ctx, t.table, span); err != nil {
		return err
	}
	if lack := t.first.lack(t.table.clusters); lack != "" {
		t.warn("%s: %s", t.table.title(), lack)
	}
	covered := t.coveredByCluster()
	windowsOf := func(cluster string) []model.Interval { return workspaceWindows.windows(t.run, covered[cluster]) }
	for _, clusters := range lists.GroupBy(t.table.clusters, func(id string) string { return fmt.Sprint(windowsOf(id)) }) {
		read := func(window model.Interval) error { return t.readWindow(ctx, clusters, window) }
		if err := readInHalves(windowsOf(clusters[0]), read); err != nil {
			return err
		}
	}
	return nil
}

// coveredByCluster returns what need not be read: what is stored of this table's categories and, for a cluster that
// has any, the time before its first row.
func (t *tableReader) coveredByCluster() map[string][]model.Interval {
	covered := map[string][]model.Interval{}
	for _, c := range t.coverageOf(t.table.feed, t.table.scope()) {
		if _, held := t.first[c.Resource][c.Types]; held || c.Types == model.AnyType {
			covered[c.Resource] = append(covered[c.Resource], c.Interval)
		}
	}
	for cluster, byCategory := range t.first {
		if covered[cluster] != nil {
			before := model.Interval{From: model.Beginning, To: slices.Min(slices.Collect(maps.Values(byCategory)))}
			covered[cluster] = append(covered[cluster], before)
		}
	}
	return covered
}

// readWindow stores a window with its coverage.
func (t *tableReader) readWindow(ctx context.Context, clusters []string, window model.Interval) error {
	take := func(record frame.Record) error { return t.take(ctx, record) }
	if err := t.azure.ClusterLog(ctx, t.table.guid, t.table.name, t.table.feed, clusters, window, take); err != nil {
		return err
	}
	for _, cluster := range clusters {
		for category, first := range t.first[cluster] {
			if held := t.settled(model.Interval{From: max(window.From, first), To: window.To}); held.From < held.To {
				t.out.batch.Coverage = append(t.out.batch.Coverage, model.Coverage{
					Feed: t.table.feed, Scope: t.table.scope(), Types: category, Resource: cluster, Interval: held,
				})
			}
		}
	}
	return t.out.flush(ctx)
}

func (t *tableReader) take(ctx context.Context, record frame.Record) error {
	for _, item := range t.decoder.Decode(record) {
		if item.Err != nil {
			t.out.tally.Skipped++
			t.warn("%s: row %d of an answer: %v", t.table.title(), record.Row, item.Err)
		} else if err := t.out.add(ctx, item, ""); err != nil {
			return err
		}
	}
	return nil
}

// check has nothing to do: checkClusterLogs also tells of the clusters and tables that have no reading.
func (clusterLogSource) check(context.Context, *doctor, []Reading) {}

func (d *doctor) checkClusterLogs(ctx context.Context) {
	for _, c := range d.logs.clusters {
		name := "control-plane logs of cluster " + arm.Name(c.id)
		missing := lists.Filter([]string{kubelog.AuditAdmin, kubelog.Autoscaler, kubelog.CloudController},
			func(category string) bool {
				return !c.sends(category) && (category != kubelog.AuditAdmin || !c.sends(kubelog.Audit))
			})
		switch {
		case c.err != nil:
			d.note(name, Limited, "", "cannot tell where they go: %v", c.err)
		case len(missing) > 0:
			d.note(name, Limited, logsCommand(c.id, missing), "no workspace receives %s, so some changes will have no cause. "+
				"Ingestion is billed, and the audit log of even a quiet cluster is some 0.4 GB a day", strings.Join(missing, ", "))
		}
	}
	for _, table := range d.logs.tables {
		var first firstRows
		err := table.err
		if err == nil {
			first, err = d.findFirstRows(ctx, table, model.Interval{From: d.now.Add(-day), To: d.now})
		}
		switch lack := first.lack(table.clusters); {
		case azure.Forbidden(err):
			d.note(table.title(), Limited, d.assignReader(table.workspace), "%v", err)
		case err != nil:
			d.note(table.title(), Limited, "", "%v", err)
		case lack != "":
			d.note(table.title(), Limited, "", "for the last day %s", lack)
		default:
			d.note(table.title(), Healthy, "", "it can be read")
		}
	}
}

func logsCommand(cluster string, categories []string) string {
	logs := lists.Map(categories, func(category string) string { return `{"category":"` + category + `","enabled":true}` })
	return "az monitor diagnostic-settings create --name aksdrift-causes --resource " + shellWord(cluster) +
		" --workspace WORKSPACE_RESOURCE_ID --export-to-resource-specific true --logs '[" + strings.Join(logs, ",") + "]'"
}
