package collector

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aksdrift/collector/internal/azure"
	"aksdrift/collector/internal/kubelog"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// logCategories are those that give each feed. Of the two audit logs one is enough, and the first is the smaller.
var logCategories = map[model.Feed][]string{
	model.FeedKubeAudit:    {kubelog.AuditAdmin, kubelog.Audit},
	model.FeedControlPlane: {kubelog.Autoscaler, kubelog.CloudController, kubelog.Karpenter},
}

// clusterLogs is where a run's clusters send their control-plane logs.
type clusterLogs struct {
	clusters []*loggedCluster
	tables   []*logTable
}

type loggedCluster struct {
	id       string
	settings []azure.LogSetting
	err      error
}

// logTable is a table of one workspace, with the clusters that it gives a feed of.
type logTable struct {
	// workspace is the resource ID, and guid what queries go by.
	workspace, guid, name string
	feed                  model.Feed
	clusters, categories  []string
	// err is why it is not read.
	err error
}

func (t *logTable) scope() string { return workspaceScope(t.guid) }

func (c *loggedCluster) sends(category string) bool {
	return slices.ContainsFunc(c.settings, func(s azure.LogSetting) bool { return s.Sends(category) })
}

// findClusterLogs reads the clusters' diagnostic settings, and what they lead to.
func (r *run) findClusterLogs(ctx context.Context) {
	if r.options.NoClusterLogs {
		return
	}
	for _, s := range r.surveys {
		for _, cluster := range s.clusters.resources {
			r.logs.clusters = append(r.logs.clusters, &loggedCluster{id: cluster.id()})
		}
	}
	inParallel(r.logs.clusters, func(c *loggedCluster) { c.settings, c.err = r.azure.LogSettings(ctx, c.id) })
	finder := tableFinder{r, map[[3]string]*logTable{}}
	for _, c := range r.logs.clusters {
		// A second setting may have the same log in a table that can be read.
		audits := finder.tablesOf(ctx, c, model.FeedKubeAudit)
		if readable := slices.IndexFunc(audits, func(t *logTable) bool { return t.err == nil }); readable >= 0 {
			audits = audits[readable : readable+1]
		}
		for _, table := range slices.Concat(audits, finder.tablesOf(ctx, c, model.FeedControlPlane)) {
			table.clusters = lists.Distinct(append(table.clusters, c.id))
		}
	}
	r.logs.tables = lists.Filter(r.logs.tables, func(t *logTable) bool { return len(t.clusters) > 0 })
}

// tableFinder asks about each table once, however many clusters fill it.
type tableFinder struct {
	*run
	known map[[3]string]*logTable
}

func (f tableFinder) tablesOf(ctx context.Context, c *loggedCluster, feed model.Feed) []*logTable {
	var tables []*logTable
	for _, category := range logCategories[feed] {
		for _, setting := range c.settings {
			if !setting.Sends(category) {
				continue
			}
			workspace, name := strings.ToLower(setting.WorkspaceID), setting.Table(category)
			key := [3]string{workspace, name, string(feed)}
			if f.known[key] == nil {
				f.known[key] = f.describe(ctx, &logTable{workspace: workspace, name: name, feed: feed})
				f.logs.tables = append(f.logs.tables, f.known[key])
			}
			f.known[key].categories = lists.Distinct(append(f.known[key].categories, category))
			tables = append(tables, f.known[key])
		}
	}
	return tables
}

func (f tableFinder) describe(ctx context.Context, table *logTable) *logTable {
	for _, other := range f.logs.tables {
		if other.workspace == table.workspace {
			table.guid = cmp.Or(table.guid, other.guid)
		}
	}
	if table.guid == "" {
		table.guid, table.err = f.azure.WorkspaceGUID(ctx, table.workspace)
	}
	if table.err == nil && f.azure.IsBilled(ctx, table.workspace, table.name) {
		table.err = azure.ErrBilledPlan
	}
	return table
}
