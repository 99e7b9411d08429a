package collector_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"aksdrift/internal/arm"
	"aksdrift/model"
	"aksdrift/test/standin"
)

func TestAnswerThatIsTooLargeIsAskedForInSmallerParts(t *testing.T) {
	s := newSite(t)
	s.Edit(func(w *standin.World) {
		w.Rows, w.LogsSizeLimit = manyWrites(10), 4
		w.Changes, w.PageSize, w.GraphPayloadLimit = slices.Repeat(w.Changes, 7), 1000, 3
	})
	mentions(t, s.collect())
	same(t, []int{s.store.rows(model.FromWorkspace), len(s.store.Records)}, []int{30, 7})
	same(t, []bool{s.covers(model.FeedWorkspace), s.covers(model.FeedChanges)}, []bool{true, true})
}

func TestRoleThatReadsClustersNeedNotReadTheLog(t *testing.T) {
	const clusters = "Microsoft.ContainerService/managedClusters/read"
	for action, want := range map[string][]string{
		"Microsoft.Network/*/read":        {"mc_shop", "rg-shop"},
		"Microsoft.Insights/eventtypes/*": {""},
	} {
		s := newSite(t)
		s.Edit(func(w *standin.World) {
			w.Actions = []string{clusters, action}
			w.Resources[standin.Cluster] = strings.ReplaceAll(w.Resources[standin.Cluster], "rg-net", "rg-shop")
		})
		mentions(t, s.collect())
		same(t, s.filters(model.FeedActivityLog), want)
	}
}

func TestSlowAzureCLIIsWaitedFor(t *testing.T) {
	s := newSite(t)
	s.Edit(func(w *standin.World) { w.SignInTakes = 13 * time.Second })
	mentions(t, s.collect())
}

func TestRefusalThatNoRoleWouldFixHasItsOwnAdvice(t *testing.T) {
	for code, want := range map[string]string{
		"PrivateLinkValidationFailedError": "only from its private network",
		"InvalidTokenError":                "check --cloud",
		"AuthorizationFailedError":         "the Reader role",
	} {
		s := newSite(t)
		s.fault(func(out http.ResponseWriter, r standin.Request) bool {
			return r.Service == standin.LogAnalytics && standin.RefuseWithin(out, http.StatusForbidden, "InsufficientAccessError", code)
		})
		failures := s.collect()
		mentions(t, failures, want)
		same(t, strings.Contains(failures[0], "Reader"), code == "AuthorizationFailedError")
	}
}

func TestCloudThatLacksOurVersionIsReadUnderItsNewestKnownOne(t *testing.T) {
	s := newSite(t)
	s.Edit(func(w *standin.World) {
		w.Versions = map[string][]string{
			arm.TypeCluster:      {"2023-10-01", "2024-05-01", "2024-06-02-preview", "2099-01-01"},
			arm.TypeLoadBalancer: {"2023-09-01", "2022-07-01"},
		}
	})
	mentions(t, s.collect())
	var versions []string
	for _, snapshot := range s.store.Snapshots {
		versions = append(versions, snapshot.APIVersion)
	}
	same(t, versions, []string{"2024-05-01", "2023-09-01"})

	s.Edit(func(w *standin.World) { w.Versions[arm.TypeLoadBalancer] = []string{"2099-01-01"} })
	mentions(t, s.collect(), "NoRegisteredProviderFound")
}

func TestPatternSelectsSeveralClusters(t *testing.T) {
	s := newSite(t)
	s.addCluster("rg-a", "prod-a")
	s.addCluster("rg-b", "prod-b")
	s.options.Clusters = []string{"prod-*"}
	mentions(t, s.collect())
	same(t, s.read(), []string{"prod-a", "prod-b"})
}

func TestDiscoveredSubscriptionWithNoTraceOfAClusterIsSkipped(t *testing.T) {
	inOther := func(id string) string { return strings.Replace(id, "11111111-", "99999999-", 1) }
	other, balancer := inOther(subscription), inOther(standin.LoadBalancer)
	record := func(resource, previous string) func(*standin.World) {
		return func(w *standin.World) {
			w.Changes = append(w.Changes, standin.Change{Time: monday, Resource: resource, Path: "properties.x", Previous: previous})
		}
	}
	for name, test := range map[string]struct {
		edit func(*standin.World)
		read bool
	}{
		"no trace":                     {record(balancer, "1"), false},
		"a deleted cluster":            {record(inOther(standin.Cluster), "1"), true},
		"a cluster once referred here": {record(standin.Cluster, inOther(standin.Subnet)), true},
		"a cluster refers here": {func(w *standin.World) {
			w.Resources[standin.Cluster] = strings.Replace(w.Resources[standin.Cluster], standin.Subnet, inOther(standin.Subnet), 1)
		}, true},
		"a cluster of kops": {func(w *standin.World) { w.Resources[balancer] = `{"tags":{"KubernetesCluster":"k"}}` }, true},
		"Resource Graph does not answer": {func(w *standin.World) {
			w.Fault = func(out http.ResponseWriter, r standin.Request) bool {
				return len(r.Subscriptions) > 1 && standin.Refuse(out, http.StatusBadRequest, "BadRequest")
			}
		}, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.options.Subscriptions, s.options.Workspaces = nil, nil
			s.put(balancer, "")
			s.Edit(test.edit)
			mentions(t, s.collect())
			asked := func(r standin.Request) bool { return strings.HasPrefix(r.Path, other) }
			same(t, slices.ContainsFunc(s.Requests(standin.ActivityLog), asked), test.read)
			if !test.read {
				mentions(t, s.warnings, "--subscription reads one: "+arm.Name(other))
			}
		})
	}
}
