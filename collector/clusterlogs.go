package collector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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

var clusterLogWindows = logSource{retention: 730 * day, overlap: 10 * time.Minute, step: day}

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
}

// readAll asks once for all the clusters that lack the same times. One that is new to the store has its past read alone.
func (t *tableReader) readAll(ctx context.Context) error {
	covered := t.coveredByCluster()
	windowsOf := func(cluster string) []model.Interval {
		return clusterLogWindows.windows(t.since(), t.now, covered[cluster])
	}
	for _, clusters := range lists.GroupBy(t.table.clusters, func(id string) string { return fmt.Sprint(windowsOf(id)) }) {
		for _, window := range windowsOf(clusters[0]) {
			if err := t.readWindow(ctx, clusters, window); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tableReader) coveredByCluster() map[string][]model.Interval {
	t.mu.Lock()
	defer t.mu.Unlock()
	covered := map[string][]model.Interval{}
	for _, c := range t.coverage {
		if c.Feed == t.table.feed && c.Scope == t.table.scope() {
			covered[c.Resource] = append(covered[c.Resource], c.Interval)
		}
	}
	return covered
}

// readWindow stores a window with its coverage, in halves if it comes back partial.
func (t *tableReader) readWindow(ctx context.Context, clusters []string, window model.Interval) error {
	take := func(record frame.Record) error { return t.take(ctx, record) }
	err := t.azure.ClusterLog(ctx, t.table.guid, t.table.name, t.table.feed, clusters, window, take)
	switch {
	case errors.Is(err, azure.ErrPartial) && window.To.Sub(window.From) > shortestWindow:
		middle := window.From + (window.To-window.From)/2
		if err := t.readWindow(ctx, clusters, model.Interval{From: window.From, To: middle}); err != nil {
			return err
		}
		return t.readWindow(ctx, clusters, model.Interval{From: middle, To: window.To})
	case err != nil:
		return err
	}
	window.To = min(window.To, t.now.Add(-model.Lag))
	for _, cluster := range clusters {
		if window.From < window.To {
			t.out.batch.Coverage = append(t.out.batch.Coverage, model.Coverage{
				Feed: t.table.feed, Scope: t.table.scope(), Types: model.AnyType, Resource: cluster, Interval: window,
			})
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
		err := table.err
		if err == nil {
			second := model.Interval{From: d.now.Add(-time.Second), To: d.now}
			err = d.azure.ClusterLog(ctx, table.guid, table.name, table.feed, table.clusters, second, func(frame.Record) error {
				return nil
			})
		}
		switch {
		case azure.Forbidden(err):
			d.note(table.title(), Limited, d.assignReader(table.workspace), "%v", err)
		case err != nil:
			d.note(table.title(), Limited, "", "%v", err)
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
