package findings

import (
	"iter"
	"slices"
	"strings"

	"aksdrift/diffing"
)

// item is a list item as the text of its leaves, by their lower-cased paths within it.
type item map[string]string

// listing is a list's items by lower-cased key.
type listing map[string]item

// rewind yields what each event did to a list, newest first, with the list as that event left it. It undoes the
// edits as it goes, in the one listing, which in the end is as before the oldest.
func (f *facts) rewind(root string, list diffing.Path) iter.Seq2[[]match, listing] {
	return func(yield func([]match, listing) bool) {
		items := listing{}
		for key, value := range f.latest(root, list).Items() {
			items.set(key, "", value)
		}
		for _, e := range slices.Backward(f.histories[root]) {
			edits := matching(e.edits, list+"[*]")
			if len(edits) > 0 && !yield(edits, items) {
				return
			}
			for _, m := range edits {
				items.undo(m)
			}
		}
	}
}

func (l listing) set(key string, at diffing.Path, value diffing.Value) {
	key = strings.ToLower(key)
	for path, leaf := range value.Leaves(at) {
		if l[key] == nil {
			l[key] = item{}
		}
		l[key][strings.ToLower(string(path))] = leaf.Text()
	}
}

func (l listing) undo(m match) {
	key := strings.ToLower(m.names[0])
	if m.whole() {
		delete(l, key)
	}
	for path := range m.After.Leaves(m.rest) {
		delete(l[key], strings.ToLower(string(path)))
	}
	l.set(key, m.rest, m.Before)
}

// under returns, in order, the texts of the leaves whose paths begin with a prefix.
func (i item) under(prefix string) []string {
	var texts []string
	for path, text := range i {
		if text != "" && hasPrefixFold(path, prefix) {
			texts = append(texts, text)
		}
	}
	slices.Sort(texts)
	return texts
}

// roots returns the resources of one type that have edits.
func (f *facts) roots(kind string) []string {
	groups := groupBy(f.byKind[kind], func(e edit) string { return e.event.root })
	return collect(groups, func(edits []edit) string { return edits[0].event.root })
}
