package findings

import (
	"cmp"
	"slices"
	"strings"

	"aksdrift/audit/analysis/routine"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

const egressAdvice = "Outbound addresses are set on the cluster, in its load balancer profile."

// byEntryAndService groups what one entry did to the parts of one Service. Any other part stands alone.
func (f *facts) byEntryAndService(matches []match) [][]match {
	return lists.GroupBy(matches, func(m match) string {
		return m.Entry.ID + " " + cmp.Or(f.ServiceOf(m.Edit).Key, m.Names[0])
	})
}

func firstByPath(matches []match) match {
	return slices.MinFunc(matches, func(a, b match) int { return cmp.Compare(a.Path, b.Path) })
}

// partName returns the name of a rule or probe without its Service's key, where the Service is known by name.
func partName(m match, service timeline.Service) string {
	if service.Name == "" || !arm.BeginsWith(m.Names[0], service.Key+"-") {
		return m.Names[0]
	}
	return m.Names[0][len(service.Key)+1:]
}

func probeChanged(f *facts) []model.Hit {
	edits := lists.Filter(f.Find(arm.TypeLoadBalancer, timeline.AnyProbe, timeline.AnyBalancingRule), func(m match) bool {
		if m.Matches(timeline.AnyBalancingRule) {
			return m.Touches("properties.probe") && !m.Added()
		}
		return m.Touches("properties.protocol", "properties.port", "properties.requestPath")
	})
	return lists.Map(f.byEntryAndService(edits), func(changes []match) model.Hit {
		m := firstByPath(changes)
		service := f.ServiceOf(m.Edit)
		h := hitOn(m.Item(), editsOf(changes)...)
		h.ResolvedAt = allFixedAt(editsOf(changes), f.fixedAt)
		settings := timeline.ByEntryAndName(timeline.Matching(editsOf(changes), timeline.AnyProbe))
		probes := lists.Map(settings, func(probe []match) model.Message {
			return model.Say("%s %s", partName(probe[0], service), joined(lists.Map(probe, settingChange), ", "))
		})
		probes = append(probes, lists.Map(timeline.Matching(editsOf(changes), timeline.AnyBalancingRule), probeSwitch)...)
		effect := "Nodes that fail the new check get no traffic."
		if m.Matches(timeline.AnyBalancingRule) && lists.Every(editsOf(changes), edit.Removed) {
			effect = "Nodes get traffic whether or not they can serve it."
		}
		h.Message = model.Say("%s%s on %s changed: %s (%s). %s",
			nounFor(len(probes), "Probe"), ofService(service), described(h.Resource), listed(probes), origin(m.Edit), effect)
		if timeline.ServiceKey(m.Names[0]) == "" && !f.inNodeGroup(m.Entry.Root) {
			h.Next = "If this was not meant, set it back where the load balancer is declared."
		}
		return h
	})
}

// probeSwitch describes a rule's going over to another probe, or to none. It leaves the Service's key out of their names.
func probeSwitch(rule match) model.Message {
	short := func(name string) string { return strings.TrimPrefix(name, timeline.ServiceKey(rule.Names[0])+"-") }
	probe := func(v diffing.Value) model.Message {
		return valueOf(short(arm.Name(cmp.Or(v.Text(), v.Get("id").Text()))))
	}
	if rule.Removed() {
		return model.Say("rule %s lost its probe %s", short(rule.Names[0]), probe(rule.Before))
	}
	return model.Say("rule %s went from probe %s to %s", short(rule.Names[0]), probe(rule.Before), probe(rule.After))
}

// lostParts returns the frontends and rules that went from load balancers, and are not known to have been young.
func (f *facts) lostParts() []match {
	parts := f.notable(arm.TypeLoadBalancer,
		timeline.AnyFrontend, timeline.AnyBalancingRule, "properties.outboundRules[*]", "properties.inboundNatRules[*]")
	return lists.Filter(parts, func(m match) bool {
		return m.Whole() && m.Removed() && !routine.YoungPart(f.Timeline, m) && !f.ClusterDeleted(m.When()) && !isNodeNATRule(m)
	})
}

// isNodeNATRule reports whether an edit is of a rule that a NAT pool makes for one node.
func isNodeNATRule(m match) bool {
	member := m.Value().Get("properties.backendIPConfiguration.id").Text()
	return arm.Type(arm.Root(member)) == arm.TypeScaleSet
}

func frontendRemoved(f *facts) []model.Hit {
	addresses := f.deletedServiceIPs()
	hits := lists.Map(f.byEntryAndService(f.lostParts()), func(parts []match) model.Hit { return f.partsRemoved(parts, addresses) })
	for _, e := range f.deletions(arm.TypeLoadBalancer) {
		if f.CreatedWithin(e.Root, e.Time, timeline.Week) && f.OnlyYoungServices(e) {
			continue
		}
		h := hitAt(e.Resource, e)
		h.ResolvedAt = f.recreatedAt(e)
		h.Message = model.Say("Load balancer %s was deleted (%s). Its frontends no longer answer.",
			named(e.Resource), originOf(e))
		hits = append(hits, h)
	}
	return hits
}

// deletedServiceIPs returns the deletions of Services' own public IPs, by the Services' keys.
func (f *facts) deletedServiceIPs() map[string][]*entry {
	deletions := map[string][]*entry{}
	for _, e := range f.deletions(arm.TypeAddress) {
		if key := timeline.ServiceKey(arm.Name(e.Root)); key != "" {
			deletions[key] = append(deletions[key], e)
		}
	}
	return deletions
}

func (f *facts) partsRemoved(parts []match, addresses map[string][]*entry) model.Hit {
	m := firstByPath(parts)
	service := f.ServiceOf(m.Edit)
	key := cmp.Or(service.Key, timeline.ServiceKey(m.Names[0]))
	h := hitOn(m.Path, editsOf(parts)...)
	h.ResolvedAt = allFixedAt(editsOf(parts), f.restoredAt)
	names := lists.Distinct(lists.Map(parts, func(part match) string {
		switch {
		case !part.Matches(timeline.AnyFrontend):
			return "rule " + partName(part, service)
		case service.Name != "":
			return "the frontend"
		}
		return "frontend " + part.Names[0]
	}))
	for _, deletion := range timeline.Around(addresses[key], m.When(), timeline.Lag) {
		cite(&h, deletion)
		names = append(names, strings.TrimSpace("the public IP "+f.ServiceAt(deletion.Root, deletion.Time).Address))
	}
	for _, probe := range timeline.Matching(m.Entry.Edits, timeline.AnyProbe) {
		if key != "" && probe.Whole() && probe.Removed() && timeline.ServiceKey(probe.Names[0]) == key {
			citeEdit(&h, probe.Edit)
		}
	}
	h.Message = model.Say("Load balancer %s lost %s%s (%s). Traffic that went that way no longer passes.",
		named(h.Resource), listed(names), ofService(service), origin(m.Edit))
	if key == "" {
		h.Next = "Its name is no Service's. " + egressAdvice + atItsSource(m.Edit)
	}
	return h
}

// publicIPDeleted leaves out what frontend-removed tells, unless the public IP came back with another address.
func publicIPDeleted(f *facts) []model.Hit {
	var hits []model.Hit
	for _, e := range f.deletions(arm.TypeAddress) {
		again, had := f.recreation(e), e.LastState.Get("properties.ipAddress")
		if f.CreatedWithin(e.Root, e.Time, timeline.Day) || again == nil && f.goesWithFrontend(e) {
			continue
		}
		h := hitAt(e.Resource, e)
		address := named(e.Resource)
		if had.Text() != "" {
			address = valueOf(had.Text())
		}
		h.Message = model.Say("Public IP %s%s was deleted (%s).", address, ofService(f.ServiceAt(e.Root, e.Time)), originOf(e))
		switch {
		case again == nil:
			h.Message = h.Message.And(" Azure does not give the same address back.")
		case had.Text() != "" && had.Equal(f.remadeWith(again, "properties.ipAddress")): // as one from a prefix may
			h.ResolvedAt = f.recreatedAt(e)
			h.Message = h.Message.And(" It was made again with the same address.")
		default:
			f.tellOfRemaking(&h, e)
		}
		if e.Actor.Kind == model.ActorPlatform {
			h.Next = "Update the allow lists that hold it. " + egressAdvice
		}
		hits = append(hits, h)
	}
	return hits
}

// goesWithFrontend reports whether an entry is on a Service's own public IP, at about the time that its frontend went.
func (f *facts) goesWithFrontend(e *entry) bool {
	key := timeline.ServiceKey(arm.Name(e.Root))
	return key != "" && slices.ContainsFunc(f.Roots(arm.TypeLoadBalancer), func(balancer string) bool {
		// kubernetes-KEY-IPv6 is the address of the frontend KEY-IPv6.
		_, family, _ := strings.Cut(arm.Name(e.Root), key)
		edits := f.EditsOf(balancer, timeline.Frontends.Item(key+family))
		return slices.ContainsFunc(timeline.Around(edits, e.Time, timeline.Lag), edit.Removed)
	})
}
