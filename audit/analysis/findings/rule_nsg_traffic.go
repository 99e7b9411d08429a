package findings

import (
	"fmt"
	"slices"

	"aksdrift/audit/analysis/nsg"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// overriding returns the first deny rule that overrides an allow rule after the write, or nil.
func (w nsgWrite) overriding(allow *nsg.Rule) *nsg.Rule {
	var first *nsg.Rule
	for _, rule := range w.denies {
		if rule.Overrides(allow) && (first == nil || rule.Priority < first.Priority) {
			first = rule
		}
	}
	return first
}

// former returns the version of a rule from before the write, or nil.
func (w nsgWrite) former(key string) *nsg.Rule {
	if i := slices.IndexFunc(w.changes, func(c ruleChange) bool { return c.key == key }); i >= 0 {
		return w.changes[i].before
	}
	return w.rules[key]
}

// hadRule reports whether the NSG had a rule that passes a test before the write.
func (w nsgWrite) hadRule(test func(*nsg.Rule) bool) bool {
	written := map[*nsg.Rule]bool{}
	for _, c := range w.changes {
		if c.before != nil && test(c.before) {
			return true
		}
		written[c.after] = true
	}
	return w.has(func(r *nsg.Rule) bool { return !written[r] && test(r) })
}

func securityRuleShadowed(f *facts) []model.Hit {
	return f.inNSGs(func(write nsgWrite, found *nsgHits) {
		told := map[string]bool{}
		for _, c := range write.changes {
			keys := lists.Filter(write.newlyOverridden(c), func(key string) bool { return !told[key] })
			if len(keys) == 0 {
				continue
			}
			for _, key := range keys {
				told[key] = true
			}
			found.add(f.overridden(write, c, keys), func(later nsgWrite) bool {
				return lists.Every(keys, func(key string) bool {
					return !later.rules[key].Allows() || later.overriding(later.rules[key]) == nil
				})
			})
		}
	})
}

// newlyOverridden returns the keys of the allow rules that one change put behind a deny rule.
func (w nsgWrite) newlyOverridden(c ruleChange) []string {
	var keys []string
	if c.after.Allows() && w.overriding(c.after) != nil {
		keys = []string{c.key}
	}
	if c.after.Denies() {
		for key, rule := range w.rules {
			if rule.Allows() && c.after.Overrides(rule) {
				keys = append(keys, key)
			}
		}
	}
	return lists.Filter(lists.Distinct(keys), func(key string) bool {
		allow := w.former(key)
		return !allow.Allows() || !w.hadRule(func(r *nsg.Rule) bool { return r.Denies() && r.Overrides(allow) })
	})
}

func (f *facts) overridden(write nsgWrite, c ruleChange, keys []string) model.Hit {
	first := write.rules[keys[0]]
	deny := write.overriding(first)
	allows := lists.Map(keys, func(key string) string {
		return fmt.Sprintf("%s (priority %d)", write.rules[key].Name, write.rules[key].Priority)
	})
	h := c.hit()
	h.Path = timeline.SecurityRules.Item(first.Name)
	h.Message = model.Say("In %s, allow %s %s came behind deny rule %s (priority %s), which refuses that traffic (%s).",
		described(h.Resource), nounFor(len(keys), "rule"), listed(allows), deny.Name, deny.Priority, origin(c.edits[0].Edit))
	if f.inNodeGroup(h.Resource) {
		h.Next = "Limit a Service's sources with loadBalancerSourceRanges, and move your own rules to an NSG on your own subnet."
	}
	return h
}

var webPorts = []nsg.Ports{{Low: 80, High: 80}, {Low: 443, High: 443}}

func portExposed(f *facts) []model.Hit {
	return f.inNSGs(func(write nsgWrite, found *nsgHits) {
		for _, c := range write.changes {
			exposed := write.newlyExposed(c)
			if len(exposed) == 0 {
				continue
			}
			found.add(f.exposure(c, exposed), func(later nsgWrite) bool {
				touched := slices.ContainsFunc(later.changes, func(c ruleChange) bool {
					return c.after.Denies() || c.before.OpenToInternet() && slices.ContainsFunc(exposed, c.before.Covers)
				})
				return touched && !slices.ContainsFunc(exposed, later.letsIn)
			})
		}
	})
}

// newlyExposed returns the traffic, by destination and ports, that one change opens to the Internet beyond the web's.
func (w nsgWrite) newlyExposed(c ruleChange) []*nsg.Rule {
	if !c.after.OpenToInternet() {
		return nil
	}
	var exposed []*nsg.Rule
	for _, ports := range c.after.Ports {
		if slices.Contains(webPorts, ports) {
			continue
		}
		for _, destination := range c.after.Destinations.Names {
			traffic := c.after.FromInternet(destination, ports)
			wasOpen := w.hadRule(func(r *nsg.Rule) bool { return r.OpenToInternet() && r.Covers(traffic) })
			if !wasOpen && w.overriding(traffic) == nil {
				exposed = append(exposed, traffic)
			}
		}
	}
	return exposed
}

// letsIn reports whether some traffic from the Internet passes after the write.
func (w nsgWrite) letsIn(traffic *nsg.Rule) bool {
	return w.has(func(r *nsg.Rule) bool {
		if !r.OpenToInternet() || !r.Covers(traffic) {
			return false
		}
		allowed := *traffic
		allowed.Priority = r.Priority
		return w.overriding(&allowed) == nil
	})
}

func (f *facts) exposure(c ruleChange, exposed []*nsg.Rule) model.Hit {
	first := c.edits[0]
	ports := inFirstOrder(lists.Map(exposed, func(traffic *nsg.Rule) string { return traffic.Ports[0].String() }))
	addresses := inFirstOrder(lists.Map(exposed, func(traffic *nsg.Rule) string { return traffic.Destinations.Names[0] }))
	targets := lists.Map(addresses, func(address string) string {
		if address == "*" {
			return "any address"
		}
		return address + ofService(f.ServiceAt(address, first.When()))
	})
	what := model.Say("%s %s", nounFor(len(ports), "port"), listed(ports))
	if slices.Contains(ports, "*") {
		what = model.Say("every port")
	}
	h := c.hit()
	through := described(h.Resource)
	if !timeline.CloudProviderRule(c.key) {
		through = model.Say("rule %s of %s", c.name(), through)
		h.Next = "If this was not meant, narrow the rule's sources where it is declared."
	}
	h.Message = model.Say("The Internet can now reach %s on %s, through %s (%s).",
		what, listed(targets), through, origin(first.Edit))
	return h
}
