package membership_test

import (
	"strings"
	"testing"

	"aksdrift/audit/judge"
	"aksdrift/audit/membership"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

const (
	subscription = "/subscriptions/s"
	networks     = subscription + "/resourcegroups/net/providers/microsoft.network/"
	hub          = networks + "virtualnetworks/hub"
	role         = "/providers/microsoft.authorization/roleassignments/r"
	lock         = "/providers/microsoft.authorization/locks/l"
)

func cluster(name string) string {
	return subscription + "/resourcegroups/" + name + "/providers/microsoft.containerservice/managedclusters/" + name
}

func clusterProperties(name string) string {
	return `"nodeResourceGroup":"nodes-` + name + `","identityProfile":{"kubeletidentity":{"objectId":"KUBELET-` + name + `"}},` +
		`"agentPoolProfiles":[{"name":"system","vnetSubnetID":"` + hub + "/subnets/" + name + `"}]`
}

func subnet(name, member, id string) string {
	return `{"name":"` + name + `","properties":{"` + member + `":{"id":"` + networks + id + `"}}}`
}

// linksOf judges successive reads of one resource.
func linksOf(t *testing.T, id string, properties []string) []model.Link {
	history := model.Evidence{Key: id}
	for i, text := range properties {
		body := new(diffing.Cleaner).Clean(id, []byte(`{"id":"`+id+`","properties":{`+text+"}}"))
		history.Snapshots = append(history.Snapshots,
			model.Snapshot{Time: model.Time(i + 1), Reads: []model.Read{{Resource: id, Body: body}}})
	}
	judgement, err := judge.Run(history, 0)
	if err != nil {
		t.Fatal(err)
	}
	return judgement.Links
}

func TestWhichClustersAResourceBelongsTo(t *testing.T) {
	subnets := subnet("blog", "natGateway", "natgateways/egress") + "," + subnet("office", "natGateway", "natgateways/office")
	resources := []struct {
		id, want string
		reads    []string
	}{
		{cluster("blog"), "blog", []string{clusterProperties("blog")}},
		{cluster("shop"), "shop", []string{clusterProperties("shop")}},
		{hub, "blog shop", []string{
			`"subnets":[` + subnets + "," + subnet("shop", "routeTable", "routetables/detached") + "]",
			`"subnets":[` + subnets + `,{"name":"shop","properties":{}}]`,
		}},
		{networks + "natgateways/egress", "blog", []string{`"publicIpAddresses":[{"id":"` + networks + `publicipaddresses/out"}]`}},
		{networks + "publicipaddresses/out", "blog", nil},
		{networks + "publicipaddresses/out" + lock, "blog", nil},
		{networks + "natgateways/office", "", nil},
		{networks + "routetables/detached", "shop", nil},
		{hub + "/subnets/shop" + role, "shop", nil},
		{hub + "/subnets/office" + role, "", nil},
		{hub + role, "shop blog", []string{`"principalId":"kubelet-shop"`}},
		{subscription + "/resourcegroups/registry" + role, "blog", []string{`"principalId":"kubelet-blog"`}},
		{subscription + "/resourcegroups/office" + role, "", []string{`"principalId":"someone"`}},
		{subscription + "/resourcegroups/shop" + lock, "shop", nil},
		{subscription + "/resourcegroups/nodes-shop" + lock, "shop", nil},
		{subscription + role, "blog shop", nil},
		{cluster("shop") + "/maintenanceconfigurations/default", "shop", nil},
		{subscription + "/resourcegroups/shop/providers/microsoft.storage/storageaccounts/next-door", "", nil},
	}
	var histories []model.History
	for _, r := range resources {
		histories = append(histories, model.History{Key: r.id, Links: linksOf(t, r.id, r.reads)})
	}
	membership.Assign(histories)
	for i, r := range resources {
		m := histories[i]
		if got := strings.Join(lists.Map(append([]string{m.Cluster}, m.SharedWith...), arm.Name), " "); got != r.want {
			t.Errorf("%s belongs to %q, want %q", r.id, got, r.want)
		}
	}
}
