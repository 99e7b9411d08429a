package collector_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/test/standin"
)

const (
	assignments = "/providers/Microsoft.Authorization/roleAssignments/"
	ownerRole   = "8e3af657-a8ff-443c-a75c-2fe8c4bcb635"
	kubelet     = "cccccccc-0000-4000-8000-00000000000c"
)

func TestSnapshotsKeepWhatAClusterDependsOn(t *testing.T) {
	s := newSite(t)
	s.Edit(func(w *standin.World) {
		identity := `"identityProfile":{"kubeletidentity":{"objectId":"` + kubelet + `"}},"nodeResourceGroup"`
		w.Resources[standin.Cluster] = strings.Replace(w.Resources[standin.Cluster], `"nodeResourceGroup"`, identity, 1)
	})
	subnet := func(name, gateway string) string {
		return `{"name":"` + name + `","properties":{"natGateway":{"id":"` + networkID("rg-net", "natGateways/"+gateway) + `"}}}`
	}
	s.put(arm.Host(standin.Subnet), `"subnets":[`+subnet("nodes", "egress")+","+subnet("office", "unrelated")+"]")
	s.put(networkID("rg-net", "natGateways/egress"),
		`"publicIpAddresses":[{"id":"`+networkID("rg-net", "publicIPAddresses/out")+`"}]`)
	s.put(subscription+"/resourceGroups/rg-registry"+assignments+"kubelet-pulls", `"principalId":"`+kubelet+`"`)
	for _, id := range []string{
		networkID("rg-net", "publicIPAddresses/out"),
		standin.Subnet + assignments + "on-subnet",
		standin.Cluster + "/maintenanceConfigurations/window",
		standin.Cluster + "/providers/Microsoft.Insights/diagnosticSettings/audit",
		arm.Group(standin.Cluster) + "/providers/Microsoft.Authorization/locks/keep",

		networkID("rg-net", "natGateways/unrelated"),
		networkID("rg-net", "virtualNetworks/unrelated"),
		subscription + "/resourceGroups/rg-registry" + assignments + "unrelated",
		standin.LoadBalancer + "/providers/Microsoft.Insights/diagnosticSettings/unrelated",
	} {
		s.put(id, "")
	}
	s.store.living = []string{
		strings.ToLower(standin.Cluster + assignments + "revoked"),
		strings.ToLower(standin.Cluster + "/maintenanceConfigurations/dropped"),
		strings.ToLower(networkID("rg-net", "virtualNetworks/unrelated")),
	}
	mentions(t, s.collect())
	mentions(t, s.warnings)
	same(t, s.read(), []string{
		"audit", "dropped is gone", "egress", "hub", "keep", "kubelet-pulls", "kubernetes", "on-subnet", "out",
		"revoked is gone", "shop", "window",
	})
}

func TestOptionalTypeThatCannotBeReadCostsOnlyItself(t *testing.T) {
	s := newSite(t)
	s.fault(func(out http.ResponseWriter, r standin.Request) bool {
		return strings.HasSuffix(r.Path, "/locks") && standin.Refuse(out, http.StatusForbidden, "AuthorizationFailed")
	})
	mentions(t, s.collect())
	mentions(t, s.warnings, "not every lock was read")
	i := slices.IndexFunc(s.store.Batch.Coverage, func(c model.Coverage) bool { return c.Feed == model.FeedSnapshots })
	covered := s.store.Batch.Coverage[i]
	same(t, []bool{covered.CoversTypes(arm.TypeLock), covered.CoversTypes(arm.TypeRoleAssignment)}, []bool{false, true})
}

func TestRowTellsWhatItWasAbout(t *testing.T) {
	const compute = subscription + "/resourceGroups/MC_shop/providers/Microsoft.Compute/"
	for _, test := range []struct {
		resource, operation, request, want string
	}{
		{
			standin.Cluster + assignments + "r", "Microsoft.Authorization/roleAssignments/write",
			`{"Properties":{"PrincipalId":"` + kubelet + `","RoleDefinitionId":"/providers/x/roleDefinitions/` + ownerRole + `"}}`,
			"Owner, principal " + kubelet,
		},
		{
			standin.Cluster + "/providers/Microsoft.Insights/diagnosticSettings/d", "Microsoft.Insights/diagnosticSettings/write",
			`{"properties":{"logs":[{"category":"kube-audit","enabled":true},{"category":"guard","enabled":false}]}}`, "kube-audit",
		},
		{
			compute + "virtualMachines/aks-1", "Microsoft.Compute/virtualMachines/write",
			`{"properties":{"priority":"Spot","hardwareProfile":{"vmSize":"Standard_D4s_v5"}}}`, "Standard_D4s_v5, spot",
		},
		{
			compute + "virtualMachineScaleSets/s", "Microsoft.Compute/virtualMachineScaleSets/delete/action",
			`{"instanceIds":["3","7"]}`, "2 nodes",
		},
		{
			compute + "virtualMachineScaleSets/s", "Microsoft.Compute/virtualMachineScaleSets/manualupgrade/action",
			`{"instanceIds":["*"]}`, "",
		},
		{standin.Cluster, "Microsoft.ContainerService/managedClusters/runCommand/action", `{"command":"echo secret"}`, ""},
	} {
		row := standin.Row{Time: monday, Resource: test.resource, Operation: test.operation, Status: "Started", Request: test.request}
		event := importText(t, row.REST()).Events[0]
		same(t, event.Detail, test.want)
		kind, _ := model.KindOf(test.resource, test.operation)
		same(t, event.Request != nil, kind == model.KindWrite)
	}
}

func TestAssignmentThatWentWithItsGroupIsTold(t *testing.T) {
	bare := strings.NewReplacer("-", "").Replace
	row := standin.Row{Time: monday, Resource: standin.Cluster + assignments + "r",
		Operation: "Microsoft.Authorization/roleAssignments/delete"}
	flat := `"properties":{"principalId":"` + bare(kubelet) + `","roleDefinitionId":"` + bare(ownerRole) + `",`
	same(t, importText(t, strings.Replace(row.REST(), `"properties":{`, flat, 1)).Events[0].Detail, "Owner, principal "+kubelet)
}

func TestTagsAPIWritesOnItsTargetAndKeepsNoBody(t *testing.T) {
	rows := standin.Write(monday, standin.Cluster+"/providers/Microsoft.Resources/tags/default", `{"properties":{"tags":{"a":"b"}}}`)
	events := importText(t, exportLines(rows)).Events
	same(t, len(events), len(rows))
	for _, event := range events {
		same(t, event.Resource, standin.Cluster)
		same(t, event.Request == nil && event.Response == nil, true)
	}
}

func TestWritesOnUnknownTypesAreCollectedOnlyNearClusters(t *testing.T) {
	s := newSite(t)
	s.Edit(func(w *standin.World) {
		w.Rows = nil
		for _, group := range []string{"rg-shop", "rg-net", "MC_deleted", "rg-office"} {
			w.Rows = append(w.Rows, standin.Write(monday, networkID(group, "widgets/in-"+group), "")...)
		}
		w.Rows = append(w.Rows, standin.Write(monday, networkID("rg-office", "privateEndpoints/known-type"), "")...)
	})
	mentions(t, s.collect())
	names := lists.Map(s.store.Events, func(e model.Event) string { return arm.Name(e.Resource) })
	same(t, lists.Distinct(names), []string{"in-MC_deleted", "in-rg-net", "in-rg-shop", "known-type"})
}
