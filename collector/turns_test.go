package collector_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"aksdrift/internal/lists"
	"aksdrift/test/standin"
)

func TestMaintenanceWindowsOfALargeFleetAreListedInTurns(t *testing.T) {
	s := newSite(t)
	s.Edit(func(w *standin.World) {
		w.PageSize = 1000
		for i := range 70 { // beside shop, which is in another region
			id := fmt.Sprint(standin.Cluster, i)
			w.Resources[id] = `{"id":"` + id + `","location":"northeurope","properties":{"nodeResourceGroup":"MC_shop"}}`
			window := id + "/maintenanceConfigurations/default"
			w.Resources[window] = `{"id":"` + window + `","properties":{}}`
			s.store.living = append(s.store.living, strings.ToLower(window))
		}
	})
	for _, run := range []struct {
		after              time.Duration
		requests, clusters int
		warns              bool
	}{{0, 31, 31, true}, {time.Second, 32, 31, true}, {15 * time.Minute, 63, 61, true}, {15 * time.Minute, 94, 71, false}} {
		s.pass(run.after)
		s.warnings = nil
		mentions(t, s.collect())
		asked := lists.Map(s.Requests(standin.Resources), func(r standin.Request) string { return r.Path })
		asked = lists.Filter(asked, func(path string) bool { return strings.Contains(path, "/maintenanceconfigurations") })
		same(t, []int{len(asked), len(lists.Distinct(asked))}, []int{run.requests, run.clusters})
		same(t, len(s.warnings) > 0, run.warns)
	}
	same(t, slices.Contains(s.read(), "default is gone"), false)
}

func TestSnapshotsKeepRolesOnAnyPartOfACluster(t *testing.T) {
	s := newSite(t)
	for _, id := range []string{
		standin.Cluster + "/namespaces/pay" + assignments + "on-namespace",
		standin.Cluster + "/managedNamespaces/pay" + assignments + "on-managed-namespace",
		standin.Pool + assignments + "on-pool",
		standin.Cluster + "-gone/namespaces/pay" + assignments + "unrelated",
		networkID("rg-net", "virtualNetworks/hub/subnets/office") + assignments + "unrelated",
	} {
		s.put(id, "")
	}
	mentions(t, s.collect())
	same(t, s.read(), []string{"kubernetes", "on-managed-namespace", "on-namespace", "on-pool", "shop"})
}
