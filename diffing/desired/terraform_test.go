package desired

import (
	"fmt"
	"strings"
	"testing"
)

func plan(resources ...string) string {
	return `{"format_version": "1.2", "planned_values": {"root_module": {"child_modules": [{"resources": [` +
		strings.Join(resources, ",") + `]}]}}}`
}

func tfResource(address, kind, values string, more ...string) string {
	return fmt.Sprintf(`{"address": %q, "mode": "managed", "type": %q, "values": {%s}%s}`, address, kind, values,
		strings.Join(more, ""))
}

func tfCluster(values string, more ...string) string {
	return tfResource("c", "azurerm_kubernetes_cluster", `"name": "books", "resource_group_name": "RG-PROD", `+values, more...)
}

func tfPool(name, values string) string {
	return tfResource("p", "azurerm_kubernetes_cluster_node_pool",
		`"kubernetes_cluster_id": "`+prodID+`", "name": "`+name+`", `+values)
}

func TestAzurerm(t *testing.T) {
	file := func(resources ...string) []string { return []string{"show.json", plan(resources...)} }
	cheap := tfPool("cheap", `"timeouts": null`)
	run(t, []scenario{
		{why: "unset values declare nothing", twin: true,
			files: file(tfCluster(`"dns_prefix": "", "location": "North Europe", "sku_tier": null, "network_profile": [],
			"auto_scaler_profile": [{"max_unready_nodes": 3, "skip_nodes_with_system_pods": true, "max_unready_percentage": 0}],
			"public_network_access_enabled": false, "run_command_enabled": true, "maintenance_window": []`),
				tfPool("cheap", `"node_labels": {}, "max_count": 0, "node_count": 0, "auto_scaling_enabled": true,
					"priority": "Spot",
				"spot_max_price": -1`),
				tfPool("sys", `"min_count": 0, "enable_auto_scaling": false, "priority": "Regular"`))},
		{why: "except what an apply would clear",
			files: file(tfCluster(`"tags": null, "api_server_access_profile": [], "oms_agent": [],
				"automatic_channel_upgrade": ""`)),
			want: []string{`tags.env  -> "prod"`, `apiServerAccessProfile.authorizedIPRanges[192.0.2.1/32]  -> "192.0.2.1/32"`,
				"addonProfiles.omsAgent.enabled false -> true", `autoUpgradeProfile.upgradeChannel "none" -> "patch"`}},
		{why: "and in pools", files: file(tfPool("cheap", `"min_count": 0, "enable_auto_scaling": true`),
			tfPool("sys", `"node_count": 0, "zones": null, "node_taints": []`)),
			azure: []string{`"1", "2"`, `"1"`, `"CriticalAddonsOnly=true:NoSchedule", `, ``},
			want: []string{"pools[cheap].minCount 0 -> 1", "pools[sys].count 0 -> 3", `pools[sys].availabilityZones[1]  -> "1"`,
				`pools[sys].nodeTaints[ops=true:NoSchedule]  -> "ops=true:NoSchedule"`}},
		{why: "the older name of the ranges outranks an empty block",
			files: file(tfCluster(`"api_server_access_profile": [], "api_server_authorized_ip_ranges": ["192.0.2.1"]`))},
		{why: "renamed, inverted and converted fields",
			files: file(tfCluster(`"run_command_enabled": false, "auto_scaler_profile": [{"max_unready_nodes": 5}],
				"identity": [{"identity_ids": ["/subscriptions/x"]}]`)),
			want: []string{"apiServerAccessProfile.disableRunCommand true -> ",
				`autoScalerProfile.ok-total-unready-count "5" -> "3"`,
				"identity.userAssignedIdentities[/subscriptions/x] {} -> "}},
		{why: "the default pool declares one taint and not the set",
			files: file(tfCluster(`"default_node_pool": [{"name": "sys", "node_taints": [],
				"only_critical_addons_enabled": true}]`), cheap)},
		{why: "or its absence", files: file(tfCluster(`"default_node_pool": [{"name": "sys",
			"only_critical_addons_enabled": false}]`), cheap),
			want: []string{`pools[sys].nodeTaints[CriticalAddonsOnly=true:NoSchedule]  -> "CriticalAddonsOnly=true:NoSchedule"`}},
		{why: "what is not checked goes by its declared name",
			files: file(tfCluster(`"maintenance_window": [{}], "network_profile": [{"novel": false}],
				"ai_toolchain_operator_enabled": true`)),
			want: []string{"? c.maintenance_window unmapped", "? c.network_profile.novel unmapped",
				"? c.ai_toolchain_operator_enabled api-version"}},
		{why: "secrets", files: file(tfCluster(strings.ReplaceAll(`"kube_config_raw": "S",
			"windows_profile": [{"admin_password": "S"}], "novel_key": "S",
			"dns_prefix": "S", "tags": {"env": "S"}, "linux_profile": [{"admin_username": "S"}]`, "S", password),
			`, "sensitive_values": {"kube_config_raw": true, "dns_prefix": true, "tags": {"env": true}, "linux_profile": true}`)),
			want: []string{"? c.novel_key unmapped", "? c.dns_prefix secret", "? c.tags.env secret", "? c.linux_profile secret"}},
		{why: "what a plan does not know yet is not cleared",
			files: []string{"show.json", `{"resource_changes": [{"address": "c", "change": {"after_unknown": {"id": true,
				"tags": {"env": true}}}}],` +
				plan(tfCluster(`"tags": {}`), tfResource("p", "azurerm_kubernetes_cluster_node_pool",
					`"name": "cheap", "max_count": 4`))[1:]},
			want: []string{"? c.tags.env not-yet-known", "pools[cheap].maxCount 4 -> 9", "pools[sys] undeclared"}},
		{why: "state means since the last refresh, and data sources declare nothing", note: "since the last refresh",
			files: []string{"show.json", strings.Replace(plan(cheap,
				strings.Replace(tfCluster(`"tags": {}`), "managed", "data", 1)), "planned_values", "values", 1)}},
	})
}

func TestAzapi(t *testing.T) {
	azapi := func(kind, values string, more ...string) []string {
		return []string{"show.json", plan(tfResource("a", "azapi_resource",
			`"type": "Microsoft.ContainerService/`+kind+`@2024-09-01", `+values, more...))}
	}
	const books = `"parent_id": "` + subscription + `/resourceGroups/rg-prod", "name": "books", `
	run(t, []scenario{
		{why: "a body as text, and tags beside it", twin: true,
			files: azapi("managedClusters", books+`"tags": {}, "body": "{\"properties\": {\"dnsPrefix\": \"x\"}}",
				"output": {"sku": {"tier": "Free"}}`),
			want: []string{`dnsPrefix "x" -> "books"`, `tags.env  -> "prod"`}},
		{why: "tags in the body", files: azapi("managedClusters", books+`"tags": {}, "body": {"tags": {"env": "prod"}}`)},
		{why: "a pool", files: azapi("managedClusters/agentPools",
			`"parent_id": "`+prodID+`", "name": "cheap", "body": {"properties": {"nodeLabels": {}}}`),
			want: []string{`pools[cheap].nodeLabels.team  -> "search"`}},
		{why: "a sensitive body", files: azapi("managedClusters", books+`"body": "`+password+`"`,
			`, "sensitive_values": {"body": true}`),
			want: []string{"? a secret"}},
	})
}
