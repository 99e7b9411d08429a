package collector_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"aksdrift/collector"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/test/standin"
)

func TestQueryThatTimesOutIsHalvedAndNotRepeated(t *testing.T) {
	s := loggingSite(t)
	s.options.Workspaces = []string{standin.Workspace}
	s.Edit(func(w *standin.World) { w.LongestQuery = 2 * time.Hour })
	mentions(t, s.collect())
	mentions(t, s.warnings)
	same(t, []int{s.store.rows(model.FromAPI), s.store.rows(model.FromWorkspace), len(s.store.Records)}, []int{3, 3, 1})
	for _, feed := range []model.Feed{model.FeedActivityLog, model.FeedChanges, model.FeedWorkspace} {
		same(t, s.covers(feed), true)
	}
	same(t, s.coveredFrom(model.FeedKubeAudit, standin.Cluster, model.AnyType), monday)
	for _, service := range []standin.Service{standin.ActivityLog, standin.ResourceGraph, standin.LogAnalytics} {
		queries := lists.Map(s.Requests(service), func(r standin.Request) string { return r.Query + strings.Repeat("+", r.Skip) })
		same(t, len(lists.Distinct(queries)), len(queries))
	}
}

func TestOldDayThatKeepsTimingOutDoesNotHoldUpThePresent(t *testing.T) {
	s := newSite(t)
	s.options.Since = monday.AddDate(0, 0, -5)
	s.fault(func(out http.ResponseWriter, r standin.Request) bool {
		return strings.Contains(r.Query, "ge '2026-03-11") && standin.Refuse(out, http.StatusGatewayTimeout, "GatewayTimeout")
	})
	mentions(t, s.collect(), "504 Gateway Timeout")
	same(t, s.store.rows(model.FromAPI), 3)
	s.options.Since = monday.AddDate(0, 0, -4)
	same(t, s.covers(model.FeedActivityLog), true)
	same(t, len(s.Requests(standin.ActivityLog)) < 25, true)
}

func TestOldDayOfAControlPlaneLogThatKeepsTimingOutDoesNotHoldUpThePresent(t *testing.T) {
	s := loggingSite(t)
	s.options.Since = s.options.Since.AddDate(0, 0, -5)
	s.fault(func(out http.ResponseWriter, r standin.Request) bool {
		return r.Service == standin.LogAnalytics && r.Timespan < "2026-03-11" &&
			standin.Refuse(out, http.StatusGatewayTimeout, "GatewayTimeout")
	})
	mentions(t, s.collect())
	mentions(t, s.warnings, "504 Gateway Timeout", "504 Gateway Timeout")
	same(t, len(s.store.Signals), 4)
	same(t, s.coveredFrom(model.FeedKubeAudit, standin.Cluster, model.AnyType), monday)
}

func TestRowThatComesHoursLateIsFound(t *testing.T) {
	for name, test := range map[string]struct {
		runsAfter []time.Duration
		again     bool
		delay     time.Duration
		want      int
	}{
		"not by every run":              {[]time.Duration{3 * time.Hour, 3 * time.Hour}, false, 6 * time.Hour, 3},
		"by a run told to read again":   {[]time.Duration{3 * time.Hour, 3 * time.Hour}, true, 6 * time.Hour, 4},
		"by the first run of a day":     {[]time.Duration{3 * time.Hour, 12 * time.Hour}, false, 6 * time.Hour, 4},
		"also if it came after that":    {[]time.Duration{15 * time.Hour, 12 * time.Hour, 12 * time.Hour}, false, 23 * time.Hour, 4},
		"not by each run of a next day": {[]time.Duration{15 * time.Hour, 12 * time.Hour}, false, 23 * time.Hour, 3},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			late := standin.Write(monday, standin.Pool, "")[0]
			late.Delay, s.options.ReadAgain = test.delay, test.again
			s.Edit(func(w *standin.World) { w.Rows = append(w.Rows, late) })
			for _, wait := range append([]time.Duration{0}, test.runsAfter...) {
				s.pass(wait)
				mentions(t, s.collect())
			}
			same(t, s.store.rows(model.FromAPI), test.want)
		})
	}
}

func TestControlPlaneRowThatComesLateIsRead(t *testing.T) {
	s := loggingSite(t)
	s.Edit(func(w *standin.World) {
		for _, line := range w.LogLines[:2] {
			line.Time, line.Delay = line.Time.Add(time.Minute), 4*time.Hour
			w.LogLines = append(w.LogLines, line)
		}
	})
	mentions(t, s.collect())
	same(t, len(s.store.Signals), 4)
	s.pass(5 * time.Hour)
	mentions(t, s.collect())
	same(t, len(s.store.Signals), 6)
}

func TestTimeSpansKeepTheirFractions(t *testing.T) {
	s := loggingSite(t)
	s.options.Workspaces = []string{standin.Workspace}
	s.pass(250 * time.Millisecond)
	mentions(t, s.collect())
	same(t, len(s.Requests(standin.LogAnalytics)), 6)
	for _, request := range s.Requests(standin.LogAnalytics) {
		same(t, request.Timespan[strings.LastIndex(request.Timespan, ":"):], ":00.25Z")
	}
}

func TestEveryQueryOfResourceGraphHasAnOrder(t *testing.T) {
	s := newSite(t)
	s.options.Subscriptions, s.options.Workspaces = nil, nil
	s.put(strings.Replace(standin.LoadBalancer, "11111111-", "99999999-", 1), "")
	mentions(t, s.collect())
	queries := lists.Map(s.Requests(standin.ResourceGraph), func(r standin.Request) string { return r.Query })
	mentions(t, queries, "| order by id", "| order by id", "| order by changeTime asc, id")
}

// coveredFrom returns since when a subscription or a cluster is covered without a gap, or the zero time.
func (s *site) coveredFrom(feed model.Feed, resource, types string) time.Time {
	var covered []model.Interval
	for _, c := range s.store.Batch.Coverage {
		if c.Feed == feed && strings.EqualFold(c.Resource, resource) && c.Types == types {
			covered = append(covered, c.Interval)
		}
	}
	all := model.Interval{From: model.Beginning, To: model.TimeOf(s.Now()).Add(-model.Lag)}
	if gap := lists.Last(all.Gaps(covered)); gap.To < all.To {
		return gap.To.UTC()
	}
	return time.Time{}
}

func TestWorkspaceCoversOnlyTheSubscriptionsThatHaveHadARowInIt(t *testing.T) {
	for name, longestQuery := range map[string]time.Duration{"asked for": 0, "told by the rows": 24 * time.Hour} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.options.Since = monday.AddDate(0, 0, -3)
			quiet := strings.Replace(subscription, "11111111-", "99999999-", 1)
			s.Edit(func(w *standin.World) {
				w.LongestQuery = longestQuery
				w.Rows = standin.Write(monday.AddDate(0, 0, -2), strings.Replace(standin.Cluster, subscription, quiet, 1), "")
			})
			for range 2 {
				mentions(t, s.collect())
				same(t, s.coveredFrom(model.FeedWorkspace, quiet, model.AnyType), s.options.Since)
				same(t, s.coveredFrom(model.FeedWorkspace, subscription, model.AnyType), time.Time{})
				s.pass(time.Hour)
			}
		})
	}
}

func TestProtectedTableCoversNothingAndIsReadOnceItShows(t *testing.T) {
	s := loggingSite(t)
	s.options.Workspaces = []string{standin.Workspace}
	mentions(t, s.collect())
	inWorkspace := func() int {
		isOwn := func(c model.Coverage) bool { return strings.HasPrefix(c.Scope, "/workspaces/") }
		return len(lists.Filter(s.store.Batch.Coverage, isOwn))
	}
	before := inWorkspace()

	s.pass(3 * time.Hour)
	s.Edit(func(w *standin.World) {
		hidden := w.LogLines[0]
		hidden.Time = monday.Add(2 * time.Hour)
		w.LogsProtected, w.LogLines = true, append(w.LogLines, hidden)
	})
	mentions(t, s.collect())
	mentions(t, s.warnings, "covers no subscription", "no recent row of clusters shop, shop2", "no recent row of clusters")
	same(t, inWorkspace(), before)
	checks, _ := collector.Doctor(t.Context(), s.options)
	same(t, slices.ContainsFunc(checks, func(c collector.Check) bool {
		return c.Health == collector.Limited && strings.Contains(c.Detail, "the table is protected")
	}), true)

	s.Edit(func(w *standin.World) { w.LogsProtected = false })
	mentions(t, s.collect())
	same(t, len(s.store.Signals), 5)
	same(t, s.covers(model.FeedWorkspace), true)
}

func TestControlPlaneCategoryCoversTheTimeSinceItsFirstRow(t *testing.T) {
	s := loggingSite(t)
	s.options.Since = monday.AddDate(0, 0, -3)
	s.Edit(func(w *standin.World) {
		w.SendLogs(standin.Cluster, true, "kube-audit-admin", "cluster-autoscaler", "cloud-controller-manager")
		w.LogLines = append(w.LogLines,
			standin.LogLine{Time: monday.Add(-30 * time.Hour), Cluster: standin.Cluster, Category: "cloud-controller-manager"})
	})
	mentions(t, s.collect())
	same(t, s.coveredFrom(model.FeedControlPlane, standin.Cluster, "cloud-controller-manager"), monday.Add(-30*time.Hour))
	same(t, s.coveredFrom(model.FeedControlPlane, standin.Cluster, "cluster-autoscaler"), monday.Add(-time.Hour))
	same(t, s.coveredFrom(model.FeedControlPlane, standin.Cluster+"2", "cloud-controller-manager"), time.Time{})

	// The time before the first row is not asked for again.
	asked := len(s.tablesQueried())
	s.pass(time.Hour)
	mentions(t, s.collect())
	same(t, len(s.tablesQueried()), asked+2)
}
