package simulation

import (
	"slices"
	"time"
)

// leftOut are the ways of spoiling after which aksdrift still says something false. Delete each when that is fixed.
// They are given a spoiled happening, and those of the same resource after it.
var leftOut = []func(h happening, later []happening) bool{hidesWriterOfChange, hidesResponseOfUndoneWrite}

// onTime reports whether a run would find any of the happening at once.
func (h happening) onTime() bool {
	return slices.ContainsFunc(h.pieces, func(p piece) bool { return !p.lost && p.arrives <= h.at.Add(time.Second) })
}

func holdsSnapshotOnTime(h happening) bool {
	return slices.ContainsFunc(h.pieces, isSnapshot) && h.onTime()
}

// upTo returns the happenings before the first that matches.
func upTo(happenings []happening, matches func(happening) bool) []happening {
	if i := slices.IndexFunc(happenings, matches); i >= 0 {
		return happenings[:i]
	}
	return happenings
}

// hidesWriterOfChange: while a write that changed something has no row, aksdrift blames its change on another write.
// The evidence cannot tell: a write that the log lacks, between two reads and beside one with no body, leaves the very
// same as if that one had made the change.
func hidesWriterOfChange(h happening, _ []happening) bool {
	return !h.onTime() && slices.ContainsFunc(h.pieces, func(p piece) bool { return isRow(p) && p.of.changed() })
}

// hidesResponseOfUndoneWrite: where a write has no response and a later one sets its value back before any snapshot,
// aksdrift calls the later one a no-op. Until the later one's own record comes, the evidence is that of two no-ops.
func hidesResponseOfUndoneWrite(h happening, later []happening) bool {
	answers := func(p piece) bool { return isRow(p) && p.row.Response != nil && !p.lost && p.arrives == p.at }
	if !slices.ContainsFunc(h.pieces, isRow) || slices.ContainsFunc(h.pieces, answers) || !h.pieces[0].of.changed() {
		return false
	}
	before, after := h.resource.at(h.at-1).byName, h.resource.at(h.at).byName
	untilRead := upTo(later, holdsSnapshotOnTime)
	return slices.ContainsFunc(untilRead, func(next happening) bool {
		setBack := func(path string) bool { return isSetting(path) && h.resource.at(next.at).byName[path] == before[path] }
		return slices.ContainsFunc(next.pieces, hasBody) && slices.ContainsFunc(differing(before, after), setBack)
	})
}
