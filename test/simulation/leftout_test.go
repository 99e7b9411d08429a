package simulation

import (
	"slices"
	"time"

	"aksdrift/diffing"
	"aksdrift/model"
)

// leftOut are the ways of spoiling after which aksdrift still says something false. Delete each when that is fixed.
// They are given a spoiled happening, and those of the same resource before and after it.
var leftOut = []func(h happening, earlier, later []happening) bool{
	hidesWriterOfChange, hidesResponseOfUndoneWrite, hidesEndOfDelete, hidesRecordFarFromSnapshots, hidesRecordAmongAlikeItems,
}

// onTime reports whether a run would find any of the happening at once.
func (h happening) onTime() bool {
	return slices.ContainsFunc(h.pieces, func(p piece) bool { return !p.lost && p.arrives <= h.at.Add(time.Second) })
}

func holdsRecord(h happening) bool { return slices.ContainsFunc(h.pieces, isRecord) }

func holdsSnapshotOnTime(h happening) bool {
	return slices.ContainsFunc(h.pieces, isSnapshot) && h.onTime()
}

// upTo returns the happenings before the first that matches, and those from it on.
func upTo(happenings []happening, matches func(happening) bool) (before, rest []happening) {
	if i := slices.IndexFunc(happenings, matches); i >= 0 {
		return happenings[:i], happenings[i:]
	}
	return happenings, nil
}

// hidesWriterOfChange: while a write that changed something has no row, aksdrift blames its change on another write.
func hidesWriterOfChange(h happening, _, _ []happening) bool {
	return !h.onTime() && slices.ContainsFunc(h.pieces, func(p piece) bool { return isRow(p) && p.of.changed() })
}

// hidesResponseOfUndoneWrite: where a write has no response and a later one sets its value back before any snapshot,
// aksdrift calls the later one a no-op.
func hidesResponseOfUndoneWrite(h happening, _, later []happening) bool {
	answers := func(p piece) bool { return isRow(p) && p.row.Response != nil && !p.lost && p.arrives == p.at }
	if !slices.ContainsFunc(h.pieces, isRow) || slices.ContainsFunc(h.pieces, answers) || !h.pieces[0].of.changed() {
		return false
	}
	before, after := h.resource.at(h.at-1).byName, h.resource.at(h.at).byName
	untilRead, _ := upTo(later, holdsSnapshotOnTime)
	return slices.ContainsFunc(untilRead, func(next happening) bool {
		setBack := func(path string) bool { return isSetting(path) && h.resource.at(next.at).byName[path] == before[path] }
		return slices.ContainsFunc(next.pieces, hasBody) && slices.ContainsFunc(differing(before, after), setBack)
	})
}

// hidesEndOfDelete: while a pool's delete has no end, later changes are told by position, and the drift leaves them out
// of the pool's own.
func hidesEndOfDelete(h happening, _, _ []happening) bool {
	ends := func(p piece) bool { return isRow(p) && p.row.Status == model.Succeeded && p.of.deletes }
	return slices.ContainsFunc(h.pieces, ends) &&
		!slices.ContainsFunc(h.pieces, func(p piece) bool { return ends(p) && !p.lost && p.arrives == p.at })
}

// hidesRecordFarFromSnapshots: unless snapshots show what a missing record held before the next one comes, changes
// may be told in the wrong order, so that the drift is wrong, or of the wrong pool.
func hidesRecordFarFromSnapshots(h happening, earlier, later []happening) bool {
	if !holdsRecord(h) || h.onTime() {
		return false
	}
	untilRead, _ := upTo(later, holdsSnapshotOnTime)
	return !slices.ContainsFunc(earlier, holdsSnapshotOnTime) || slices.ContainsFunc(untilRead, holdsRecord)
}

// hidesRecordAmongAlikeItems: from the record after a missing one until the next snapshot, a change that fits two pools
// or probes is told by position, and the drift leaves it out of the item's own.
func hidesRecordAmongAlikeItems(h happening, _, later []happening) bool {
	if !holdsRecord(h) || h.onTime() {
		return false
	}
	_, fromNext := upTo(later, func(next happening) bool { return holdsRecord(next) && next.onTime() })
	inDoubt, _ := upTo(fromNext, holdsSnapshotOnTime)
	return slices.ContainsFunc(inDoubt, func(next happening) bool {
		return holdsRecord(next) && slices.ContainsFunc(next.pieces[0].record.Edits, func(e diffing.Edit) bool {
			return fitsSeveralItems(e, next.resource.between(next.at.Add(-recordLag), next.at))
		})
	})
}

func fitsSeveralItems(e diffing.Edit, states []state) bool {
	return isSetting(e.Path) && e.Previous != nil && slices.ContainsFunc(states, func(s state) bool {
		for path, value := range s.byPosition {
			if path != e.Path && value == *e.Previous && (move{path: e.Path}).mayBeAt(path) {
				return true
			}
		}
		return false
	})
}

// followsScaling keeps pools from being added or deleted before the record of the autoscaler's last move has come.
// aksdrift may then blame the move on that write, or tell the two in the wrong order so that the drift is wrong.
func followsScaling(cluster *resource, at model.Time) bool {
	return slices.ContainsFunc(cluster.states[1:], func(s state) bool { return s.by == nil && at.Sub(s.since) < recordLag })
}
