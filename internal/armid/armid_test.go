package armid_test

import (
	"strings"
	"testing"

	"aksdrift/internal/armid"
)

func TestParts(t *testing.T) {
	const group = "/subscriptions/S/resourceGroups/providers"
	const cluster = group + "/providers/Microsoft.ContainerService/managedClusters/Shop"
	for id, want := range map[string][4]string{ // type, group, root, short name
		cluster:                      {armid.TypeCluster, group, cluster, "Shop"},
		cluster + "/agentPools/spot": {armid.TypePool, group, cluster, "Shop/spot"},
		cluster + "/providers/Microsoft.Authorization/roleAssignments/x": {"microsoft.authorization/roleassignments", group, cluster, "Shop/x"},
		cluster + "/agentPools": {armid.TypeCluster, group, cluster, "Shop"},
		group:                   {"", group, "", "providers"},
		"/subscriptions/S":      {"", "", "", "S"},
		"":                      {},
	} {
		if got := [4]string{armid.Type(id), armid.Group(id), armid.Root(id), armid.Short(id)}; got != want {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
		if got := armid.Type(strings.ToUpper(id)); got != want[0] {
			t.Errorf("%s in upper case has the type %q", id, got)
		}
	}
}
