package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"aksdrift/collector/kql"
	"aksdrift/internal/arm"
	"aksdrift/model"
	"aksdrift/reports"
)

// causeLog is where the cause of a write by a cluster's own controllers would be.
type causeLog struct {
	types    []string
	category string
	feeds    []model.Feed
	search   kql.Search
}

var (
	auditFeeds        = []model.Feed{model.FeedKubeAudit, model.FeedFileKubeAudit}
	controlPlaneFeeds = []model.Feed{model.FeedControlPlane, model.FeedFileControlPlane}
	networkTypes      = []string{arm.TypeLoadBalancer, arm.TypeAddress, arm.TypeSecurityGroup}
)

var causeLogs = []causeLog{
	{networkTypes, "kube-audit-admin", auditFeeds, kql.ServiceWrites},
	{[]string{"microsoft.compute/virtualmachines"}, "kube-audit-admin", auditFeeds, kql.NodeWrites},
	{[]string{arm.TypeScaleSet}, "cluster-autoscaler", controlPlaneFeeds, kql.AutoscalerLog},
}

// noCause says where to look for the cause of a write that the cluster's controllers may have made, or returns nil.
func (q *reading) noCause(ctx context.Context, e reports.Entry) (*reports.NoCause, error) {
	i := slices.IndexFunc(causeLogs, func(log causeLog) bool { return slices.Contains(log.types, arm.Type(arm.Root(e.Resource))) })
	hasCause := e.CausedBy != "" || slices.ContainsFunc(e.Causes, func(c model.Cause) bool { return c.Basis != model.ByTime })
	didNothing := e.Verdict == model.NoOp || e.Verdict == model.Baseline
	if i < 0 || hasCause || didNothing || e.Cluster == "" || e.Actor.Kind == model.ActorUser {
		return nil, nil
	}
	log := causeLogs[i]
	coverage, err := q.Store.Coverage(ctx)
	// A file covers only the time from its first row to its last, which may be just before the write.
	read := slices.ContainsFunc(coverage, func(c model.Coverage) bool {
		return slices.Contains(log.feeds, c.Feed) && c.Resource == e.Cluster && c.CoversTypes(log.category) &&
			overlap(c.Interval, model.Interval{From: e.Time.Add(-time.Hour), To: e.Time})
	})
	missing := &reports.NoCause{Query: log.search.Before(e.Cluster, model.Interval{From: e.Time, To: e.End})}
	if read {
		missing.Text = fmt.Sprintf("What is stored of the cluster's %s log shows nothing that explains this.", log.category)
	} else {
		missing.MissingLog = log.category
		missing.Text = fmt.Sprintf("The cluster's %s log is missing for this time. `aksdrift doctor` tells whether it is on, "+
			"and `aksdrift collect` or `aksdrift import` reads it.", log.category)
	}
	return missing, err
}
