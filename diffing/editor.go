package diffing

import "slices"

// editTree is a change record's edits, arranged by the steps of their paths.
type editTree struct {
	step recordStep
	// edit is the one whose path ends here, if any.
	edit     *Edit
	children []*editTree
	byStep   map[recordStep]*editTree
}

func newEditTree(root *field, edits []Edit) *editTree {
	tree := &editTree{}
	for i := range edits {
		branch := tree
		for _, step := range recordSteps(root, edits[i].Path) {
			branch = branch.child(step)
		}
		if branch != tree {
			branch.edit = &edits[i]
		}
	}
	return tree
}

func (t *editTree) child(step recordStep) *editTree {
	if t.byStep == nil {
		t.byStep = map[recordStep]*editTree{}
	}
	if t.byStep[step] == nil {
		t.byStep[step] = &editTree{step: step}
		t.children = append(t.children, t.byStep[step])
	}
	return t.byStep[step]
}

// find returns the edit at a path of member names under t, or nil.
func (t *editTree) find(path Path) *Edit {
	for _, name := range path.Steps() {
		t = t.byStep[recordStep{name: name, index: noIndex}]
		if t == nil {
			return nil
		}
	}
	return t.edit
}

// all returns the edits at and under t.
func (t *editTree) all() []Edit {
	var edits []Edit
	if t.edit != nil {
		edits = append(edits, *t.edit)
	}
	for _, child := range t.children {
		edits = append(edits, child.all()...)
	}
	return edits
}

// editor writes a change record into a tree twice: once with its previous values and once with its new ones.
// It copies only what it changes.
type editor struct {
	// partial tells that no document has shown the whole resource, so that a list may lack items.
	partial bool
	order   ListOrder
	// orderKept holds the lists whose order a lost record cannot have changed.
	orderKept []*field
	// unplaced collects the edits that have no certain place in the tree.
	unplaced *[]Edit
}

// sides is a value before and after a record. Nil is absent.
type sides struct{ before, after *node }

// apply returns the known value n, which may be nil, as the edits say that it was and as they say that it became.
func (e editor) apply(f *field, n *node, t *editTree) sides {
	if len(t.children) == 0 {
		return applyToLeaf(f, n, t.edit)
	}
	if n.hidden() {
		return e.leaveOut(n, t) // One tag tells nothing of the others behind a mask.
	}
	var result sides
	if f.isList(n, t.children[0].step) {
		result = e.applyToList(f, n, t)
	} else {
		result = e.applyToObject(f, n, t)
	}
	if t.edit != nil {
		// A plain value became an object, or the reverse.
		plain := applyToLeaf(f, nil, t.edit)
		if plain.before != nil {
			result.before = plain.before
		}
		if plain.after != nil {
			result.after = plain.after
		}
	}
	return result
}

func (e editor) leaveOut(n *node, t *editTree) sides {
	*e.unplaced = append(*e.unplaced, t.all()...)
	return sides{n, n}
}

// isList tells a list from a map, since a record writes both with brackets.
func (f *field) isList(n *node, step recordStep) bool {
	if n.container() {
		return n.kind == kindArray
	}
	return step.bracketed && (f.item != nil || f.userData == 0 && f.others == nil)
}

func applyToLeaf(f *field, n *node, edit *Edit) sides {
	if edit == nil {
		return sides{n, n}
	}
	before := recordedValue(f, n, edit.Previous, edit.Truncated)
	switch {
	case before.hidden():
		before = n
	case before == nil && (n.isCarried() || n.hidden() || f.empty(n)):
		before = n
	case before != nil && n != nil && sameJSON(before, n):
		before = n
	}
	return sides{before, recordedValue(f, n, edit.New, edit.Truncated)}
}

func (e editor) applyToObject(f *field, n *node, t *editTree) sides {
	var before, after []*node
	if n.container() {
		before = n.kidPointers()
		after = slices.Clone(before)
	}
	for _, child := range t.children {
		name := child.step.name
		i := f.index(n, name)
		if i < 0 {
			member := e.apply(f.member(name), nil, child)
			before = append(before, member.before.named(name))
			after = append(after, member.after.named(name))
			continue
		}
		known := &n.kids[i]
		member := e.apply(f.member(name), known, child)
		before[i] = member.before.named(known.name)
		after[i] = member.after.named(known.name)
	}
	return sides{rebuilt(n, kindObject, before), rebuilt(n, kindObject, after)}
}

// rebuilt returns n with other members or items, skipping nils. It is n itself if none differs, and nil if none is left.
func rebuilt(n *node, k kind, kids []*node) *node {
	kids = slices.DeleteFunc(kids, func(kid *node) bool { return kid == nil })
	if n != nil && n.hasKids(kids) {
		return n
	}
	if len(kids) == 0 {
		return nil
	}
	out := &node{kind: k, kids: make([]node, len(kids))}
	if n.container() {
		out.note = n.note
	}
	for i, kid := range kids {
		out.kids[i] = *kid
	}
	return out
}
