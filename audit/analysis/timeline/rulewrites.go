package timeline

import (
	"iter"
	"slices"
	"strings"

	"aksdrift/audit/analysis/nsg"
	"aksdrift/model"
)

// RuleWrite is what one entry did to the rules of an NSG.
type RuleWrite struct {
	Changes []RuleChange
	// Rules are all that the entry left, by lower-cased name. They are valid until the next write.
	Rules map[string]*nsg.Rule
}

// RuleChange is what one entry did to one rule. Before is nil for a new rule, and After for one that went.
type RuleChange struct {
	Key           string
	Before, After *nsg.Rule
	Edits         []Match
}

// Name returns the rule's name as Azure spells it.
func (c RuleChange) Name() string { return c.Edits[0].Names[0] }

func (c RuleChange) side(after bool) *nsg.Rule {
	if after {
		return c.After
	}
	return c.Before
}

// RuleWrites replays an NSG, and parses each version of a rule once.
func (h *Timeline) RuleWrites(root string) iter.Seq[RuleWrite] {
	return func(yield func(RuleWrite) bool) {
		var write RuleWrite
		for step := range h.Replay(root, SecurityRules, model.Beginning) {
			if step.First {
				write.Rules = map[string]*nsg.Rule{}
				for key, leaves := range h.ListAt(root, SecurityRules, step.Edits[0].When()-1) {
					write.Rules[key] = nsg.Parse(key, leaves)
				}
			}
			write.Changes = nil
			for _, edits := range ByEntryAndName(step.Edits) {
				key := strings.ToLower(edits[0].Names[0])
				before := write.Rules[key]
				delete(write.Rules, key)
				if leaves := step.List[key]; leaves != nil {
					write.Rules[key] = nsg.Parse(key, leaves)
				}
				write.Changes = append(write.Changes, RuleChange{key, before, write.Rules[key], edits})
			}
			if !yield(write) {
				return
			}
		}
	}
}

// When returns the time of the entry.
func (w RuleWrite) When() model.Time { return w.Changes[0].Edits[0].When() }

// Has reports whether the NSG has a rule that passes a test after the write.
func (w RuleWrite) Has(test func(*nsg.Rule) bool) bool {
	for _, rule := range w.Rules {
		if test(rule) {
			return true
		}
	}
	return false
}

// Had reports whether the NSG had a rule that passes a test before the write.
func (w RuleWrite) Had(test func(*nsg.Rule) bool) bool {
	return slices.ContainsFunc(w.Changes, func(c RuleChange) bool { return c.Before != nil && test(c.Before) }) ||
		w.Has(func(r *nsg.Rule) bool {
			return !slices.ContainsFunc(w.Changes, func(c RuleChange) bool { return c.After == r }) && test(r)
		})
}

// Wrote reports whether a rule that the write added or changed passes a test.
func (w RuleWrite) Wrote(test func(*nsg.Rule) bool) bool {
	return slices.ContainsFunc(w.Changes, func(c RuleChange) bool { return c.After != nil && test(c.After) })
}

// Former returns the version of a rule from before the write, or nil.
func (w RuleWrite) Former(key string) *nsg.Rule {
	if i := slices.IndexFunc(w.Changes, func(c RuleChange) bool { return c.Key == key }); i >= 0 {
		return w.Changes[i].Before
	}
	return w.Rules[key]
}

// Overriding returns the first deny rule that overrides an allow rule after the write, or nil.
func (w RuleWrite) Overriding(allow *nsg.Rule) *nsg.Rule {
	var first *nsg.Rule
	for _, rule := range w.Rules {
		if rule.Denies() && rule.Overrides(allow) && (first == nil || rule.Priority < first.Priority) {
			first = rule
		}
	}
	return first
}
