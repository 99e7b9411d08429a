package diffing

import (
	"slices"
	"strings"

	"aksdrift/internal/arm"
)

// SureEdits returns the edits of a partial record that hold whatever it left out, and how far their indexes can be named.
//
// Such a record settles nothing about a list in which items come, go or move: "[2].name: c → null" is the end of c, or
// the last step of a shift whose first was cut off. Nor does "[0].port: 80 → 443" show that the item at 0 is still the
// same, unless it is a child that goes only by a delete of its own.
func SureEdits(resourceID string, edits []Edit) (sure []Edit, order ListOrder) {
	kind := targetOf(arm.Type(arm.Root(resourceID))).resourceType
	var ofChildren []*field
	for _, child := range kind.children {
		if child.lifted {
			ofChildren = append(ofChildren, kind.root.find(child.list))
		}
	}
	order = OrderInDoubt
	var visit func(f *field, t *editTree)
	visit = func(f *field, t *editTree) {
		if t.edit != nil {
			sure = append(sure, withWholeValues(*t.edit))
		}
		if slices.ContainsFunc(t.children, f.movesItem) {
			return
		}
		for _, child := range t.children {
			if child.step.index != noIndex && !slices.Contains(ofChildren, f) {
				order = OrderUnknown
			}
			visit(f.under(nil, child.step.name), child)
		}
	}
	visit(kind.root, newEditTree(kind.root, edits))
	return sure, order
}

// movesItem reports whether some edits of the list at f change which item is at an index.
func (f *field) movesItem(t *editTree) bool {
	isKey := func(key string) bool { return t.find(Path(key)) != nil }
	return t.step.index != noIndex && (t.edit != nil || slices.ContainsFunc(slices.Concat(f.keys, []string{"name", "id"}), isKey))
}

// withWholeValues drops a path's isTruncated, which is about the number of paths, unless a value looks cut too.
func withWholeValues(e Edit) Edit {
	looksCut := func(value *string) bool { return value != nil && strings.HasSuffix(*value, "...") }
	alike := e.Previous != nil && e.New != nil && *e.Previous == *e.New
	e.Truncated = e.Truncated && (alike || looksCut(e.Previous) || looksCut(e.New))
	return e
}
