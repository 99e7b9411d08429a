package diffing

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"aksdrift/internal/armid"
)

// Edit is one path of a Resource Graph change record, whose values are all text. A nil value is null.
type Edit struct {
	Path      string  `json:"path"`
	Previous  *string `json:"previous,omitempty"`
	New       *string `json:"new,omitempty"`
	Truncated bool    `json:"truncated,omitzero"`
}

// recordsSince bounds the API versions that Resource Graph may have read with. It takes each provider's newest
// stable one, so the gaps of versions that were old before it kept changes are no reason for doubt.
const recordsSince = "2021-01-01"

func (t *resourceType) recordLens(time int64, from origin) lens {
	return lens{time: time, origin: from, versions: t.versionsWhere(func(v string) bool { return v >= recordsSince })}
}

// Apply returns s after a change record of the top-level resource with this ID, and the differences. Edits are
// made on a copy that is then compared by key, so a reordered list or a value already known is no change.
func (s *State) Apply(resourceID string, edits []Edit, time int64) (*State, Result) {
	if s == nil {
		t, _ := targetOf(armid.Type(resourceID))
		s = &State{kind: t.resourceType, root: &node{kind: kindObject}}
	}
	known, before := s.lenses, s.root.clone()
	whole := known.whole().cover("", 0)
	if !whole {
		// With no document to go by, the record's own previous values are the state before.
		known = append(lenses{s.kind.recordLens(time, fromReplay)}, known...)
		editor{root: s.kind.root, fillOnly: true}.edit(&before, edits, previousValue)
	}
	after := before.clone()
	editor{root: s.kind.root, indexed: whole}.edit(&after, edits, newValue)

	seen := lenses{s.kind.recordLens(time, fromRecord)}
	// Resource Graph also reads while Azure works. The record must say so itself, as the known state may be stale.
	progress := after.dotted("properties.provisioningState")
	seen[0].early = !terminal(progress) && !sameJSON(progress, before.dotted("properties.provisioningState"))
	w := newWalker(known, seen)
	next := &State{kind: s.kind, root: w.fold(s.kind.root, &before, &after, place{}), lenses: s.lenses.with(seen)}
	next.forgetRemovedChildren()
	for i := range w.result.Changes {
		w.result.Changes[i].LastSeen = 0
	}
	return next, w.result
}

// Undo returns the state before a change record, as of an earlier time. It gives records that precede the first
// document names for their indexes, and does not count as having seen the resource.
func (s *State) Undo(edits []Edit, time int64) *State {
	root := s.root.clone()
	editor{root: s.kind.root, indexed: true}.edit(&root, edits, previousValue)
	return &State{kind: s.kind, root: &root, lenses: lenses{s.kind.recordLens(time, fromReplay)}}
}

func previousValue(e Edit) *string { return e.Previous }
func newValue(e Edit) *string      { return e.New }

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

type recordStep struct {
	name      string
	bracketed bool
	index     int     // -1 unless the step is a bare number in brackets
	value     *string // on the last step: the previous value, or else the new one
}

// recordSteps splits a record's path. Keys of maps are not quoted there and may hold dots, so the fields guide it.
func recordSteps(f *field, path string) []recordStep {
	var steps []recordStep
	for path != "" && len(steps) < maxDepth {
		step := recordStep{index: -1}
		switch path = strings.TrimPrefix(path, "."); {
		case strings.HasPrefix(path, `["`), strings.HasPrefix(path, `['`):
			step.name, path, _ = strings.Cut(path[2:], path[1:2]+"]")
			step.bracketed = true
		case strings.HasPrefix(path, "["):
			step.name, path, _ = strings.Cut(path[1:], "]")
			step.bracketed = true
			if index, err := strconv.Atoi(step.name); err == nil && index >= 0 {
				step.index = index
			}
		default:
			end := f.keyLength(path)
			step.name, path = path[:end], path[end:]
		}
		steps, f = append(steps, step), f.under(nil, step.name)
	}
	return steps
}

// keyLength returns how much of a record's path is the name of a member of f.
func (f *field) keyLength(path string) int {
	switch {
	case f.userData != 0 && f.others != nil, f.userData == caselessKeys, f.others != nil && f.others.shape == kindString:
		return len(path)
	case f.others != nil && f.others.presence:
		if dot := strings.LastIndexByte(path, '.'); dot > 0 && f.others.named(path[dot+1:]) != nil {
			return dot
		}
		return len(path)
	}
	if end := strings.IndexAny(path, ".["); end >= 0 {
		return end
	}
	return len(path)
}

// CleanEdits returns the edits of a change record in order, with secrets masked.
func CleanEdits(resourceID string, edits []Edit) []Edit {
	t, _ := targetOf(armid.Type(resourceID))
	edits = slices.Clone(edits)
	for i, edit := range edits {
		f, secret := t.document(), false
		for _, step := range recordSteps(f, edit.Path) {
			secret = secret || f.secretMember(step.name)
			f = f.under(nil, step.name)
		}
		edits[i].Previous, edits[i].New = cleanEditValue(f, edit.Previous, secret), cleanEditValue(f, edit.New, secret)
	}
	slices.SortFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Path, b.Path) })
	return edits
}

func cleanEditValue(f *field, text *string, secret bool) *string {
	if text == nil {
		return nil
	}
	clean := CleanText(*text)
	if n, err := parseJSON([]byte(clean)); err == nil && n.container() && f != userField {
		new(scrubber).scrub(f, n)
		clean = string(appendJSON(nil, n))
	} else if secret && err == nil && n.kind == kindBool {
		return &clean
	}
	if secret {
		clean = mask
	}
	return &clean
}
