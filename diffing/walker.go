package diffing

import (
	"cmp"
	"slices"
	"strings"
)

// walker folds what is seen into what is known, and sorts every difference on the way.
type walker struct {
	known, seen viewList
	// history is known with the views of change records, which may have supplied the latest value.
	history viewList
	base    Path // where the walk began
	path    []step
	result  Result
}

type step struct {
	name string
	item bool
}

// place is what a path inherits from its ancestors.
type place struct {
	versions *versionSet // those that show the nearest ancestor in the catalog
	child    Path        // the child resource that the path lies in
	born     int64       // when the nearest list item appeared
	lastSeen int64       // set under a value that recent views could not show
	// The objects that hold the path, for rules that consult a sibling.
	knownParent, seenParent *node
}

func (at place) siblingMoved(name string) bool {
	return moved(at.knownParent.member(name), at.seenParent.member(name))
}

func newWalker(known, seen viewList) *walker {
	return &walker{known: known.whole(), history: known, seen: seen}
}

// fold returns the value to keep, given the known value a and the seen value b; nil stands for an absent one.
func (w *walker) fold(f *field, a, b *node, at place) *node {
	if a != nil && b != nil && identical(a, b) {
		return a
	}
	if f.cataloged {
		at.versions = &f.versions
	}
	if a.isCarried() {
		at.lastSeen = a.note.carried.Since
	}
	switch {
	case b == nil && !w.seen.cover(at.child, 0):
		return a
	case a == nil && !w.known.cover(at.child, at.born):
		return b
	case f == positionField:
		return b
	case f.noise != "":
		if !sameJSON(a, b) {
			w.suppress(reasonCode(f.noise))
		}
		return b
	case a.hidden() || b.hidden():
		return w.foldHidden(f, a, b, at)
	}
	emptyA, emptyB := f.empty(a), f.empty(b)
	switch {
	case emptyA && emptyB:
		if !a.isCarried() && (a == nil || b == nil || !sameJSON(a, b)) {
			w.suppress(Empty)
		}
		return b
	case emptyB:
		return w.foldVanished(f, a, b, at)
	case emptyA:
		return w.foldAppeared(f, a, b, at)
	}
	changes := len(w.result.Changes)
	kept := w.foldValues(f, a, b, at)
	if a.isCarried() && !b.isCarried() && len(w.result.Changes) == changes && a.note.carried.Reason != Masked {
		w.suppress(a.note.carried.Reason)
	}
	return kept
}

// foldValues compares two values that both sides show.
func (w *walker) foldValues(f *field, a, b *node, at place) *node {
	switch {
	case a.kind == kindObject && b.kind == kindObject:
		return w.foldObjects(f, a, b, at)
	case a.kind == kindArray && b.kind == kindArray && !f.ordered:
		return w.foldLists(f, a, b, at)
	case sameJSON(a, b):
	case f.sameValue(a, b):
		w.suppress(respelled(a, b))
	case f.aliasOf != "" && aliases(a.text, b.text) && !at.siblingMoved(f.aliasOf):
		w.suppress(Spelling)
	default:
		w.change(f, a, b, at)
	}
	return b
}

func respelled(a, b *node) reasonCode {
	if strings.EqualFold(string(appendJSON(nil, a)), string(appendJSON(nil, b))) {
		return Case
	}
	return Spelling
}

func moved(a, b *node) bool { return !a.absent() && !b.absent() && !sameJSON(a, b) }

func (w *walker) foldObjects(f *field, a, b *node, at place) *node {
	out := &node{kind: kindObject, kids: make([]node, 0, max(len(a.kids), len(b.kids)))}
	out.note = note{carried: b.note.carried, born: a.note.born}
	at.knownParent, at.seenParent = a, b
	changes := len(w.result.Changes)
	switched := w.foldSwitchedSets(f, a, b, at)
	visit := func(name string, known, seen *node) {
		if slices.ContainsFunc(switched, func(set oneOrMany) bool { return set.has(name) }) {
			if seen != nil {
				out.kids = append(out.kids, *seen)
			}
			return
		}
		w.path = append(w.path, step{name: name})
		if known != nil && known.name != name {
			w.suppress(Case)
		}
		if kept := w.fold(f.member(name), known, seen, at); kept != nil {
			out.kids = append(out.kids, *kept)
			out.kids[len(out.kids)-1].name = name
		}
		w.path = w.path[:len(w.path)-1]
	}
	pairs := pairMembers(a, b, f.userData != exactKeys)
	for i := range b.kids {
		visit(b.kids[i].name, pairs.partner(a, i), &b.kids[i])
	}
	for i := range pairs.unpaired() {
		visit(a.kids[i].name, &a.kids[i], nil)
	}
	for _, follower := range f.follows {
		w.suppressFollower(follower, changes)
	}
	return out
}

// suppressFollower ignores a follower's changes if its leader has changed too.
func (w *walker) suppressFollower(f follower, from int) {
	if len(w.result.Changes) == from {
		return
	}
	recent := w.result.Changes[from:]
	here := w.here()
	under := func(name string) func(Change) bool {
		return func(c Change) bool { return c.Path.Within(here.Member(name)) }
	}
	if slices.ContainsFunc(recent, under(f.leader)) && slices.ContainsFunc(recent, under(f.name)) {
		w.result.Changes = w.result.Changes[:from+len(slices.DeleteFunc(recent, under(f.name)))]
		w.result.Suppressed = append(w.result.Suppressed, Reason{here.Member(f.name), Derived})
	}
}

func (w *walker) here() Path {
	path := w.base
	for _, s := range w.path {
		if s.item {
			path = path.Item(s.name)
		} else {
			path = path.Member(s.name)
		}
	}
	return path
}

func (w *walker) suppress(reason reasonCode) {
	w.result.Suppressed = append(w.result.Suppressed, Reason{w.here(), string(reason)})
}

func (w *walker) unknown(reason reasonCode) {
	w.result.Unknown = append(w.result.Unknown, Reason{w.here(), string(reason)})
}

func (w *walker) change(f *field, a, b *node, at place) {
	w.result.Changes = append(w.result.Changes, Change{w.here(), valueOf(f, a), valueOf(f, b), at.lastSeen})
}

// carryForward returns a copy of a that is marked as last seen by the latest known view.
func (w *walker) carryForward(a *node, reason reasonCode, at place) *node {
	if a.isCarried() {
		return a
	}
	var kept node
	if a != nil {
		kept = *a
	}
	last := w.history.latest(at.child)
	since := cmp.Or(at.lastSeen, w.known.latest(at.child).time, last.time)
	kept.note.carried = &carried{Since: since, Version: last.stated, Reason: reason}
	return &kept
}
