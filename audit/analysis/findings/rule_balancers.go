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
func byEntryAndService(matches []match) [][]match {
	return lists.GroupBy(matches, func(m match) string {
		return m.Entry.ID + " " + cmp.Or(timeline.ServiceKey(m.Names[0]), m.Names[0])
	})
}

func firstByPath(matches []match) match {
	return slices.MinFunc(matches, func(a, b match) int { return cmp.Compare(a.Path, b.Path) })
}

// partName returns the name of a rule or probe without its Service's key, where the Service is known by name.
func partName(m match, service timeline.Service) string {
	if service.Name == "" || !hasPrefixFold(m.Names[0], service.Key+"-") {
		return m.Names[0]
	}
	return m.Names[0][len(service.Key)+1:]
}

func probeChanged(f *facts) []model.Hit {
	edits := lists.Filter(f.Find(arm.TypeLoadBalancer, timeline.AnyProbe), func(m match) bool {
		return m.Touches("properties.protocol", "properties.port", "properties.requestPath")
	})
	return lists.Map(byEntryAndService(edits), func(changes []match) model.Hit {
		m := firstByPath(changes)
		service := f.ServiceOf(m.Edit)
		h := hitOn(m.Item(), editsOf(changes)...)
		h.ResolvedAt = allFixedAt(editsOf(changes), f.fixedAt)
		probes := lists.Map(timeline.ByEntryAndName(changes), func(probe []match) model.Message {
			return model.Say("%s %s", partName(probe[0], service), joined(lists.Map(probe, settingChange), ", "))
		})
		h.Message = model.Say("%s%s on %s changed: %s (%s). Nodes that fail the new check get no traffic.",
			nounFor(len(probes), "Probe"), ofService(service), described(h.Resource), listed(probes), origin(m.Edit))
		if timeline.ServiceKey(m.Names[0]) == "" && !f.inNodeGroup(m.Entry.Root) {
			h.Next = "If this was not meant, set it back where the load balancer is declared."
		}
		return h
	})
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
	hits := lists.Map(byEntryAndService(f.lostParts()), func(parts []match) model.Hit { return f.partsRemoved(parts, addresses) })
	for _, e := range f.deletions(arm.TypeLoadBalancer) {
		if f.CreatedWithin(e.Root, e.Time, timeline.Week) {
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
	key, service := timeline.ServiceKey(m.Names[0]), f.ServiceOf(m.Edit)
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
	if near := timeline.Between(addresses[key], m.When().Add(-timeline.Lag), m.When().Add(timeline.Lag)); len(near) > 0 {
		cite(&h, near[0])
		names = append(names, strings.TrimSpace("the public IP "+service.Address))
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

// publicIPDeleted leaves out what frontend-removed tells.
func publicIPDeleted(f *facts) []model.Hit {
	var hits []model.Hit
	for _, e := range f.deletions(arm.TypeAddress) {
		if f.CreatedWithin(e.Root, e.Time, timeline.Day) || f.goesWithFrontend(e) {
			continue
		}
		h := hitAt(e.Resource, e)
		address := named(e.Resource)
		if known := e.LastState.Get("properties.ipAddress").Text(); known != "" {
			address = valueOf(known)
		}
		h.Message = model.Say("Public IP %s%s was deleted (%s). Azure does not give the same address back.",
			address, ofService(f.ServiceAt(e.Root, e.Time)), originOf(e))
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
		edits := f.EditsOf(balancer, diffing.Path("properties.frontendIPConfigurations").Item(key))
		return slices.ContainsFunc(timeline.Between(edits, e.Time.Add(-timeline.Lag), e.Time.Add(timeline.Lag)), edit.Removed)
	})
}
