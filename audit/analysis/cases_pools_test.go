package analysis

import (
	"aksdrift/audit/analysis/findings"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/model"
)

func ranked(steps ...func(*scene)) func(*scene) {
	return then(func(s *scene) {
		var err error
		s.priorities, err = findings.ParsePriorities([]byte("100: [.*regular.*]\n50: [^aks-spot-]"))
		if err != nil {
			s.t.Fatal(err)
		}
	}, then(steps...))
}

func controlPlaneAt(version string) set {
	return set{"properties.kubernetesVersion": version, "properties.currentKubernetesVersion": version}
}

func tagged(tag, value string) func(*scene) {
	return once(platform, spotSet, set{diffing.Path("tags").Item(tag): value})
}

var (
	spotGrows     = once(provider, spotSet, set{timeline.Capacity: 5})
	onlySpotStays = map[string]set{shop: {system + ".orchestratorVersion": "1.32.1", regular + ".orchestratorVersion": "1.32.1"}}
)

var poolCases = []ruleCase{
	{rule: "system-label-lost", why: "an update replaces the set",
		play: once(person, shop, set{spotLabel: nil, spot + ".nodeLabels.foo": "it's $x"}),
		want: says("critical open", "shop/spot", "oncall@",
			`nodeLabels={"foo":"it'\''s $x","`+spotKey+`":"spot"}`)},
	{rule: "system-label-lost", why: "lost long ago", play: then(once(person, shop, set{spotLabel: nil}), waits(10*day)),
		want: says("open", "oncall@")},
	{rule: "system-label-lost", why: "put back", play: once(person, shop, set{spotLabel: nil}, set{spotLabel: "spot"}),
		want: says("resolved")},
	{rule: "system-label-lost", why: "never seen", from: map[string]set{shop: {spotLabel: nil}},
		play: waits(10 * day), want: says("open", "neither")},
	{rule: "system-label-lost", why: "never seen, then set", from: map[string]set{shop: {spotLabel: nil}},
		play: once(person, shop, set{spotLabel: "spot"}), want: says("resolved")},
	{rule: "system-label-lost", why: "only the newer label", play: then(),
		from: map[string]set{shop: {spotLabel: nil, spot + ".nodeLabels[" + priorityKey + "]": "spot"}}},
	{rule: "system-label-lost", why: "the pool is deleted", play: once(person, shop, set{spot: nil})},
	{rule: "system-label-lost", why: "it goes with its pool", play: once(person, shop, set{spotLabel: nil}, set{spot: nil})},

	{rule: "system-taint-lost", why: "an update replaces the set", also: []string{"taint-added"},
		play: once(person, shop, set{spot + ".nodeTaints": []any{"a=b:NoSchedule"}}),
		want: says("critical open", "--node-taints a=b:NoSchedule,"+spotKey+"=spot:NoSchedule")},
	{rule: "system-taint-lost", why: "the system pool", play: once(rancher, shop, set{system + ".nodeTaints": nil}),
		want: says("CriticalAddonsOnly", "by Rancher")},
	{rule: "system-taint-lost", why: "another effect", also: []string{"taint-added"},
		play: once(person, shop, set{system + ".nodeTaints": []any{"CriticalAddonsOnly=true:NoExecute"}})},
	{rule: "system-taint-lost", why: "one more", also: []string{"taint-added"},
		play: once(person, shop, set{spot + ".nodeTaints[a=b:NoSchedule]": "a=b:NoSchedule"})},

	{rule: "labels-replaced", why: "labels", play: once(person, shop, set{regular + ".nodeLabels": obj{"foo": "bar"}}),
		want: says("gained foo=bar and lost team=pay and tier=gold", "--labels foo=bar team=pay tier=gold")},
	{rule: "labels-replaced", why: "taints", from: map[string]set{shop: {regular + ".nodeTaints": []any{"a=b:NoSchedule"}}},
		play: once(nobody, shop, set{regular + ".nodeTaints": []any{"c=d:NoSchedule"}}),
		want: says("lost a=b:NoSchedule", "writer unknown"), also: []string{"taint-added"}},
	{rule: "labels-replaced", why: "a taint comes and the labels go", want: says("gained a=b:NoSchedule and lost team=pay"),
		play: once(rancher, shop, set{regular + ".nodeLabels": nil, regular + ".nodeTaints": []any{"a=b:NoSchedule"}}),
		also: []string{"taint-added"}},
	{rule: "labels-replaced", why: "put back", want: says("resolved x1"),
		play: once(person, shop, set{regular + ".nodeLabels": obj{"foo": "bar"}},
			set{regular + ".nodeLabels": obj{"team": "pay", "tier": "gold"}})},
	{rule: "labels-replaced", why: "only a removal",
		play: once(person, shop, set{regular + ".nodeLabels.team": nil, regular + ".nodeLabels.tier": "tin"})},
	{rule: "labels-replaced", why: "a taint's value", from: map[string]set{shop: {regular + ".nodeTaints": []any{"a=b:NoSchedule"}}},
		play: once(person, shop, set{regular + ".nodeTaints": []any{"a=c:NoSchedule"}})},

	{rule: "version-skew", why: "three behind", from: onlySpotStays,
		play: then(once(rancher, shop, controlPlaneAt("1.33.0")), waits(10*day)),
		want: says("shop/spot runs 1.30.6, 3 minor", "blocks the next upgrade", "nodepool upgrade", "--kubernetes-version 1.33.0")},
	{rule: "version-skew", why: "the pool followed in the same upgrade", from: onlySpotStays,
		play: once(rancher, shop, controlPlaneAt("1.33.0"), set{spot + ".orchestratorVersion": "1.33.0"})},
	{rule: "version-skew", why: "two behind before 1.28", play: then(), want: says("2 minor"),
		from: map[string]set{shop: merge(controlPlaneAt("1.27.3"), set{spot + ".orchestratorVersion": "1.25.5"})}},
	{rule: "version-skew", why: "two behind", play: once(rancher, shop, controlPlaneAt("1.32.1"))},

	{rule: "scale-up-against-priority", why: "told by the scale set and the pool",
		play: ranked(spotGrows, once(nobody, shop, set{spot + ".count": 5})),
		want: says("info open x1", "from 2 to 5", "regular, which ranks higher, had 2 of at most 10",
			"regular (100: .*regular.*) and spot (50", "affinity")},
	{rule: "scale-up-against-priority", why: "room at the time",
		play: ranked(spotGrows, once(nobody, shop, set{regular + ".count": 10})), want: says("had 2 of")},
	{rule: "scale-up-against-priority", why: "full at the time", from: map[string]set{shop: {regular + ".count": 10}},
		play: ranked(spotGrows, once(nobody, shop, set{regular + ".count": 2}))},
	{rule: "scale-up-against-priority", why: "the highest grows", play: ranked(once(nobody, shop, set{regular + ".count": 5}))},
	{rule: "scale-up-against-priority", why: "another expander",
		from: map[string]set{shop: {expander: "least-waste"}}, play: ranked(spotGrows)},
	{rule: "scale-up-against-priority", why: "a start", play: ranked(func(s *scene) { s.act(person, shop, "start") }, spotGrows)},
	{rule: "scale-up-against-priority", why: "no priorities", play: spotGrows},

	{rule: "scale-up-failed", why: "quota", want: says("open", "for quota", "Cores quota"),
		play: func(s *scene) { s.fail(provider, spotSet, "OperationNotAllowed: It would exceed the Cores quota.") }},
	{rule: "scale-up-failed", why: "a full subnet, then success", want: says("resolved", "full subnet"),
		play: then(func(s *scene) { s.fail(provider, spotSet, "SubnetIsFull: no addresses") }, spotGrows)},
	{rule: "scale-up-failed", why: "single nodes", want: says("x2", "capacity"), play: func(s *scene) {
		for _, name := range []string{"aks-a", "aks-b"} {
			machine := nodeGroup + "Microsoft.Compute/virtualMachines/" + name
			s.log(provider, model.KindContext, machine, "write", model.Unknown).Error = "ZonalAllocationFailed: none"
		}
	}},
	{rule: "scale-up-failed", why: "throttled", play: func(s *scene) {
		s.fail(provider, spotSet, "TooManyRequests: call quota used up")
	}},
	{rule: "scale-up-failed", why: "no node", play: func(s *scene) { s.fail(provider, webIP, "QuotaExceeded: addresses") }},

	{rule: "tag-label-invalid", why: "an empty key", play: then(tagged(autoscalerTags+"label_", "web"), waits(10*day)),
		want: says("open", `key ""`)},
	{rule: "tag-label-invalid", why: "two slashes", play: tagged(autoscalerTags+"taint_example.com_disk_type", "a:NoSchedule"),
		want: says(`taint with the key "example.com/disk/type"`)},
	{rule: "tag-label-invalid", why: "kops", play: tagged(kopsTags+"label_0", "=web"), want: says(`key "" and the value "web"`)},
	{rule: "tag-label-invalid", why: "since removed", from: map[string]set{spotSet: {"tags[" + autoscalerTags + "label_]": "web"}},
		play: once(platform, spotSet, set{"tags[" + autoscalerTags + "label_]": nil}), want: says("resolved")},
	{rule: "tag-label-invalid", why: "escaped", play: tagged(autoscalerTags+"label_example.com_disk~2type", "ssd")},
	{rule: "tag-label-ambiguous", why: "no dot", play: tagged(autoscalerTags+"label_disk_type", "ssd"),
		want: says("info", `"disk/type"`, "disk~2type")},
	{rule: "tag-label-ambiguous", why: "a domain", play: tagged(autoscalerTags+"label_example.com_disk", "ssd")},
	{rule: "tag-label-ambiguous", why: "kops does not encode labels", play: tagged(kopsTags+"label_0", "disk_type=ssd")},
}
