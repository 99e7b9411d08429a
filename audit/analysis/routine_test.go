package analysis

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

func autoscalingDay(s *scene) {
	nodeRoute := route("aks-spot-12345678-vmss000001____102441024", "10.244.1.0/24", "10.0.0.9")
	s.write(provider, spotSet, set{timeline.Capacity: 3})
	s.write(nobody, shop, set{spot + ".count": 3})
	s.write(nobody, balancer, merge(memberOf(inbound, spotSet, 1, true), memberOf(outbound, spotSet, 1, true)))
	s.write(provider, routes, nodeRoute)
	s.wait(3*time.Hour).act(provider, spotSet, "delete")
	s.write(nobody, spotSet, set{timeline.Capacity: 2})
	s.write(nobody, shop, set{spot + ".count": 2})
	s.write(nobody, balancer, merge(memberOf(inbound, spotSet, 1, false), memberOf(outbound, spotSet, 1, false)))
	s.write(provider, routes, without(nodeRoute))
}

func shortLivedService(s *scene) {
	const rule = "k8s-azure-lb_allow_IPv4_1"
	key := fmt.Sprintf("a%031x", len(s.entries))
	address := nodeGroup + "Microsoft.Network/publicIPAddresses/kubernetes-" + key
	s.create(provider, address, set{"properties.ipAddress": "203.0.113.30"})
	s.write(provider, balancer, publicService(key, address))
	shared := securityRuleNamed(rule, "Allow", 500, obj{"destinationAddressPrefixes": []any{"203.0.113.20", "203.0.113.30"}})
	s.write(provider, firewall, shared)
	s.wait(2*time.Hour).write(provider, balancer, without(publicService(key, address)))
	s.write(provider, firewall, securityRuleNamed(rule, "Allow", 500, nil))
	s.remove(provider, address)
}

func nightlyStop(s *scene) {
	counts := func(n int) set { return set{system + ".count": n, regular + ".count": n, spot + ".count": n} }
	s.act(rancher, shop, "stop")
	s.write(nobody, shop, merge(counts(0), set{"properties.powerState.code": "Stopped", spot + ".maxCount": nil}))
	s.write(nobody, balancer, set{inbound: nil, outbound: nil})
	s.wait(10*time.Hour).act(rancher, shop, "start")
	s.write(nobody, shop, merge(counts(2), set{"properties.powerState.code": "Running", spot + ".maxCount": 10}))
	s.write(nobody, balancer, merge(memberOf(inbound, systemSet, 0, true), memberOf(inbound, spotSet, 0, true),
		memberOf(outbound, systemSet, 0, true), memberOf(outbound, spotSet, 0, true)))
}

func imageUpgrade(s *scene) {
	s.act(platform, shop+"/agentPools/system", "upgradeNodeImageVersion")
	s.write(platform, systemSet,
		set{timeline.Capacity: 3, "properties.virtualMachineProfile.storageProfile.imageReference.id": s.now.String()})
	s.write(nobody, shop, set{system + ".count": 3})
	s.act(platform, systemSet, "reimage")
	s.write(platform, systemSet, set{timeline.Capacity: 2})
	s.write(nobody, shop, set{system + ".count": 2})
}

func rotation(s *scene) {
	same := obj{"enableAutoScaling": true, "maxCount": 10, "nodeLabels": obj{"team": "pay", "tier": "gold"}}
	once(rancher, shop, poolNamed("temp", nil), set{regular: nil}, poolNamed("regular", same), without(poolNamed("temp", nil)))(s)
}

func renumbering(s *scene) {
	const tag = "tags[" + kopsTags + "label_"
	once(rancher, spotSet, set{tag + "0]": "b=2", tag + "1]": "a=1"}, set{tag + "0]": "a=1", tag + "1]": "b=2"})(s)
}

func machineScaling(s *scene) {
	const pool = shop + "/agentPools/machines"
	for _, n := range []int{3, 2} {
		e := s.write(rancher, pool, set{"properties.agentPoolProfiles[machines].virtualMachinesProfile.scale.manual[D4].count": n,
			"properties.agentPoolProfiles[machines].count": n})
		s.requests[e.ID] = diffing.ParseRequest(pool,
			[]byte(`{"properties": {"virtualMachinesProfile": {"scale": {"manual": [{"size": "D4"}]}}}}`))
	}
}

func TestACalmWeekIsAllRoutine(t *testing.T) {
	s := newScene(t, map[string]set{
		spotSet: {"tags[" + kopsTags + "label_0]": "a=1", "tags[" + kopsTags + "label_1]": "b=2"},
		shop: poolNamed("machines",
			obj{"virtualMachinesProfile": obj{"scale": obj{"manual": []any{obj{"size": "D4", "count": 2}}}}}),
	})
	s.identities = nil // Any application may then be the cluster's.
	repeat(7, 9*time.Hour,
		then(autoscalingDay, shortLivedService, imageUpgrade, rotation, renumbering, machineScaling, nightlyStop))(s)
	for _, f := range s.find() {
		if f.Rule != "nodes-reimaged" || f.Severity != model.Info {
			t.Errorf("%s: %s", f.Rule, f.Message)
		}
	}
	for _, e := range s.analyse().Entries {
		if !e.Routine && e.Verdict != model.Baseline {
			t.Fatalf("%s %s on %s is not routine: %+v", e.Verdict, e.Verb(), e.Resource, e.Changes)
		}
	}
}

// BenchmarkFind shows the cost of an entry, which must not grow with their number.
func BenchmarkFind(b *testing.B) {
	for _, days := range []int{50, 500} {
		s := newScene(b, nil)
		repeat(days, 9*time.Hour, then(autoscalingDay, shortLivedService, imageUpgrade, rotation, nightlyStop, spotGrows,
			maxCounts(person, rancher), askForNoLabels, versionViews(2, diffing.APIVersion), ranked()))(s)
		b.Run(fmt.Sprint(len(s.entries), " entries"), func(b *testing.B) {
			for b.Loop() {
				s.find()
			}
		})
	}
}

func TestRoutineHidesNothingElse(t *testing.T) {
	rule := diffing.Path("properties.loadBalancingRules")
	for why, c := range map[string]struct {
		play    func(*scene)
		notable []diffing.Path
	}{
		"a limit beside the autoscaler's count": {once(provider, shop, set{spot + ".count": 5, spot + ".maxCount": 6}),
			[]diffing.Path{spot + ".maxCount"}},
		"scaling by hand": {once(person, shop, set{system + ".count": 3}), []diffing.Path{system + ".count"}},
		"more than an upgrade's surge": {once(person, shop, set{system + ".count": 9, system + ".nodeImageVersion": "2"}),
			[]diffing.Path{system + ".count", system + ".nodeImageVersion"}},
		"a probe beside a new Service": {once(provider, balancer, merge(serviceOn(preview), set{webProbe + ".port": 1})),
			[]diffing.Path{webProbe + ".port"}},
		"a port that moved": {
			once(provider, balancer, merge(child(rule, web+"-TCP-80", obj{"frontendPort": 80}), set{rule.Item(web + "-TCP-443"): nil})),
			[]diffing.Path{rule.Item(web + "-TCP-443"), rule.Item(web + "-TCP-80")},
		},
		"a security rule renamed for other sources": {
			once(provider, firewall, merge(securityRuleNamed("k8s-azure-lb_2", "Allow", 500, obj{"sourceAddressPrefix": "192.0.2.0/24"}),
				set{timeline.SecurityRules.Item("k8s-azure-lb_allow_IPv4_1"): nil})),
			[]diffing.Path{timeline.SecurityRules.Item("k8s-azure-lb_2"), timeline.SecurityRules.Item("k8s-azure-lb_allow_IPv4_1")},
		},
		"a pool rotated to other settings": {once(rancher, shop, set{regular: nil}, poolNamed("regular", nil)),
			[]diffing.Path{regular}},
		"a new label among kops' numbers": {tagged(kopsTags+"label_0", "a=1"), []diffing.Path{"tags[" + kopsTags + "label_0]"}},
		"another application scales":      {once(rancher, spotSet, set{timeline.Capacity: 9}), []diffing.Path{timeline.Capacity}},
		"a person stops the cluster":      {once(person, shop, set{timeline.PowerCode: "Stopped"}), []diffing.Path{timeline.PowerCode}},
		"the autoscaler undoes a person": {
			then(once(person, spotSet, set{timeline.Capacity: 9}), once(provider, spotSet, set{timeline.Capacity: 2})),
			[]diffing.Path{timeline.Capacity},
		},
		"an unknown action":             {func(s *scene) { s.act(platform, spotSet, "defragment") }, nil},
		"a person's credential listing": {func(s *scene) { s.act(person, shop, "listClusterUserCredential") }, nil},
		"an old address going":          {func(s *scene) { s.remove(provider, webIP) }, nil},
		"a refused node":                {func(s *scene) { s.fail(provider, spotSet, "AllocationFailed: none") }, nil},
	} {
		t.Run(why, func(t *testing.T) {
			s := newScene(t, nil)
			c.play(s)
			e := lists.Last(s.analyse().Entries)
			inView := lists.Filter(e.Changes, func(c model.Change) bool { return !c.Routine })
			notable := lists.Map(inView, func(c model.Change) diffing.Path { return c.Path })
			if e.Routine || !slices.Equal(lists.Distinct(notable), c.notable) {
				t.Errorf("routine = %q with %v in view, want %v", e.RoutineKind, notable, c.notable)
			}
		})
	}
}
