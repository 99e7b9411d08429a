package timeline

import (
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Edit is a change with the entry that holds it. Two Edits are equal if they are the same change of one Timeline.
type Edit struct {
	*model.Change
	Entry *Entry
	// folded is the path as FoldPath gives it.
	folded string
}

// When returns the time of the entry.
func (e Edit) When() model.Time { return e.Entry.Time }

// Added reports whether the path had no value before.
func (e Edit) Added() bool { return e.Before.IsZero() && !e.After.IsZero() }

// Removed reports whether the path has no value afterwards.
func (e Edit) Removed() bool { return e.After.IsZero() }

// Blamed reports whether the evidence lays the edit to the entry's actor alone.
func (e Edit) Blamed() bool { return !e.Shared && e.Entry.Actor.ID != "" }

// By reports whether the evidence lays the edit to an actor of one of these kinds.
func (e Edit) By(kinds ...model.ActorKind) bool {
	return e.Blamed() && slices.Contains(kinds, e.Entry.Actor.Kind)
}

// Value returns what was added or set, or else what was removed.
func (e Edit) Value() diffing.Value {
	if e.Removed() {
		return e.Before
	}
	return e.After
}

// Undoes reports whether the edit puts back what an earlier edit of the same path found there.
func (e Edit) Undoes(earlier Edit) bool {
	return SameValue(e.Entry.Root, e.Path, earlier.Before, e.After)
}

// SameValue reports whether two values of a path mean the same, whatever their bookkeeping and spelling.
func SameValue(root string, path diffing.Path, a, b diffing.Value) bool {
	if a.IsZero() || b.IsZero() {
		return a.IsZero() == b.IsZero()
	}
	if a.Equal(b) {
		return !diffing.Change{Before: a, After: b}.Masked()
	}
	differences, _ := diffing.Net(root, []diffing.Change{{Path: path, Before: a, After: b}})
	return len(differences) == 0
}

// Match is an edit whose path begins with a pattern. For the pattern properties.probes[*] and the path
// properties.probes[web].properties.port, Names is [web] and Rest is properties.port.
type Match struct {
	Edit
	Names []string
	Rest  diffing.Path
}

// Match tries patterns in turn.
func (e Edit) Match(patterns ...diffing.Path) (Match, bool) {
	for _, pattern := range patterns {
		if names, rest, ok := e.Path.Match(pattern); ok {
			return Match{e, names, rest}, true
		}
	}
	return Match{}, false
}

// Matches reports whether the edit's path begins with one of the patterns.
func (e Edit) Matches(patterns ...diffing.Path) bool {
	_, ok := e.Match(patterns...)
	return ok
}

// Whole reports whether the edit is of the matched item itself, and not of something in it.
func (m Match) Whole() bool { return m.Rest == "" }

// Item returns the part of the path that the pattern took.
func (m Match) Item() diffing.Path {
	return diffing.Path(strings.TrimSuffix(string(m.Path[:len(m.Path)-len(m.Rest)]), "."))
}

// Touches reports whether the edit is of one of these members of the matched item.
func (m Match) Touches(members ...diffing.Path) bool {
	return slices.ContainsFunc(members, m.Rest.Within)
}

// Matching returns the edits whose paths begin with one of the patterns.
func Matching(edits []Edit, patterns ...diffing.Path) []Match {
	var found []Match
	for _, e := range edits {
		if m, ok := e.Match(patterns...); ok {
			found = append(found, m)
		}
	}
	return found
}

// ByEntry groups matches by their entry.
func ByEntry(matches []Match) [][]Match {
	return lists.GroupBy(matches, func(m Match) *Entry { return m.Entry })
}

// ByEntryAndName groups what one entry did to one named item.
func ByEntryAndName(matches []Match) [][]Match {
	type key struct {
		entry *Entry
		name  string
	}
	return lists.GroupBy(matches, func(m Match) key { return key{m.Entry, m.Names[0]} })
}
