package judge

import (
	"slices"
	"strings"

	"aksdrift/model"
)

// Successor returns the ID of the entry that now holds a write's first row, or that tells of an observed change.
// For example, a write was seen from 00:01, and its Started row of 23:58 comes late: it is now a write of 23:58.
func Successor(old model.Entry, entries []model.Entry) string {
	if old.Kind != model.KindObserved {
		for _, e := range slices.Backward(between(entries, old.Time.Add(-model.Reach), old.Time)) {
			if e.Correlation == old.Correlation && e.Verb() == old.Verb() && strings.EqualFold(e.Resource, old.Resource) {
				return e.ID
			}
		}
		return ""
	}
	// A write that made the change began before it was seen, and its change record may be a little later.
	for _, e := range slices.Backward(between(entries, old.Time.Add(-model.Reach), old.Time.Add(recordLag))) {
		if len(old.Changes) == 0 && e.Verdict == old.Verdict || slices.ContainsFunc(old.Changes, madeBy(e)) {
			return e.ID
		}
	}
	return ""
}

func madeBy(e model.Entry) func(model.Change) bool {
	return func(old model.Change) bool {
		return slices.ContainsFunc(e.Changes, func(c model.Change) bool { return c.Path == old.Path && c.After.Equal(old.After) })
	}
}

// between returns the part of a list in time order from one time to another, both included.
func between(entries []model.Entry, from, to model.Time) []model.Entry {
	position := func(t model.Time) int {
		i, _ := slices.BinarySearchFunc(entries, t, func(e model.Entry, t model.Time) int { return int(e.Time - t) })
		return i
	}
	return entries[position(from):position(to+1)]
}
