package diffing

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"aksdrift/internal/arm"
)

// pairing matches the members or items of a seen value with those of a known one.
type pairing struct {
	partners []int // for each seen one, the position of the known one, or -1
	taken    []bool
}

func newPairing(a, b *node) pairing {
	return pairing{slices.Repeat([]int{-1}, len(b.kids)), make([]bool, len(a.kids))}
}

func (p pairing) join(known, seen int) { p.partners[seen], p.taken[known] = known, true }

// joinBy pairs, in order, those still single that have the same key.
func (p pairing) joinBy(a, b *node, key func(*node) (string, bool)) { p.joinByKeys(a, b, key, key) }

func (p pairing) joinByKeys(a, b *node, knownKey, seenKey func(*node) (string, bool)) {
	if !slices.Contains(p.partners, -1) || !slices.Contains(p.taken, false) {
		return
	}
	singles := map[string][]int{}
	for i := range p.unpaired() {
		if k, ok := knownKey(&a.kids[i]); ok {
			singles[k] = append(singles[k], i)
		}
	}
	for i, partner := range p.partners {
		if partner >= 0 {
			continue
		}
		if k, ok := seenKey(&b.kids[i]); ok && len(singles[k]) > 0 {
			p.join(singles[k][0], i)
			singles[k] = singles[k][1:]
		}
	}
}

func (p pairing) partner(a *node, seen int) *node {
	if p.partners[seen] < 0 {
		return nil
	}
	return &a.kids[p.partners[seen]]
}

// unpaired yields the positions of the known ones that nothing seen matches.
func (p pairing) unpaired() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, taken := range p.taken {
			if !taken && !yield(i) {
				return
			}
		}
	}
}

func (p pairing) reordered() bool {
	return !slices.IsSorted(slices.DeleteFunc(slices.Clone(p.partners), func(i int) bool { return i < 0 }))
}

func pairMembers(a, b *node, ignoreCase bool) pairing {
	p := newPairing(a, b)
	// Members keep their order, so one pass pairs nearly all of them, also around one that came or went.
	for i, k := 0, 0; i < len(a.kids) && k < len(b.kids); {
		switch {
		case a.kids[i].name == b.kids[k].name:
			p.join(i, k)
			i, k = i+1, k+1
		case len(a.kids)-i > len(b.kids)-k:
			i++
		default:
			k++
		}
	}
	p.joinBy(a, b, func(n *node) (string, bool) { return n.name, true })
	if ignoreCase {
		p.joinBy(a, b, func(n *node) (string, bool) { return strings.ToLower(n.name), true })
	}
	return p
}

// pairItems pairs by key. Items without one pair by content, and what is left of them by position.
func pairItems(f *field, a, b *node) pairing {
	p := newPairing(a, b)
	for i := range min(len(a.kids), len(b.kids)) {
		// Most lists come back in order, which needs no index of keys.
		known, _ := f.key(&a.kids[i])
		if seen, ok := f.key(&b.kids[i]); !ok || seen != known {
			break
		}
		p.join(i, i)
	}
	p.joinBy(a, b, f.key)
	p.joinBy(a, b, func(n *node) (string, bool) {
		key, ok := f.key(n)
		if n.container() {
			return strings.ToLower(f.canonicalKey(key)), ok
		}
		return f.items().canonical(n), ok
	})
	p.joinNamesToIDs(a, b)
	keyless := func(key func(*node) string) func(*node) (string, bool) {
		return func(n *node) (string, bool) {
			if _, ok := f.key(n); ok {
				return "", false
			}
			return key(n), true
		}
	}
	p.joinBy(a, b, keyless(fingerprint))
	p.joinBy(a, b, keyless(func(*node) string { return "" }))
	return p
}

// joinNamesToIDs pairs an item that has a name with one that has only an ID which ends in that name. A listing and a
// read of one resource may differ so.
func (p pairing) joinNamesToIDs(a, b *node) {
	for _, knownIsNamed := range []bool{true, false} {
		p.joinByKeys(a, b, nameOrID(knownIsNamed), nameOrID(!knownIsNamed))
	}
}

func nameOrID(named bool) func(*node) (string, bool) {
	return func(item *node) (string, bool) {
		name := item.member("name").scalar()
		if named {
			return strings.ToLower(name), name != ""
		}
		id := item.member("id").scalar()
		return strings.ToLower(arm.Name(id)), name == "" && arm.Is(id)
	}
}

// withKeysOf returns item with the name or ID that only other has, where that ID merely repeats the name.
func withKeysOf(item, other *node) *node {
	name := cmp.Or(item.member("name").scalar(), other.member("name").scalar())
	id := cmp.Or(item.member("id").scalar(), other.member("id").scalar())
	for _, key := range []string{"name", "id"} {
		if item.member(key) == nil && other.member(key) != nil && arm.Is(id) && strings.EqualFold(arm.Name(id), name) {
			filled := *item
			filled.kids = append(slices.Clip(item.kids), *other.member(key))
			filled.sum = 0
			item = &filled
		}
	}
	return item
}

// fingerprint is the same for values that differ only in order.
func fingerprint(n *node) string {
	parts := make([]string, len(n.kids))
	for i := range n.kids {
		parts[i] = fingerprint(&n.kids[i])
	}
	slices.Sort(parts)
	return n.name + "=" + n.text + "(" + strings.Join(parts, ",") + ")"
}
