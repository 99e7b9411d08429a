package findings

import (
	"iter"
	"slices"
	"strings"

	"aksdrift/audit/analysis/nsg"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// nsgWrite is what one entry did to the rules of an NSG.
type nsgWrite struct {
	changes []ruleChange
	// rules are all that the entry left, by lower-cased name, and denies the deny rules among them. Both are valid
	// until the next write.
	rules, denies map[string]*nsg.Rule
}

// ruleChange is what one entry did to one rule. before is nil for a new rule, and after for one that went.
type ruleChange struct {
	key           string
	before, after *nsg.Rule
	edits         []match
}

// nsgWrites replays an NSG, and parses each version of a rule once.
func (f *facts) nsgWrites(root string) iter.Seq[nsgWrite] {
	return func(yield func(nsgWrite) bool) {
		var write nsgWrite
		for step := range f.Replay(root, timeline.SecurityRules, model.Beginning) {
			if step.First {
				write = nsgWrite{rules: map[string]*nsg.Rule{}, denies: map[string]*nsg.Rule{}}
				for key, leaves := range f.ListAt(root, timeline.SecurityRules, step.Edits[0].When()-1) {
					write.put(key, leaves)
				}
			}
			write.changes = nil
			for _, edits := range timeline.ByEntryAndName(step.Edits) {
				key := strings.ToLower(edits[0].Names[0])
				before := write.rules[key]
				write.put(key, step.List[key])
				write.changes = append(write.changes, ruleChange{key, before, write.rules[key], edits})
			}
			if !yield(write) {
				return
			}
		}
	}
}

// put replaces a rule, or removes it if it has no leaves.
func (w nsgWrite) put(key string, leaves timeline.Leaves) {
	delete(w.rules, key)
	delete(w.denies, key)
	if leaves == nil {
		return
	}
	rule := nsg.Parse(key, leaves)
	w.rules[key] = rule
	if rule.Denies() {
		w.denies[key] = rule
	}
}

func (w nsgWrite) time() model.Time { return w.changes[0].edits[0].When() }

// has reports whether the NSG has a rule that passes a test after the write.
func (w nsgWrite) has(test func(*nsg.Rule) bool) bool {
	for _, rule := range w.rules {
		if test(rule) {
			return true
		}
	}
	return false
}

// wrote reports whether a rule that the write added or changed passes a test.
func (w nsgWrite) wrote(test func(*nsg.Rule) bool) bool {
	return slices.ContainsFunc(w.changes, func(c ruleChange) bool { return c.after != nil && test(c.after) })
}

func (c ruleChange) hit() model.Hit { return hitOn(c.edits[0].Item(), editsOf(c.edits)...) }

func (c ruleChange) name() string { return c.edits[0].Names[0] }

// describe says what became of a rule that was there before.
func (c ruleChange) describe() model.Message {
	if c.after == nil {
		return model.Say("was removed")
	}
	return model.Say("changed: %s", listed(lists.Map(c.edits, func(m match) model.Message {
		setting, _, _ := strings.Cut(strings.TrimPrefix(string(m.Rest), "properties."), "[")
		return model.Say("%s %s", setting, transition(m.Edit))
	})))
}

// nsgHits collects the hits of one rule on one NSG, and resolves them as the replay goes on.
type nsgHits struct {
	hits []model.Hit
	// open holds, by the index of a hit, the test of whether a write has fixed it.
	open map[int]func(nsgWrite) bool
}

func (n *nsgHits) add(h model.Hit, fixedBy func(nsgWrite) bool) {
	n.open[len(n.hits)] = fixedBy
	n.hits = append(n.hits, h)
}

// inNSGs calls judge for each write on each NSG.
func (f *facts) inNSGs(judge func(nsgWrite, *nsgHits)) []model.Hit {
	var all []model.Hit
	for _, root := range f.Roots(arm.TypeSecurityGroup) {
		found := nsgHits{open: map[int]func(nsgWrite) bool{}}
		for write := range f.nsgWrites(root) {
			for i, fixedBy := range found.open {
				if fixedBy(write) {
					found.hits[i].ResolvedAt = write.time()
					delete(found.open, i)
				}
			}
			if !f.ClusterDeleted(write.time()) {
				judge(write, &found)
			}
		}
		all = append(all, found.hits...)
	}
	return all
}

func securityRuleRemoved(f *facts) []model.Hit {
	return f.inNSGs(func(write nsgWrite, found *nsgHits) {
		for _, c := range write.changes {
			first := c.edits[0]
			ownersEdit := timeline.CloudProviderRule(c.key) && (!first.Blamed() || f.MayBeOwn(first.Entry.Actor))
			unseen := first.Whole() && first.Removed() && (c.before == nil || c.before.Access == "")
			allowsAsMuch := func(r *nsg.Rule) bool {
				return unseen && strings.EqualFold(r.Name, c.key) || !unseen && r.Allows() && r.Covers(c.before)
			}
			if ownersEdit || !unseen && !c.before.Allows() || write.wrote(allowsAsMuch) {
				continue
			}
			h := c.hit()
			effect := "Traffic that it allowed may now be refused."
			if unseen {
				effect = "Its traffic now falls to the other rules."
			}
			h.Message = model.Say("In %s, rule %s%s %s (%s). %s", described(h.Resource), c.name(),
				ofService(f.ServiceOf(first.Edit)), c.describe(), origin(first.Edit), effect)
			h.Next = f.ownNetworkAdvice(first, "an NSG on your own subnet")
			found.add(h, func(later nsgWrite) bool { return later.wrote(allowsAsMuch) })
		}
	})
}

// ownNetworkAdvice says where a user's NSG rule or route lasts.
func (f *facts) ownNetworkAdvice(m match, home string) string {
	if f.inNodeGroup(m.Entry.Root) {
		return "AKS manages this resource and may undo any edit; yours belong in " + home + "." + atItsSource(m.Edit)
	}
	return "If this was not meant, restore it where it is declared; the entry has its old values."
}

func denyRuleDropped(f *facts) []model.Hit {
	return f.inNSGs(func(write nsgWrite, found *nsgHits) {
		for _, c := range write.changes {
			if !c.before.Denies() || c.before.Direction != "inbound" || c.after.Denies() && c.after.Covers(c.before) {
				continue
			}
			address, ok := f.unprotectedService(write, c.before)
			if !ok {
				continue
			}
			first := c.edits[0]
			h := c.hit()
			h.Message = model.Say("In %s, deny rule %s %s (%s). It stood in front of %s%s, which may now be open to more sources.",
				described(h.Resource), c.name(), c.describe(), origin(first.Edit), address, ofService(f.ServiceAt(address, write.time())))
			h.Next = "Check the Service's loadBalancerSourceRanges. Services that share an address must all set them."
			found.add(h, func(later nsgWrite) bool { return later.wrote(deniesFor(c.before, address)) })
		}
	})
}

// deniesFor returns a test of whether a rule denies to one address all that a former deny rule did.
func deniesFor(former *nsg.Rule, address string) func(*nsg.Rule) bool {
	part := former.To(address)
	return func(r *nsg.Rule) bool { return r.Denies() && r.Covers(part) }
}

// unprotectedService returns the address of a live Service that a deny rule covered and no rule covers now.
func (f *facts) unprotectedService(write nsgWrite, deny *nsg.Rule) (string, bool) {
	addresses := f.ServiceAddresses(write.time().Add(timeline.Lag))
	for _, rule := range write.rules {
		if rule.Allows() && timeline.CloudProviderRule(rule.Name) {
			addresses = append(addresses, rule.Destinations.Names...)
		}
	}
	for _, address := range lists.Distinct(addresses) {
		if deny.Destinations.Include(address) && !write.has(deniesFor(deny, address)) {
			return address, true
		}
	}
	return "", false
}
