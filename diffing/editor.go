package diffing

import (
	"cmp"
	"slices"
	"strings"
)

// editor writes one side of a change record into a tree.
type editor struct {
	root *field
	// indexed tells that lists are whole, so that an index finds its item.
	indexed bool
	// fillOnly leaves the values that are there already.
	fillOnly bool
}

// erased marks what a record has set to null until all its indexes have been used.
const erased = "erased"

func (e editor) edit(root *node, edits []Edit, side func(Edit) *string) {
	for _, edit := range edits {
		f, n := e.root, root
		steps := recordSteps(e.root, edit.Path)
		if len(steps) > 0 {
			steps[len(steps)-1].value = cmp.Or(edit.Previous, edit.New)
		}
		for _, step := range steps {
			f, n = e.enter(f, n, step)
			if n == nil {
				break
			}
		}
		if n != nil && (!e.fillOnly || n.absent() || side(edit) == nil && e.addsItem(edit)) {
			name := n.name
			*n = typed(f, n, side(edit), edit.Truncated)
			n.name = name
		}
	}
	e.sweep(root)
}

// addsItem reports whether an edit gives a list item its name or ID, so that the item was not there before.
func (editor) addsItem(edit Edit) bool {
	return strings.HasSuffix(edit.Path, "].name") || strings.HasSuffix(edit.Path, "].id")
}

// maxIndex keeps a wild index from filling memory.
const maxIndex = 10_000

// enter returns the place under n that a step names, making it if need be.
func (e editor) enter(f *field, n *node, step recordStep) (*field, *node) {
	list := n.kind == kindArray || !n.container() && step.bracketed && (f.item != nil || f.userData == 0 && f.others == nil)
	if !n.container() {
		*n = node{name: n.name, kind: kindObject}
		if list {
			n.kind = kindArray
		}
	}
	if step.index >= 0 && list && !e.indexed {
		return f.items(), itemOfPart(n, step)
	}
	if step.index >= 0 && list {
		if step.index > maxIndex {
			return nil, nil
		}
		for len(n.kids) <= step.index {
			n.kids = append(n.kids, node{text: erased})
		}
		return f.items(), &n.kids[step.index]
	}
	i := f.index(n, step.name)
	if i < 0 {
		kid := node{name: step.name}
		if list {
			kid = node{kind: kindObject, kids: []node{{name: "name", kind: kindString, text: step.name}}}
		}
		i, n.kids = len(n.kids), append(n.kids, kid)
	}
	return f.under(n, step.name), &n.kids[i]
}

// itemOfPart finds or adds an item in a list of which only records have told. The items before it may be missing,
// so a plain value is found by its text, and an object by the index that it carries.
func itemOfPart(list *node, step recordStep) *node {
	wanted := node{kind: kindObject, kids: []node{{name: positionMember, kind: kindString, text: step.name}}}
	found := func(n node) bool { return n.member(positionMember).scalar() == step.name }
	if step.value != nil {
		wanted, found = node{}, func(n node) bool { return !n.absent() && strings.EqualFold(n.text, *step.value) }
	}
	i := slices.IndexFunc(list.kids, found)
	if i < 0 {
		i, list.kids = len(list.kids), append(list.kids, wanted)
	}
	return &list.kids[i]
}

func (n *node) erased() bool { return n != nil && n.absent() && n.text == erased }

// sweep drops what was erased, the containers that this empties, and items that lose their name or ID. It reports
// whether n itself is to go.
func (e editor) sweep(n *node) bool {
	if !n.container() {
		return n.erased()
	}
	if name := n.member("name"); n.name == "" && (name.erased() || name == nil && n.member(positionMember) != nil && n.member("id").erased()) {
		return true
	}
	kept := n.kids[:0]
	for i := range n.kids {
		if !e.sweep(&n.kids[i]) {
			kept = append(kept, n.kids[i])
		}
	}
	emptied := len(n.kids) > 0 && len(kept) == 0
	n.kids = kept
	return emptied
}

// typed turns a record's text into the JSON that a document would hold.
func typed(f *field, old *node, text *string, truncated bool) node {
	switch {
	case text == nil:
		return node{text: erased}
	case truncated:
		return node{kind: kindHidden, text: Truncated}
	case *text == mask:
		return node{kind: kindHidden, text: Masked}
	}
	shape := f.shape
	if !old.absent() && !old.hidden() {
		shape = old.kind
	} else if shape == kindNull && f.byDefault != nil {
		shape = f.byDefault.kind
	}
	if shape != kindString && (shape != kindNull || f != userField) {
		literal := *text
		if strings.EqualFold(literal, "true") || strings.EqualFold(literal, "false") {
			literal = strings.ToLower(literal)
		}
		if n, err := parseJSON([]byte(literal)); err == nil && (n.kind == shape || shape == kindNull && n.kind != kindString) {
			return *n
		}
	}
	return node{kind: kindString, text: *text}
}
