package diffing

import (
	"cmp"
	"slices"
	"strings"
)

// A record names a list item by its index, and Azure may or may not shift the later items when one goes. Removing b
// from [a, b, c] is either
//
//	[1].name: b → null
//
// or
//
//	[1].name: b → c
//	[2].name: c → null
//
// Both say that b went, so items are found by the keys in the record wherever it has them. Only an edit that leaves the
// key alone, such as [1].count: 2 → 3, depends on the order in which the list is known.

// slot is an index at which a record tells of an item that went, one that came, or both.
type slot struct {
	index int
	edits *editTree
	// The identities of the item that was there and of the one that is there now; "" for none.
	went, came string
}

// listEdit is a list being edited. Before and after run parallel to the known items, followed by added ones.
type listEdit struct {
	editor
	field         *field
	known         []*node
	before, after []*node
}

func (e editor) applyToList(f *field, n *node, t *editTree) sides {
	list := listEdit{editor: e, field: f}
	if n.container() {
		list.known = n.kidPointers()
	}
	var slots []slot
	var inPlace []*editTree
	for _, child := range t.children {
		if s, ok := list.slotOf(child); ok {
			slots = append(slots, s)
		} else {
			inPlace = append(inPlace, child)
		}
	}
	if e.partial && (e.order != OrderKnown || slices.ContainsFunc(slots, func(s slot) bool { return s.went != "" })) {
		list.forgetIndexes()
	}
	list.before = slices.Clone(list.known)
	list.after = slices.Clone(list.known)
	for _, child := range inPlace {
		list.editInPlace(child)
	}
	if len(slots) > 0 {
		list.fillSlots(slots)
	}
	return sides{rebuilt(n, kindArray, list.before), rebuilt(n, kindArray, list.after)}
}

// itemAt returns the known item at a record's index, or nil.
func (l *listEdit) itemAt(index int) *node {
	if l.partial || index < 0 || index >= len(l.known) {
		return nil
	}
	return l.known[index]
}

// slotOf returns the slot for the edits of one index, and false if they leave the item's key alone.
func (l *listEdit) slotOf(t *editTree) (slot, bool) {
	s := slot{index: t.step.index, edits: t}
	if s.index == noIndex {
		s.index = len(l.known)
	}
	current := l.itemAt(t.step.index)
	if len(t.children) == 0 {
		if t.edit == nil || t.edit.Truncated {
			return s, false
		}
		example := cmp.Or(current, cmp.Or(l.known...))
		s.went = l.field.identity(recordedValue(l.field.items(), example, t.edit.Previous, false))
		s.came = l.field.identity(recordedValue(l.field.items(), example, t.edit.New, false))
		return s, true
	}
	keyStays := t.step.index == noIndex
	for _, key := range slices.Concat(l.field.keys, []string{"name", "id"}) {
		edit := t.find(Path(key))
		if edit == nil {
			keyStays = keyStays || current.dotted(key).scalar() != ""
			continue
		}
		comesOrGoes := key == "name" && (edit.Previous == nil || edit.New == nil)
		if keyStays && !comesOrGoes {
			continue
		}
		s.went = keyIdentity(edit.Previous)
		s.came = keyIdentity(edit.New)
		return s, true
	}
	return s, false
}

func keyIdentity(key *string) string {
	if key == nil {
		return ""
	}
	return "key " + strings.ToLower(*key)
}

// identity is equal for two states of one item of the list at f.
func (f *field) identity(item *node) string {
	if item == nil {
		return ""
	}
	if !item.container() {
		return "value " + f.items().canonical(item)
	}
	if key, ok := f.key(item); ok {
		return keyIdentity(&key)
	}
	return "content " + fingerprint(item)
}

// forgetIndexes drops what earlier records said of the indexes in a partial list, since items may have shifted.
func (l *listEdit) forgetIndexes() {
	var kept []*node
	for _, item := range l.known {
		item = withoutPosition(item)
		if _, ok := l.field.key(item); ok {
			kept = append(kept, item)
		}
	}
	l.known = kept
}

// editInPlace applies edits that leave an item's key alone.
func (l *listEdit) editInPlace(t *editTree) {
	if i := l.place(t); i >= 0 {
		item := l.apply(l.field.items(), l.known[i], t)
		l.before[i], l.after[i] = item.before, item.after
		return
	}
	var blank *node
	switch {
	case l.partial && t.step.index == noIndex:
		blank = &node{kind: kindObject, kids: []node{{name: "name", kind: kindString, text: t.step.name}}}
	case l.partial:
		blank = withPosition(&node{kind: kindObject}, t.step.name)
	case l.addsItemWithoutKey(t):
	default:
		l.leaveOut(nil, t)
		return
	}
	item := l.apply(l.field.items(), blank, t)
	l.before = append(l.before, item.before)
	l.after = append(l.after, item.after)
}

// addsItemWithoutKey reports whether edits append to a list whose items have no names.
func (l *listEdit) addsItemWithoutKey(t *editTree) bool {
	if len(l.known) > 0 {
		if _, hasKey := l.field.key(l.known[0]); hasKey {
			return false
		}
	}
	return t.step.index >= len(l.known) && !slices.ContainsFunc(t.all(), func(e Edit) bool { return e.Previous != nil })
}

// place returns the position of the known item that edits are about, or -1 where the evidence does not settle it.
func (l *listEdit) place(t *editTree) int {
	if t.step.index == noIndex {
		return slices.IndexFunc(l.known, func(item *node) bool {
			key, _ := l.field.key(item)
			return strings.EqualFold(key, t.step.name) || strings.EqualFold(item.member("name").scalar(), t.step.name)
		})
	}
	if l.partial {
		return slices.IndexFunc(l.known, func(item *node) bool { return item.member(positionMember).scalar() == t.step.name })
	}
	item := l.itemAt(t.step.index)
	if item == nil || l.order == OrderUnknown {
		return -1
	}
	// Null fits any item that lacks the path, and so points to none.
	onlyNulls := !slices.ContainsFunc(t.all(), func(e Edit) bool { return e.Previous != nil })
	if (onlyNulls || len(l.known) == 1) && l.orderIsTrusted() {
		return t.step.index
	}
	fitsBefore, fitsAfter := l.fits(item, t)
	fits := fitsBefore || fitsAfter
	if fits && l.orderIsTrusted() {
		return t.step.index
	}
	anotherFits := slices.ContainsFunc(l.known, func(other *node) bool {
		fitsBefore, _ := l.fits(other, t)
		return other != item && fitsBefore
	})
	if anotherFits || !fits && !l.orderIsTrusted() {
		return -1
	}
	return t.step.index
}

func (l *listEdit) orderIsTrusted() bool {
	return l.order == OrderKnown || l.order == OrderInDoubt && slices.Contains(l.orderKept, l.field)
}

// fits reports whether an item has the previous values of some edits, and else whether it has their new ones.
func (l *listEdit) fits(item *node, t *editTree) (before, after bool) {
	trial := l.editor
	trial.unplaced = new([]Edit)
	edited := trial.apply(l.field.items(), item, t)
	agrees := func(side *node) bool { return side == item || len(compareAt(l.field.items(), "", item, side)) == 0 }
	if agrees(edited.before) {
		return true, false
	}
	return false, agrees(edited.after)
}

// fillSlots takes out the items that the slots name, and puts each back at its index on either side.
func (l *listEdit) fillSlots(slots []slot) {
	slices.SortStableFunc(slots, func(a, b slot) int { return cmp.Compare(a.index, b.index) })
	positions := l.positionsOf(slots)
	// A list of texts may hold one twice, so the item at the slot's own index is preferred.
	find := func(identity string, index int) int {
		switch found := positions[identity]; {
		case len(found) == 0:
			return -1
		case slices.Contains(found, index):
			return index
		default:
			return found[0]
		}
	}
	went := map[string]bool{}
	for _, s := range slots {
		went[s.went] = true
	}

	var restored, placed []indexedItem
	// Only the last slot of a shift lists all of its item, so what is not known is passed on from there.
	onlyRecorded := map[string]*node{}
	for _, s := range slices.Backward(slots) {
		from, to := find(s.went, s.index), find(s.came, s.index)
		came := l.knownAt(to)
		if from < 0 && to < 0 && !l.partial {
			came = onlyRecorded[s.came]
		}
		item := l.fillSlot(s, l.knownAt(from), came)
		if from >= 0 {
			l.before[from], l.after[from] = item.before, nil
		} else if item.before != nil {
			restored = append(restored, indexedItem{s.index, item.before})
			onlyRecorded[s.went] = item.before
		}
		if to >= 0 && !went[s.came] {
			// The state has the item already, as a read showed it before the record came.
			l.before[to], l.after[to] = nil, nil
		}
		if item.after != nil {
			placed = append(placed, indexedItem{s.index, item.after})
		}
	}
	slices.Reverse(restored)
	slices.Reverse(placed)
	l.before = insertAll(l.before, restored)
	l.after = insertAll(l.after, placed)
}

// positionsOf returns where the items that slots name are in the known list, by identity.
func (l *listEdit) positionsOf(slots []slot) map[string][]int {
	// A record mostly names one node among hundreds, whose long IDs are slow to put in lower case. Digits have no case.
	named := map[int]bool{}
	for _, s := range slots {
		named[hashOfDigits(s.went)], named[hashOfDigits(s.came)] = true, true
	}
	positions := map[string][]int{}
	for i, item := range l.known {
		if key, ok := l.field.key(item); ok && item.container() && !named[hashOfDigits(key)] {
			continue
		}
		identity := l.field.identity(item)
		positions[identity] = append(positions[identity], i)
	}
	return positions
}

// hashOfDigits takes only the last ones, among which is a node's number.
func hashOfDigits(text string) (hash int) {
	const enough = 12
	for i, count := len(text)-1, 0; i >= 0 && count < enough; i-- {
		if digit := text[i] - '0'; digit <= 9 {
			hash, count = hash*31+int(digit), count+1
		}
	}
	return hash
}

func (l *listEdit) knownAt(position int) *node {
	if position < 0 {
		return nil
	}
	return l.known[position]
}

// fillSlot returns the item that went from a slot and the one that came, given what is known of each.
func (l *listEdit) fillSlot(s slot, went, came *node) sides {
	e := l.editor
	if s.went == "" || s.came == "" {
		e.partial = false // The record lists all of such an item.
	}
	item := e.apply(l.field.items(), cmp.Or(went, came), s.edits)
	if went != nil && came != nil && (l.partial || l.order != OrderKnown) {
		// The record leaves out what the two items have in common, and the one that went may be known wrongly.
		item.after = e.apply(l.field.items(), came, s.edits).after
	}
	if s.went == "" {
		item.before = nil
	}
	if s.came == "" {
		item.after = nil
	}
	if l.partial {
		return sides{withPosition(item.before, s.edits.step.name), withPosition(item.after, s.edits.step.name)}
	}
	return item
}

type indexedItem struct {
	index int
	item  *node
}

// insertAll drops the nils of a list and puts items in at their indexes, which rise.
func insertAll(list []*node, items []indexedItem) []*node {
	out := make([]*node, 0, len(list)+len(items))
	for _, kept := range list {
		if kept == nil {
			continue
		}
		for len(items) > 0 && items[0].index <= len(out) {
			out = append(out, items[0].item)
			items = items[1:]
		}
		out = append(out, kept)
	}
	for _, rest := range items {
		out = append(out, rest.item)
	}
	return out
}

// withPosition returns an item of a partial list marked with the index under which a record told of it.
func withPosition(item *node, index string) *node {
	if item == nil || item.kind != kindObject {
		return item
	}
	out := *withoutPosition(item)
	out.kids = append(slices.Clip(out.kids), node{name: positionMember, kind: kindString, text: index})
	out.sum = 0
	return &out
}

func withoutPosition(item *node) *node {
	if item.member(positionMember) == nil {
		return item
	}
	out := *item
	out.kids = slices.DeleteFunc(slices.Clone(item.kids), func(n node) bool { return n.name == positionMember })
	out.sum = 0
	return &out
}
