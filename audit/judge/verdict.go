package judge

import (
	"cmp"
	"slices"

	"aksdrift/diffing"
	"aksdrift/model"
)

// outcome is what the evidence so far shows of a write's effect.
type outcome struct {
	hadState bool // there was a state to compare with when it began
	compared bool // documents from before and after it have been compared
	// shown is the state that its response left, kept where its records may come later.
	shown   *diffing.State
	changes []diffing.Change
	credits int // how many documents and records gave it changes
	// shared are the paths among its changes that another write may have changed instead.
	shared []diffing.Path

	records              continuity // of the change records around it
	recordSeen           bool
	recordCut            bool // one of its own records is partial
	startRecorded        bool // one of its own records begins before Azure set to work
	recordedInFull       bool // its own records go on until Azure has finished
	recordsTellOfChange  bool // its own records leave room for a change
	changeRecordedNearby bool // some record of its time tells of what it could have done

	// reason is why it is unknown unless something proves it a no-op, and doubt why nothing can.
	reason, doubt string
}

// cannotTell keeps the write from being called a no-op. The first reason stands.
func (w *write) cannotTell(reason string) { w.doubt = cmp.Or(w.doubt, reason) }

// credit gives the write the changes that one document or record showed.
func (w *write) credit(changes []diffing.Change) {
	if len(changes) > 0 {
		w.changes = append(w.changes, changes...)
		w.credits++
	}
}

// note keeps the reasons that a comparison gave within the write's scope.
func (w *write) note(result diffing.Result) {
	w.entry.Suppressed = addReasons(w.entry.Suppressed, result.Suppressed, w.scope)
	w.entry.Unknown = addReasons(w.entry.Unknown, result.Unknown, w.scope)
}

func addReasons(have, more []diffing.Reason, scope diffing.Path) []diffing.Reason {
	if len(have) == 0 && scope == "" {
		return more
	}
	for _, reason := range more {
		if reason.Path.Overlaps(scope) && !slices.Contains(have, reason) {
			have = append(slices.Clip(have), reason)
		}
	}
	return have
}

// confirm makes shared changes the write's alone where its own record tells of the very same.
func (w *write) confirm(recorded []diffing.Change) {
	if len(w.shared) == 0 {
		return
	}
	for _, c := range recorded {
		same := func(own diffing.Change) bool {
			return own.Path == c.Path && own.Before.Equal(c.Before) && own.After.Equal(c.After)
		}
		if slices.ContainsFunc(w.changes, same) {
			w.shared = slices.DeleteFunc(w.shared, func(path diffing.Path) bool { return path == c.Path })
		}
	}
	if len(w.shared) == 0 {
		w.entry.Candidates = nil
	}
}

// conclude returns the write's entry, once no more evidence bears on it.
func (w *write) conclude() model.Entry {
	e := w.entry
	changes := w.changes
	if w.credits > 1 {
		changes, _ = diffing.Net(e.Resource, changes)
	}
	for _, c := range changes {
		e.Changes = append(e.Changes, changeOf(c, slices.ContainsFunc(w.shared, c.Path.Overlaps)))
	}
	if len(changes) > 0 {
		// What one view could not tell, or took for noise, another has shown to be a change.
		settled := func(r diffing.Reason) bool {
			return slices.ContainsFunc(changes, func(c diffing.Change) bool { return r.Path.Within(c.Path) })
		}
		e.Suppressed = slices.DeleteFunc(slices.Clone(e.Suppressed), settled)
		e.Unknown = slices.DeleteFunc(slices.Clone(e.Unknown), settled)
		if w.recordCut && !w.compared {
			e.Unknown = append(e.Unknown, leftOutOf(w.scope))
		}
	}
	e.Verdict, e.Reason = w.verdict(len(changes) > 0)
	return e
}

func changeOf(c diffing.Change, shared bool) model.Change {
	return model.Change{Path: c.Path, Before: c.Before, After: c.After, LastSeen: model.Time(c.LastSeen), Shared: shared}
}

func (w *write) verdict(changed bool) (model.Verdict, string) {
	switch given := w.entry.Verdict; {
	case w.failed:
		return model.Failed, ""
	case w.foundNothing:
		return model.NoOp, ""
	case w.removedListed():
		return model.Deleted, ""
	case w.entry.Kind == model.KindContext:
		return model.Unknown, model.ReasonNotCompared
	case given == model.Created || given == model.Deleted:
		return given, ""
	case changed:
		return model.Changed, ""
	case given != "":
		return given, ""
	case w.doubt != "":
		return model.Unknown, w.doubt
	case w.records == broken && w.couldNotSee(""):
		return model.Unknown, model.ReasonRecordMissing // Only the record would have shown a change behind the mask.
	case w.compared || w.recordsProveNoOp():
		return model.NoOp, ""
	case !w.ended && w.rows[0].Status != "":
		return model.Unknown, model.ReasonRunning
	case w.reason == "" && w.records == broken:
		return model.Unknown, model.ReasonRecordMissing
	}
	return model.Unknown, cmp.Or(w.reason, model.ReasonNoBody)
}

// recordsProveNoOp reports whether the write's own records tell of no change, or those on both sides of it join up.
func (w *write) recordsProveNoOp() bool {
	if w.recordsTellOfChange || w.reason == model.ReasonSeveralWrites {
		return false
	}
	return w.recordedInFull || w.records == unbroken && !w.changeRecordedNearby && (w.recordSeen || !w.hasRecords)
}

// couldNotSee reports whether a mask hid a path, or some of what is under it, when the write was compared.
func (w *write) couldNotSee(path diffing.Path) bool {
	return slices.ContainsFunc(w.entry.Unknown, func(r diffing.Reason) bool {
		return r.Reason == diffing.Masked && r.Path.Overlaps(path)
	})
}
