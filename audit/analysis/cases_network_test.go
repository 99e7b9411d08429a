package analysis

import (
	"time"

	"aksdrift/model"
)

func waits(d time.Duration) func(*scene) { return func(s *scene) { s.wait(d) } }

func stopAndStart(s *scene) {
	s.act(person, shop, "stop")
	s.wait(day).act(person, shop, "start")
}

func denyAt(priority int, more obj) set { return securityRuleNamed("block", "Deny", priority, more) }

var (
	inboundEmpties = once(nobody, balancer, set{inbound: nil})
	anyTraffic     = obj{"protocol": "*", "sourceAddressPrefix": "*",
		"destinationAddressPrefixes": []any{"203.0.113.0/24"}, "destinationPortRanges": []any{"80-443"}}
	egressIP = map[string]set{shop: {"properties.networkProfile.loadBalancerProfile.effectiveOutboundIPs": []any{obj{"id": webIP}}}}
)

var networkCases = []ruleCase{
	{rule: "probe-changed", why: "TCP to HTTP",
		play: once(provider, balancer, set{webProbe + ".protocol": "Http", webProbe + ".requestPath": "/"}),
		want: says("open x1", "of Service ingress/web",
			"protocol from Tcp to Http, requestPath from unset to /", "health-probe_protocol")},
	{rule: "probe-changed", why: "its interval", play: once(provider, balancer, set{webProbe + ".intervalInSeconds": 10})},
	{rule: "probe-changed", why: "a new probe", play: once(provider, balancer, serviceOn(preview))},

	{rule: "frontend-removed", why: "of unknown age, beside a new Service",
		play: once(provider, balancer, merge(without(serviceOn(web)), serviceOn(preview))),
		want: says("rule TCP-443 and the frontend of Service ingress/web")},
	{rule: "frontend-removed", why: "a week old", want: says(preview),
		play: then(once(provider, balancer, serviceOn(preview)), waits(7*day), once(provider, balancer, without(serviceOn(preview))))},
	{rule: "frontend-removed", why: "the whole load balancer",
		play: func(s *scene) { s.remove(provider, balancer) }, want: says("was deleted")},
	{rule: "frontend-removed", why: "under a week old",
		play: then(once(provider, balancer, serviceOn(preview)), waits(6*day), once(provider, balancer, without(serviceOn(preview))))},
	{rule: "frontend-removed", why: "with its public IP", want: says("x1", "the public IP 203.0.113.20 of Service ingress/web"),
		play: then(once(provider, balancer, without(serviceOn(web))), removes(provider, webIP))},
	{rule: "frontend-removed", why: "with its cluster", also: says("cluster-deleted"), play: func(s *scene) {
		s.remove(person, shop)
		s.remove(platform, balancer)
		s.remove(platform, webIP)
	}},

	{rule: "backend-membership-lost", why: "a scale set leaves", play: once(platform, spotSet, set{membership: nil}),
		want: says("critical open", "aks-spot-12345678-vmss left backend pool kubernetes/kubernetes", "az aks update")},
	{rule: "backend-membership-lost", why: "the pool empties", play: then(inboundEmpties, waits(10*day)),
		want: says("open", "lost its last member")},
	{rule: "backend-membership-lost", why: "the pool empties and fills", want: says("resolved"),
		play: then(inboundEmpties, once(nobody, balancer, memberOf(inbound, spotSet, 0, true)))},
	{rule: "backend-membership-lost", why: "a scale set's nodes leave one pool only",
		play: once(nobody, balancer, memberOf(inbound, spotSet, 0, false)),
		want: says("Every node of scale set aks-spot")},
	{rule: "backend-membership-lost", why: "the scale set is being deleted",
		play: then(once(platform, spotSet, set{membership: nil}), func(s *scene) { s.remove(platform, spotSet) })},
	{rule: "backend-membership-lost", why: "a node goes",
		play: once(nobody, balancer, merge(memberOf(inbound, spotSet, 0, false), memberOf(outbound, spotSet, 0, false)))},
	{rule: "backend-membership-lost", why: "the cluster is stopped",
		play: then(func(s *scene) { s.act(person, shop, "stop") }, inboundEmpties)},
	{rule: "backend-membership-lost", why: "the stop is seen later",
		play: then(inboundEmpties, once(nobody, shop, set{"properties.powerState.code": "Stopped"}))},
	{rule: "backend-membership-lost", why: "the stop shows only as the cluster starts",
		play: then(stopAndStart, once(platform, balancer, nil), inboundEmpties)},
	{rule: "backend-membership-lost", why: "still empty long after a start",
		play: then(stopAndStart, waits(2*lag), inboundEmpties), want: says("open")},
	{rule: "backend-membership-lost", why: "the stop is read hours later",
		play: then(inboundEmpties, waits(5*lag), once(nobody, shop, set{"properties.powerState.code": "Stopped"}))},
	{rule: "backend-membership-lost", why: "no rule uses it",
		from: map[string]set{balancer: without(serviceOn(web))}, play: inboundEmpties},
	{rule: "backend-membership-lost", why: "its last Service went", also: says("frontend-removed"),
		play: then(once(provider, balancer, without(serviceOn(web))), once(provider, spotSet, set{membership: nil}))},

	{rule: "public-address-changed", why: "the address", play: once(provider, webIP, set{"properties.ipAddress": "203.0.113.21"}),
		want: says("of Service ingress/web", "from 203.0.113.20 to 203.0.113.21")},
	{rule: "public-address-changed", why: "the DNS label goes", play: once(provider, webIP, set{"properties.dnsSettings": nil}),
		want: says("DNS label", "from shop to unset")},
	{rule: "public-address-changed", why: "an egress address", from: egressIP,
		want: says("lost the egress address kubernetes-" + web),
		play: once(nobody, shop,
			set{"properties.networkProfile.loadBalancerProfile.effectiveOutboundIPs": []any{obj{"id": previewIP}}})},
	{rule: "public-address-changed", why: "deleted", play: func(s *scene) { s.remove(provider, webIP) }, want: says("was deleted")},
	{rule: "public-address-changed", why: "a first label, on a short-lived address", play: func(s *scene) {
		s.create(provider, previewIP, set{"properties.ipAddress": "203.0.113.30"})
		s.write(provider, previewIP, set{"properties.dnsSettings.domainNameLabel": "preview"})
		s.remove(provider, previewIP)
	}},

	{rule: "public-address-changed", why: "short-lived by its frontend's age", play: then(
		once(provider, balancer, serviceOn(preview), without(serviceOn(preview))), func(s *scene) { s.remove(provider, previewIP) })},

	{rule: "security-rule-removed", why: "a user's", play: once(rancher, firewall, set{"properties.securityRules[office]": nil}),
		want: says("rule office", "may now be refused")},
	{rule: "security-rule-removed", why: "one that was never seen", want: says("rule unseen"),
		play: func(s *scene) {
			s.log(person, model.KindWrite, firewall+"/securityRules/unseen", "delete", model.Deleted)
		}},
	{rule: "security-rule-removed", why: "the cloud provider's",
		play: once(provider, firewall, set{"properties.securityRules[k8s-azure-lb_allow_IPv4_1]": nil})},

	{rule: "security-rule-shadowed", why: "a deny comes in front", play: once(person, firewall, denyAt(300, anyTraffic)),
		want: says("open", "k8s-azure-lb_allow_IPv4_1 (priority 500)", "block (priority 300)", "oncall@")},
	{rule: "security-rule-shadowed", why: "a Service's rule lands behind a deny",
		from: map[string]set{firewall: denyAt(501, anyTraffic)},
		play: once(provider, firewall, securityRuleNamed("k8s-azure-lb_allow_IPv4_2",
			"Allow", 502, obj{"destinationPortRanges": []any{"80"}})), want: says("IPv4_2")},
	{rule: "security-rule-shadowed", why: "the deny moves on", want: says("resolved"),
		play: once(person, firewall, denyAt(300, anyTraffic), set{"properties.securityRules[block].properties.priority": 600})},
	{rule: "security-rule-shadowed", why: "the deny comes later", play: once(person, firewall, denyAt(600, anyTraffic))},
	{rule: "security-rule-shadowed", why: "other ports",
		play: once(person, firewall, denyAt(300, obj{"destinationPortRanges": []any{"80-442"}}))},
	{rule: "security-rule-shadowed", why: "some sources",
		play: once(person, firewall, denyAt(300, obj{"sourceAddressPrefix": "192.0.2.0/24"}))},
	{rule: "security-rule-shadowed", why: "the other direction",
		play: once(person, firewall, denyAt(300, obj{"direction": "Outbound"}))},

	{rule: "route-changed", why: "its next hop", play: once(rancher, routes, route("egress", "0.0.0.0/0", "10.1.0.5")),
		want: says("from 10.1.0.4 to 10.1.0.5")},
	{rule: "route-changed", why: "it goes", play: once(provider, routes, set{"properties.routes": nil}),
		want: says("disappeared: 0.0.0.0/0 via VirtualAppliance 10.1.0.4")},
	{rule: "route-changed", why: "only named like AKS",
		play: once(rancher, routes, route("aks-to-hub", "10.9.0.0/16", "10.1.0.4")), want: says("appeared")},
	{rule: "route-changed", why: "a node's",
		play: once(provider, routes, route("aks-spot-12345678-vmss00000a____102441024", "10.244.1.0/24", "10.0.0.9"))},
}
