package routine

import (
	"slices"
	"strings"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

const sharedProbe = "cluster-service-shared-health-probe"

var destinations = []diffing.Path{"properties.destinationAddressPrefix", "properties.destinationAddressPrefixes"}

func serviceParts(h *timeline.Timeline) []match {
	parts := h.Find(arm.TypeLoadBalancer, timeline.AnyFrontend, timeline.AnyBalancingRule, timeline.AnyProbe)
	parts = lists.Filter(parts, func(m match) bool {
		return m.Whole() && (timeline.ServiceKey(m.Names[0]) != "" || strings.HasPrefix(m.Names[0], sharedProbe))
	})
	var churn []match
	for _, write := range timeline.ByEntry(parts) {
		for _, service := range lists.GroupBy(write, func(m match) string { return timeline.ServiceKey(m.Names[0]) }) {
			churn = append(churn, comingAndGoing(service, func(m match) bool { return YoungPart(h, m) })...)
		}
	}
	addresses := lists.Filter(h.Find(arm.TypeAddress, "properties.ipAddress", "properties.ipConfiguration"), func(m match) bool {
		key := timeline.ServiceKey(arm.Name(m.Entry.Root))
		return key != "" && (m.Added() || m.Removed() && YoungService(h, key, m.Entry))
	})
	return append(churn, addresses...)
}

// YoungPart reports whether the frontend, rule or probe that an edit removes is known to be under a week old.
func YoungPart(h *timeline.Timeline, m timeline.Match) bool {
	_, seen := h.Previous(m.Edit)
	key := timeline.ServiceKey(m.Names[0])
	return h.YoungerThan(m.Edit, timeline.Week) || !seen && key != "" && YoungService(h, key, m.Entry)
}

// YoungService reports whether a Service is known, by its public IP or its frontend, to be under a week old at an
// entry in its node resource group.
func YoungService(h *timeline.Timeline, key string, e *timeline.Entry) bool {
	providers := arm.Group(e.Root) + "/providers/"
	address := providers + arm.TypeAddress + "/kubernetes-" + key
	if e.RootType == arm.TypeAddress {
		address = e.Root
	}
	if h.CreatedWithin(address, e.Time, timeline.Week) {
		return true
	}
	frontend := h.EditsOf(providers+arm.TypeLoadBalancer+"/kubernetes",
		diffing.Path("properties.frontendIPConfigurations").Item(key))
	return len(frontend) > 0 && frontend[0].Added() && e.Time.Sub(h.Earliest(frontend[0])) < timeline.Week
}

// comingAndGoing returns the churn among the edits of one write. What comes beside a loss is the other half of an
// edit, such as a port that moved, and stays in view with it.
func comingAndGoing(edits []match, harmless func(match) bool) []match {
	if lists.Every(edits, func(m match) bool { return m.Added() || harmless(m) }) {
		return edits
	}
	return lists.Filter(edits, func(m match) bool { return m.Removed() && harmless(m) })
}

// flow is the traffic to one destination and port that an NSG rule allows or denies.
type flow struct {
	// rule holds the NSG, and the rule's access, protocol and sources.
	rule              string
	destination, port string
}

// serviceSecurityRules goes by traffic and not by names, since the cloud provider renames a rule when its ports change.
func serviceSecurityRules(h *timeline.Timeline) []match {
	edits := lists.Filter(h.Find(arm.TypeSecurityGroup, timeline.AnySecurityRule), func(m match) bool {
		return timeline.CloudProviderRule(m.Names[0]) && (m.Whole() || m.Touches(destinations...))
	})
	var churn []match
	firstSeen := map[flow]model.Time{}
	for _, write := range timeline.ByEntry(edits) {
		t := write[0].When()
		gained := map[flow]bool{}
		for _, m := range write {
			for _, f := range flowsOf(h, m, m.After) {
				gained[f] = true
			}
		}
		keptOrYoung := func(f flow) bool {
			since, seen := firstSeen[f]
			if key := h.ServiceAt(f.destination, t).Key; !seen && key != "" && YoungService(h, key, write[0].Entry) {
				return true
			}
			return gained[f] || seen && t.Sub(since) < timeline.Week
		}
		churn = append(churn, comingAndGoing(write, func(m match) bool {
			lost := flowsOf(h, m, m.Before)
			return len(lost) > 0 && lists.Every(lost, keptOrYoung) || len(lost) == 0 && h.YoungerThan(m.Edit, timeline.Week)
		})...)
		// Traffic that only moved to another rule keeps its age.
		for _, m := range write {
			for _, f := range flowsOf(h, m, m.Before) {
				delete(gained, f)
			}
		}
		for f := range gained {
			firstSeen[f] = t
		}
	}
	return churn
}

// flowsOf spells out the traffic that one side of an edit concerns.
func flowsOf(h *timeline.Timeline, m match, side diffing.Value) []flow {
	if side.IsZero() {
		return nil
	}
	rule, targets := side.Get("properties"), []string{side.Text()}
	if m.Whole() {
		targets = texts(rule, "destinationAddressPrefix", "destinationAddressPrefixes")
	} else {
		rule = h.ValueAt(m.Entry.Root, m.Item(), m.When()).Get("properties")
	}
	traits := texts(rule, "access", "protocol", "sourceAddressPrefix", "sourceAddressPrefixes")
	description := m.Entry.Root + " " + strings.Join(traits, " ")
	var flows []flow
	for _, port := range texts(rule, "destinationPortRange", "destinationPortRanges") {
		for _, target := range targets {
			flows = append(flows, flow{description, target, port})
		}
	}
	return flows
}

// texts returns, lower-cased and in order, what some members of an object hold, be they single values or lists.
func texts(object diffing.Value, members ...diffing.Path) []string {
	var all []string
	for _, member := range members {
		for _, leaf := range object.Get(member).Leaves("") {
			if leaf.Text() != "" {
				all = append(all, strings.ToLower(leaf.Text()))
			}
		}
	}
	slices.Sort(all)
	return all
}

func backendJoins(h *timeline.Timeline) []match {
	return lists.Filter(h.Find(arm.TypeScaleSet, timeline.AnyMembership), func(m match) bool {
		return m.Added() || backendRetired(h, m) || h.DeletedBetween(m.Entry.Root, m.When(), m.When().Add(timeline.Lag))
	})
}

// backendRetired reports whether a scale set left a backend pool because the last Service that used it went.
func backendRetired(h *timeline.Timeline, m match) bool {
	backend := strings.ToLower(lists.Last(m.Names))
	balancer, from, to := arm.Root(backend), m.When().Add(-timeline.Lag), m.When().Add(timeline.Lag)
	if h.DeletedBetween(balancer, from, to) {
		return true
	}
	if h.BackendUsed(balancer, arm.Name(backend), to) {
		return false
	}
	_, joined := h.Previous(m.Edit)
	return h.BackendUsed(balancer, arm.Name(backend), from) || joined && h.YoungerThan(m.Edit, timeline.Week)
}
