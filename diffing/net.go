package diffing

import (
	"slices"

	"aksdrift/internal/arm"
)

// Net adds up successive changes to one resource. It returns what differs in the end, and the paths that changed
// and changed back.
func Net(resourceID string, changes []Change) (net []Change, undone []Path) {
	t := targetOf(arm.Type(arm.Root(resourceID)))
	for _, group := range nested(changes) {
		outer := slices.MinFunc(group, func(a, b Change) int { return len(a.Path) - len(b.Path) }).Path
		f := t.root.find(outer)
		var before, after *node
		for i := range group {
			first, last := group[len(group)-1-i], group[i]
			before = overlay(f, before, first.Path[len(outer):], first.Before.node)
			after = overlay(f, after, last.Path[len(outer):], last.After.node)
		}
		found := compareAt(f, outer, before, after)
		if whole := (Change{Path: outer, Before: valueOf(f, before), After: valueOf(f, after)}); len(found) == 0 && whole.Masked() {
			found = []Change{whole} // Two masked values are not thereby the same.
		}
		if len(found) == 0 {
			undone = append(undone, outer)
		}
		for _, change := range found {
			change.LastSeen = group[0].LastSeen
			net = append(net, change)
		}
	}
	return net, undone
}

// nested groups changes, in order, under the outermost changed path that holds them.
func nested(changes []Change) [][]Change {
	changed := map[Path]bool{}
	for _, c := range changes {
		changed[c.Path] = true
	}
	positions := map[Path]int{}
	var groups [][]Change
	for _, c := range changes {
		outer := c.Path
		for prefix := range c.Path.prefixes() {
			if changed[prefix] {
				outer = prefix
				break
			}
		}
		if _, ok := positions[outer]; !ok {
			positions[outer] = len(groups)
			groups = append(groups, nil)
		}
		groups[positions[outer]] = append(groups[positions[outer]], c)
	}
	return groups
}

// overlay returns base with the value at a path under it replaced.
func overlay(f *field, base *node, path Path, value *node) *node {
	switch {
	case path == "":
		return value
	case base == nil:
		return nil
	}
	out := base.clone()
	put(f, &out, path, value)
	return &out
}

// compareAt compares two values that are both known in full.
func compareAt(f *field, path Path, a, b *node) []Change {
	switch {
	case a == nil && b == nil:
		return nil
	case a == nil || b == nil:
		return []Change{{Path: path, Before: valueOf(f, a), After: valueOf(f, b)}}
	}
	sure := viewList{{stated: "any"}}
	w := newWalker(sure, sure)
	w.base = path
	w.fold(f, a, b, place{})
	return w.result.Changes
}
