package judge

import (
	"cmp"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

// knownGone reports whether what a delete addresses was gone before it began.
func (j *judge) knownGone(w *write) bool {
	if w.accepted && w.entry.Time.Sub(j.SeenAt) > settleWindow {
		return false // Azure found work to do, so something that the log lacks may have brought it back.
	}
	if w.scope == "" {
		return j.Gone && len(j.Recent) == 0
	}
	if slices.ContainsFunc(j.Recent, func(r recentWrite) bool { return r.open() && r.Scope.Overlaps(w.scope) }) {
		return false
	}
	removed := slices.ContainsFunc(j.Recent, func(r recentWrite) bool { return r.Removed && r.Scope == w.scope })
	return (j.Gone || removed || j.State.Knows("")) && j.State.Get(w.scope).IsZero()
}

// deleteNothing takes a delete that had nothing to remove. If the resource was still known, it went some other way.
func (j *judge) deleteNothing(w *write) {
	w.entry.Verdict = model.NoOp
	if !j.State.Get(w.scope).IsZero() {
		j.vanish(observation{resource: w.entry.Resource, time: w.entry.Time, evidence: w.entry.ID}, nil)
	}
}

// remove lets a delete take effect.
func (j *judge) remove(w *write) {
	w.entry.Verdict = model.Deleted
	if w.scope == "" {
		w.entry.LastState = j.State.Get("")
		j.endLife()
		return
	}
	var result diffing.Result
	j.State, result = j.State.Without(w.scope)
	j.SeenAt = j.latest
	j.ChangeShownAt = j.latest
	j.creditAfterObserved(w, result.Changes)
	for i := range j.Recent {
		if r := &j.Recent[i]; r.Scope.Within(w.scope) {
			r.Stage = closed
			r.Removed = r.write == w
		}
	}
}

// vanish takes in proof that a resource or child is gone. A delete that the log has not seen end has then succeeded.
// A change record tells by whom, and so that the resource had existed; a 404 does neither.
func (j *judge) vanish(at observation, by *model.Caller) {
	scope := diffing.PathOf(at.resource)
	for _, r := range j.Recent {
		if r.creditableDelete() && r.Scope == scope {
			j.remove(r.write)
			return
		}
	}
	if scope != "" {
		var result diffing.Result
		j.State, result = j.State.Without(scope)
		j.attribute(result, at)
		return
	}
	if !j.Gone && (j.State != nil || by != nil || len(j.Recent) > 0) {
		e := j.observe(at, model.Deleted)
		e.LastState = j.State.Get("")
		e.Actor = cmp.Or(by, &model.Caller{}).Actor()
		e.Candidates = j.Recent.where((*recentWrite).failed).addIDs(nil)
	}
	j.endLife()
}

// endLife forgets a resource that is gone; nothing is compared across lives.
func (j *judge) endLife() {
	j.linkState()
	j.noteRecordedChange(nil, j.latest)
	j.memory = memory{Gone: true, Links: j.Links, Failed: j.Failed, WasFailed: j.WasFailed, SeenAt: j.latest}
}

// tellsOfRemoval reports whether a record shows what a delete addressed as gone.
func tellsOfRemoval(r *model.Record, w *write) bool {
	if w.scope == "" {
		return r.Type == model.RecordDelete
	}
	isName := func(value *string) bool { return value != nil && strings.EqualFold(*value, arm.Name(w.entry.Resource)) }
	went := false
	for _, edit := range r.Edits {
		if strings.HasSuffix(edit.Path, "].name") {
			if isName(edit.New) {
				return false // It has only moved.
			}
			went = went || isName(edit.Previous)
		}
	}
	return went
}
