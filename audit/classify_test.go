package audit_test

import (
	"slices"
	"strings"
	"testing"

	"aksdrift/audit"
	"aksdrift/test/scenario"
)

func TestKindOf(t *testing.T) {
	const scaleSet = scenario.NodeGroup + "/providers/Microsoft.Compute/virtualMachineScaleSets/aks-spot-1-vmss"
	const subnet = scenario.NodeGroup + "/providers/Microsoft.Network/virtualNetworks/net/subnets/nodes"
	for _, c := range []struct {
		resource, operation string
		kind                audit.Kind // empty where the row is skipped
		history             string
	}{
		{spot, "MICROSOFT.CONTAINERSERVICE/MANAGEDCLUSTERS/AGENTPOOLS/WRITE", audit.KindWrite, cluster},
		{balancer + "/backendAddressPools/kubernetes", "Microsoft.Network/loadBalancers/backendAddressPools/delete", audit.KindWrite, balancer},
		{cluster, "Microsoft.ContainerService/managedClusters/stop/action", audit.KindAction, cluster},
		{scaleSet + "/virtualMachines/3", "Microsoft.Compute/virtualMachineScaleSets/virtualMachines/reimage/action", audit.KindAction, scaleSet},
		{subnet, "Microsoft.Network/virtualNetworks/subnets/write", audit.KindContext, subnet},
		{subnet + "/providers/Microsoft.Authorization/roleAssignments/x", "Microsoft.Authorization/roleAssignments/delete", audit.KindContext, subnet},
		{scenario.NodeGroup + "/providers/Microsoft.Compute/virtualMachines/aks-1", "Microsoft.Compute/virtualMachines/write", audit.KindContext, scenario.NodeGroup},
		{cluster, "Microsoft.Resourcehealth/healthevent/Activated/action", audit.KindContext, cluster},
		{scenario.Subscription, "Microsoft.ServiceHealth/incident/action", audit.KindContext, scenario.Subscription},
		{cluster, "Microsoft.ContainerService/managedClusters/listClusterUserCredential/action", "", ""},
		{cluster, "Microsoft.Authorization/policies/audit/action", "", ""},
		{scaleSet + "/virtualMachines/3", "Microsoft.Compute/virtualMachineScaleSets/virtualMachines/write", "", ""},
		{scenario.NodeGroup + "/providers/Microsoft.Storage/storageAccounts/s", "Microsoft.Storage/storageAccounts/write", "", ""},
	} {
		kind, kept := audit.KindOf(c.resource, c.operation)
		if kept != (c.kind != "") || kept && (kind != c.kind || audit.HistoryOf(c.resource) != strings.ToLower(c.history)) {
			t.Errorf("%s: kept %t as %q in %s; want %q in %s", c.operation, kept, kind, audit.HistoryOf(c.resource), c.kind, c.history)
		}
		if kept && !slices.ContainsFunc(audit.Operations(), func(prefix string) bool { return strings.HasPrefix(strings.ToLower(c.operation), prefix) }) {
			t.Errorf("%s is kept, and yet a filter at the source would drop it", c.operation)
		}
	}
}

func TestGaps(t *testing.T) {
	got := audit.Interval{From: 10, To: 100}.Gaps([]audit.Interval{{From: 50, To: 60}, {From: 0, To: 20}, {From: 55, To: 70}, {From: 200, To: 300}})
	if want := []audit.Interval{{From: 20, To: 50}, {From: 70, To: 100}}; !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}
