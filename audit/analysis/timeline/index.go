package timeline

import (
	"slices"
	"sort"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
)

// editIndex finds edits, always in time order.
type editIndex struct {
	byPath map[place][]Edit
	// byItem holds edits by the outermost list item that they lie in.
	byItem map[place][]Edit
	// bySection holds edits by their resource's type and their section, and byType by the type alone.
	bySection map[place][]Edit
	byType    map[string][]Edit
}

// place is a path, as FoldPath gives it, of a root or of a type.
type place struct{ owner, path string }

func newEditIndex() editIndex {
	return editIndex{map[place][]Edit{}, map[place][]Edit{}, map[place][]Edit{}, map[string][]Edit{}}
}

func (index editIndex) add(e Edit) {
	path := e.folded
	addTo := func(edits map[place][]Edit, at place) { edits[at] = append(edits[at], e) }
	addTo(index.byPath, place{e.Entry.Root, path})
	addTo(index.bySection, place{e.Entry.RootType, sectionOf(path)})
	if item := outermostItem(path); item != "" {
		addTo(index.byItem, place{e.Entry.Root, item})
	}
	index.byType[e.Entry.RootType] = append(index.byType[e.Entry.RootType], e)
}

// FoldPath returns the same text for all spellings of one path. Letter case counts only in a node label's key.
func FoldPath(path diffing.Path) string {
	_, label, _ := strings.Cut(string(path), ".nodeLabels")
	return strings.ToLower(string(path[:len(path)-len(label)])) + label
}

// sectionOf returns the first name of a folded path after "properties.", such as probes or tags.
func sectionOf(path string) string {
	path = strings.TrimPrefix(path, "properties.")
	if end := strings.IndexAny(path, ".["); end >= 0 {
		return path[:end]
	}
	return path
}

func outermostItem(path string) string { return path[:strings.IndexByte(path, ']')+1] }

// Find returns the edits on top-level resources of one type whose paths begin with one of the patterns.
func (h *Timeline) Find(rootType string, patterns ...diffing.Path) []Match {
	sections := lists.Distinct(lists.Map(patterns, func(pattern diffing.Path) string { return sectionOf(FoldPath(pattern)) }))
	if slices.ContainsFunc(sections,
		func(section string) bool { return section == "" || section == "*" || section == "properties" }) {
		return Matching(h.edits.byType[rootType], patterns...)
	}
	var found []Match
	for _, section := range sections {
		found = append(found, Matching(h.edits.bySection[place{rootType, section}], patterns...)...)
	}
	if len(sections) > 1 {
		slices.SortStableFunc(found, func(a, b Match) int { return a.Entry.Order - b.Entry.Order })
	}
	return found
}

// EditsOf returns the edits of exactly this path.
func (h *Timeline) EditsOf(root string, path diffing.Path) []Edit {
	return h.edits.byPath[place{root, FoldPath(path)}]
}

// EditsWithin returns the edits of a path and of all that lies under it.
func (h *Timeline) EditsWithin(root string, path diffing.Path) []Edit {
	folded := FoldPath(path)
	if item := outermostItem(folded); item != "" {
		edits := h.edits.byItem[place{root, item}]
		if item == folded {
			return edits
		}
		return lists.Filter(edits, func(e Edit) bool { return e.Path.Within(path) })
	}
	var found []Edit
	for _, entry := range h.byRoot[root] {
		for _, e := range entry.Edits {
			if e.Path.Within(path) {
				found = append(found, e)
			}
		}
	}
	return found
}

// Previous returns the edit of the same path that came before e, if one is known.
func (h *Timeline) Previous(e Edit) (Edit, bool) {
	edits := h.edits.byPath[place{e.Entry.Root, e.folded}]
	i := sort.Search(len(edits), func(i int) bool { return edits[i].Entry.Order >= e.Entry.Order })
	return lists.Last(edits[:i]), i > 0
}

// Later returns the edits of the same path that came after e.
func (h *Timeline) Later(e Edit) []Edit {
	return After(h.edits.byPath[place{e.Entry.Root, e.folded}], e.Entry)
}

// After returns the edits, which are in time order, that came after an entry.
func After(edits []Edit, e *Entry) []Edit {
	return edits[sort.Search(len(edits), func(i int) bool { return edits[i].Entry.Order > e.Order }):]
}
