package desired

import (
	"fmt"
	"strings"
	"testing"
)

func kubernetesObject(apiVersion, kind, metadata, spec string) string {
	spec = strings.ReplaceAll(spec, "\n\t\t\t\t", " ")
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {%s}\nspec: {%s}\n", apiVersion, kind, metadata, spec)
}

func TestCrossplane(t *testing.T) {
	const v2, namespaced = "containerservice.azure.upbound.io/v1beta2", "containerservice.azure.m.upbound.io/v1beta1"
	cluster := func(settings string) string {
		return kubernetesObject(v2, "KubernetesCluster",
			"name: aks, labels: {env: prod}, annotations: {crossplane.io/external-name: books}",
			"forProvider: {"+settings+"}")
	}
	pool := func(settings string) string {
		return kubernetesObject(namespaced, "KubernetesClusterNodePool", "name: cheap",
			"forProvider: {"+settings+"}, initProvider: {minCount: 7}")
	}
	group := kubernetesObject("azure.upbound.io/v1beta1", "ResourceGroup", "name: rg-prod, labels: {tier: prod}", "")
	file := func(content string) []string { return []string{"aks.yaml", content} }
	run(t, []scenario{
		{why: "blocks as objects, a pool by reference, and tags as they are", twin: true,
			files: file(cluster(`resourceGroupName: rg-prod, tags: {env: prod, costCenter: "7"},
				defaultNodePool: {name: sys, osDiskSizeGb: 64}, apiServerAccessProfile: {authorizedIpRanges: [192.0.2.1/32]}`) +
				pool("kubernetesClusterIdRef: {name: aks}, maxCount: 5")),
			want: []string{`tags.costCenter "7" -> `, "pools[sys].osDiskSizeGB 64 -> 128", "pools[cheap].maxCount 5 -> 9"}},
		{why: "blocks in lists, and selectors", twin: true,
			files: file(group + cluster(`resourceGroupNameSelector: {matchLabels: {tier: prod}}, defaultNodePool: [{name: sys}],
				autoScalerProfile: [{expander: priority}]`) + pool("kubernetesClusterIdSelector: {matchLabels: {env: prod}}")),
			want: []string{`autoScalerProfile.expander "priority" -> "random"`}},
		{why: "references and unmapped fields go by Crossplane's names",
			files: file(pool("kubernetesClusterId: " + prodID +
				", vnetSubnetIdRef: {name: nodes}, novelField: 1, clientSecretSecretRef: {name: s}")),
			want: []string{"? KubernetesClusterNodePool/cheap.spec.forProvider.vnetSubnetId reference",
				"? KubernetesClusterNodePool/cheap.spec.forProvider.novelField unmapped"}},
		{why: "an observed cluster declares nothing, and still places its pools", note: "only observes",
			files: file(kubernetesObject(v2, "KubernetesCluster", "name: books",
				"managementPolicies: [Observe], forProvider: {dnsPrefix: x}") +
				pool("kubernetesClusterIdRef: {name: books}, maxCount: 5")),
			want: []string{"pools[cheap].maxCount 5 -> 9"}},
	})
}

func TestCAPZManagedKinds(t *testing.T) {
	const infrastructure, clusterAPI = "infrastructure.cluster.x-k8s.io/v1beta1", "cluster.x-k8s.io/v1beta1"
	controlPlane := func(spec string) string {
		return kubernetesObject(infrastructure, "AzureManagedControlPlane", "name: books", "resourceGroupName: rg-prod, "+spec)
	}
	pool := func(name, spec string) string {
		return kubernetesObject(infrastructure, "AzureManagedMachinePool", "name: "+name, spec)
	}
	owners := kubernetesObject(clusterAPI, "Cluster", "name: library", "controlPlaneRef: {name: books}") +
		kubernetesObject(clusterAPI, "MachinePool", "name: first",
			"clusterName: library, replicas: 2, template: {spec: {version: v1.30.6, infrastructureRef: {name: books-0}}}")
	file := func(content string) []string { return []string{"aks.yaml", content} }
	run(t, []scenario{
		{why: "the control plane", twin: true,
			files: file(controlPlane(`version: v1.29.1, sku: {tier: Standard}, autoscalerProfile: {okTotalUnreadyCount: "4"},
				addonProfiles: [{name: omsagent, enabled: false}], location: "${LOCATION}", virtualNetwork: {name: hub}`)),
			want: []string{`kubernetesVersion "1.29.1" -> "1.30.6"`, `autoScalerProfile.ok-total-unready-count "4" -> "3"`,
				"addonProfiles.omsAgent.enabled false -> true", "? AzureManagedControlPlane/books.spec.location no-value",
				"? AzureManagedControlPlane/books.spec.virtualNetwork unmapped"}},
		{why: "additional tags are not all tags", files: file(controlPlane("additionalTags: {team: search}")),
			want: []string{`tags.team "search" -> `}},
		{why: "pools, with their MachinePool's count", twin: true,
			files: file(owners + controlPlane("") + pool("books-0", `name: sys, sku: Standard_D2s_v5,
				taints: [{key: ops, value: "true", effect: NoSchedule},
				{key: CriticalAddonsOnly, value: "true", effect: NoSchedule}]`) +
				pool("cheap", "scaling: {minSize: 0, maxSize: 9}")),
			want: []string{"pools[sys].count 2 -> 3", "pools[cheap].minCount 0 -> 1"}},
		{why: "a pool without scaling does not autoscale",
			files: file(controlPlane("") + pool("sys", "") + pool("cheap", "mode: ''")),
			want:  []string{"pools[cheap].enableAutoScaling false -> true"}},
	})
}
