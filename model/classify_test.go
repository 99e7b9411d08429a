package model_test

import (
	"slices"
	"strings"
	"testing"

	"aksdrift/model"
	"aksdrift/test/scenario"
)

func TestKindOf(t *testing.T) {
	const cluster, spot, balancer = scenario.Cluster, scenario.Spot, scenario.Balancer
	const scaleSet = scenario.NodeGroup + "/providers/Microsoft.Compute/virtualMachineScaleSets/aks-spot-1-vmss"
	const (
		network  = scenario.NodeGroup + "/providers/Microsoft.Network/virtualNetworks/net"
		subnet   = network + "/subnets/nodes"
		role     = subnet + "/providers/Microsoft.Authorization/roleAssignments/"
		roleName = "01234567-89ab-4def-8123-456789abcdef"
		window   = cluster + "/maintenanceConfigurations/default"
		account  = scenario.NodeGroup + "/providers/Microsoft.Storage/storageAccounts/s"
	)
	for _, c := range []struct {
		resource, operation string
		kind                model.Kind // empty where the row is skipped
		history             string
	}{
		{spot, "MICROSOFT.CONTAINERSERVICE/MANAGEDCLUSTERS/AGENTPOOLS/WRITE", model.KindWrite, cluster},
		{
			balancer + "/backendAddressPools/kubernetes", "Microsoft.Network/loadBalancers/backendAddressPools/delete", model.KindWrite,
			balancer,
		},
		{cluster, "Microsoft.ContainerService/managedClusters/stop/action", model.KindAction, cluster},
		{
			scaleSet + "/virtualMachines/3", "Microsoft.Compute/virtualMachineScaleSets/virtualMachines/reimage/action",
			model.KindAction, scaleSet,
		},
		{subnet, "Microsoft.Network/virtualNetworks/subnets/write", model.KindWrite, network},
		{role + "0123456789ab4def8123456789abcdef", "Microsoft.Authorization/roleAssignments/delete", model.KindWrite, role + roleName},
		{window, "Microsoft.ContainerService/managedClusters/maintenanceConfigurations/delete", model.KindWrite, window},
		{balancer, "Microsoft.Resources/tags/delete", model.KindWrite, balancer},
		{cluster + "/providers/Microsoft.Example/widgets/w", "Microsoft.Example/widgets/write", model.KindContext, cluster},
		{scenario.NodeGroup, "Microsoft.Resources/subscriptions/resourceGroups/delete", model.KindContext, scenario.NodeGroup},
		{cluster, "Microsoft.ContainerService/managedClusters/runCommand/action", model.KindContext, cluster},
		{cluster, "Microsoft.ContainerService/managedClusters/rotateClusterCertificates/action", model.KindAction, cluster},
		{
			scenario.NodeGroup + "/providers/Microsoft.Compute/virtualMachines/aks-1", "Microsoft.Compute/virtualMachines/write",
			model.KindContext, scenario.NodeGroup,
		},
		{cluster, "Microsoft.Resourcehealth/healthevent/Activated/action", model.KindContext, cluster},
		{scenario.Subscription, "Microsoft.ServiceHealth/incident/action", model.KindContext, scenario.Subscription},
		{cluster, "Microsoft.ContainerService/managedClusters/listClusterUserCredential/action", model.KindContext, cluster},
		{
			scaleSet + "/virtualMachines/3", "Microsoft.Compute/virtualMachineScaleSets/virtualMachines/write", model.KindContext,
			scaleSet,
		},
		{account, "Microsoft.Storage/storageAccounts/write", model.KindContext, account},
		{account, "Microsoft.Storage/storageAccounts/listKeys/action", "", ""},
		{cluster, "Microsoft.Authorization/policies/audit/action", "", ""},
		{role + roleName, "Microsoft.Authorization/policies/deny/action", "", ""},
		{scenario.NodeGroup + "/providers/Microsoft.Resources/deployments/d", "Microsoft.Resources/deployments/write", "", ""},
		{cluster + "/providers/Microsoft.Advisor/recommendations/r", "Microsoft.Advisor/recommendations/available/action", "", ""},
		{scenario.Subscription, "Microsoft.Network/register/action", "", ""},
	} {
		kind, kept := model.KindOf(c.resource, c.operation)
		if kept != (c.kind != "") || kept && (kind != c.kind || model.HistoryOf(c.resource) != strings.ToLower(c.history)) {
			t.Errorf("%s: kept %t as %q in %s; want %q in %s", c.operation, kept, kind, model.HistoryOf(c.resource), c.kind, c.history)
		}
	}
}

func TestGaps(t *testing.T) {
	got := model.Interval{From: 10, To: 100}.Gaps([]model.Interval{{From: 50, To: 60}, {From: 0, To: 20}, {From: 55, To: 70},
		{From: 200, To: 300}})
	if want := []model.Interval{{From: 20, To: 50}, {From: 70, To: 100}}; !slices.Equal(got, want) {
		t.Errorf("got %d, want %d", got, want)
	}
}
