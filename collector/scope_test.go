package collector_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"aksdrift/collector"
	"aksdrift/model"
	"aksdrift/test/standin"
)

func networkID(group, path string) string {
	return subscription + "/resourceGroups/" + group + "/providers/Microsoft.Network/" + path
}

func (s *site) put(id, properties string) {
	s.Edit(func(w *standin.World) { w.Resources[id] = `{"id":"` + id + `","properties":{` + properties + "}}" })
}

func (s *site) addCluster(group, name string) {
	s.put(subscription+"/resourceGroups/"+group+"/providers/Microsoft.ContainerService/managedClusters/"+name,
		`"nodeResourceGroup":"MC_`+group+`"`)
}

func (s *site) filters(feed model.Feed) []string {
	var filters []string
	for _, c := range s.store.Batch.Coverage {
		if c.Feed == feed {
			filters = append(filters, c.Filter)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(filters)))
}

func TestSnapshotsKeepWhatBelongsToACluster(t *testing.T) {
	s := newSite(t)
	ingress := networkID("rg-net", "publicIPAddresses/ingress")
	far := strings.Replace(networkID("rg-far", "publicIPAddresses/far"), "11111111-", "99999999-", 1)
	frontend := func(name, id string) string {
		return `{"name":"` + name + `","properties":{"publicIPAddress":{"id":"` + id + `"}}}`
	}
	s.put(standin.LoadBalancer, `"inNoSchema":true,"frontendIPConfigurations":[`+frontend("a", ingress)+","+frontend("b", far)+"]")
	s.put(ingress, "")
	s.put(far, "")
	s.put(networkID("rg-net", "networkSecurityGroups/on-subnet"), `"subnets":[{"id":"`+standin.Subnet+`"}]`)
	s.put(networkID("rg-net", "networkSecurityGroups/unrelated"), `"subnets":[{"id":"`+standin.Subnet+`2"}]`)
	s.put(networkID("rg-net", "loadBalancers/unrelated"), "")
	s.put(networkID("mc_shop", "routeTables/routes"), "")
	s.put(subscription+"/resourceGroups/MC_SHOP/providers/Microsoft.Compute/virtualMachineScaleSets/nodes", "")
	mentions(t, s.collect())

	same(t, s.read(), []string{"far", "ingress", "kubernetes", "nodes", "on-subnet", "routes", "shop"})
	i := slices.IndexFunc(s.store.Snapshots, func(s model.Snapshot) bool { return strings.HasSuffix(s.Scope, "/loadbalancers") })
	if got := s.store.Snapshots[i]; !got.Complete || got.APIVersion == "" ||
		!strings.Contains(string(got.Reads[0].Body.Data), "inNoSchema") {
		t.Errorf("got %+v with %s", got, got.Reads[0].Body.Data)
	}
}

func TestOnlyA404ProvesThatAResourceIsGone(t *testing.T) {
	s := newSite(t)
	s.Edit(func(w *standin.World) { w.Unlisted = []string{standin.LoadBalancer} })
	for _, id := range []string{standin.LoadBalancer, networkID("mc_shop", "routeTables/deleted"),
		networkID("mc_shop", "routeTables/hidden")} {
		s.store.living = append(s.store.living, strings.ToLower(id))
	}
	s.fault(func(out http.ResponseWriter, r standin.Request) bool {
		return strings.HasSuffix(r.Path, "/hidden") && standin.Refuse(out, http.StatusNotFound, "SubscriptionNotFound")
	})
	mentions(t, s.collect(), "reading hidden: Azure answered 404")
	same(t, s.read(), []string{"deleted is gone", "kubernetes", "shop"})
}

func TestListingThatBreaksOffIsIncomplete(t *testing.T) {
	s := newSite(t)
	s.addCluster("a", "a")
	s.addCluster("b", "b")
	s.store.living = []string{strings.ToLower(standin.Cluster)}
	s.fault(func(out http.ResponseWriter, r standin.Request) bool {
		return r.Service == standin.Resources && r.Skip > 0 && standin.Refuse(out, http.StatusBadRequest, "BadRequest")
	})
	mentions(t, s.collect(), "listing Microsoft.ContainerService/managedClusters: Azure answered 400")
	same(t, s.read(), []string{"a", "b"})
	same(t, s.store.Snapshots[0].Complete, false)
	same(t, s.filters(model.FeedSnapshots), nil)
}

func TestPageThatWasHeldUpHasItsOwnTime(t *testing.T) {
	s := newSite(t)
	s.addCluster("a", "a")
	s.addCluster("b", "b")
	began := model.TimeOf(s.Now())
	s.Edit(func(w *standin.World) {
		w.Fault = func(_ http.ResponseWriter, r standin.Request) bool {
			if strings.HasSuffix(r.Path, "/managedclusters") && r.Skip > 0 {
				w.Now = w.Now.Add(time.Minute)
			}
			return false
		}
	})
	mentions(t, s.collect())
	same(t, []model.Time{s.store.Snapshots[0].Time, s.store.Snapshots[1].Time}, []model.Time{began, began.Add(time.Minute)})
}

func TestSubscriptionsAreDiscovered(t *testing.T) {
	s := newSite(t)
	s.options.Subscriptions, s.options.Workspaces = nil, nil
	s.put(strings.Replace(standin.Cluster, "11111111-", "99999999-", 1)+"2", "")
	mentions(t, s.collect())
	same(t, s.read(), []string{"kubernetes", "shop", "shop2"})
	same(t, s.Requests(standin.LogAnalytics), nil)
}

func TestWorkspaceAloneAsksNothingOfResourceManager(t *testing.T) {
	s := newSite(t)
	s.options.Subscriptions = nil
	mentions(t, s.collect())
	same(t, s.store.rows(model.FromWorkspace), 3)
	same(t, slices.Concat(s.Requests(standin.Resources), s.Requests(standin.ActivityLog), s.Requests(standin.ResourceGraph)), nil)
}

func TestNarrowedRunNeverAdvancesAWiderOne(t *testing.T) {
	for name, narrow := range map[string]collector.Options{
		"name": {Clusters: []string{"SHOP"}}, "group and name": {Clusters: []string{"rg-shop/shop"}},
		"ID": {Clusters: []string{standin.Cluster}}, "group": {ResourceGroups: []string{"RG-shop"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.addCluster("rg-blog", "blog")
			elsewhere := standin.Write(monday.Add(-3*time.Hour), networkID("MC_rg-blog", "loadBalancers/kubernetes"), "")
			s.Edit(func(w *standin.World) { w.Rows = append(w.Rows, elsewhere...) })
			s.options.Clusters, s.options.ResourceGroups = narrow.Clusters, narrow.ResourceGroups
			mentions(t, s.collect())
			for _, feed := range []model.Feed{model.FeedActivityLog, model.FeedChanges, model.FeedWorkspace, model.FeedSnapshots} {
				same(t, s.filters(feed), []string{"mc_shop", "rg-net", "rg-shop"})
			}
			same(t, s.read(), []string{"kubernetes", "shop"})
			same(t, []int{s.store.rows(model.FromAPI), s.store.rows(model.FromWorkspace)}, []int{3, 3})

			s.options.Clusters, s.options.ResourceGroups = nil, nil
			mentions(t, s.collect())
			same(t, []int{s.store.rows(model.FromAPI), s.store.rows(model.FromWorkspace)}, []int{6, 6})
		})
	}
}

func TestClusterNameMustMeanOneCluster(t *testing.T) {
	s := newSite(t)
	s.addCluster("rg-test", "shop")
	for name, want := range map[string]string{"shop": "several clusters:\n  " + standin.Cluster, "shoe": `is called "shoe"`} {
		s.options.Clusters = []string{name}
		_, err := collector.Collect(t.Context(), s.options, &s.store)
		mentions(t, []string{fmt.Sprint(err)}, want)
	}
}

func TestReaderOnSomeGroups(t *testing.T) {
	for name, refused := range map[string]func(standin.Request) bool{
		"lists answer with less": func(standin.Request) bool { return false },
		"lists are refused": func(r standin.Request) bool {
			return r.Service == standin.Resources && strings.HasPrefix(r.Path, subscription+"/providers/")
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.options.Workspaces = nil
			s.Edit(func(w *standin.World) { w.ReaderOn = []string{"rg-shop", "mc_shop"} })
			s.fault(func(out http.ResponseWriter, r standin.Request) bool {
				return refused(r) && standin.Refuse(out, http.StatusForbidden, "AuthorizationFailed")
			})
			missing := "the Reader role is missing on " + subscription + "/resourceGroups/rg-net"
			mentions(t, s.collect(), missing, missing)
			mentions(t, s.warnings, "only these of its resource groups are read: mc_shop, rg-shop", "not every virtual network was read")
			same(t, s.filters(model.FeedChanges), []string{"mc_shop", "rg-shop"})
			same(t, s.read(), []string{"kubernetes", "shop"})
			same(t, s.store.rows(model.FromAPI), 3)
		})
	}
}

func TestSilentSourcesCoverNothingWithoutARole(t *testing.T) {
	s := newSite(t)
	s.options.Workspaces = nil
	s.Edit(func(w *standin.World) { w.ReaderOn = []string{} })
	s.answer(standin.ActivityLog, `{"value":[`+write[0].REST()+`]}`)
	missing := "the Reader role is missing on " + subscription
	mentions(t, s.collect(), missing, missing, missing)
	same(t, s.store.rows(model.FromAPI), 1)
	same(t, s.store.Batch.Coverage, nil)
}
