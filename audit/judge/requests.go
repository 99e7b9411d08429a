package judge

import (
	"slices"

	"aksdrift/diffing"
	"aksdrift/model"
)

// weighRequest keeps a write from being a no-op if its request asks for what nothing has shown. With isRead, a settled
// read has followed it.
func (j *judge) weighRequest(w *write, response *diffing.State, isRead bool) {
	unchanged := len(w.changes) == 0 && w.entry.Verdict == ""
	if !isRead && (unchanged || response.HasLateSettings()) {
		awaited := j.bodies.awaited(w, response)
		if len(awaited) > 0 && !j.laterShownAsBefore(w, awaited) {
			j.Recent.last().Awaited = awaited
			for _, path := range awaited {
				w.note(diffing.Result{Unknown: []diffing.Reason{{Path: path, Reason: diffing.Late}}})
			}
			w.cannotTell(model.ReasonLate)
		}
	}
	if !unchanged {
		return
	}
	j.weighSecrets(w)
	if len(w.entry.Unknown) > 0 && j.bodies.request(w).SetsOnly(w.entry.Unknown) {
		w.cannotTell(model.ReasonUnseen)
	}
}

// weighSecrets keeps a write from being a no-op if its request hides values that no state shows.
func (j *judge) weighSecrets(w *write) {
	if j.bodies.requestIsMissing(w) {
		w.cannotTell(model.ReasonBodyMissing) // It may have set a secret.
	}
	if !j.bodies.requestHasMask(w) {
		return
	}
	request := j.bodies.request(w)
	shown := func(r diffing.Reason) bool {
		value := j.State.Get(r.Path)
		return !value.IsZero() && !value.Hidden() && !value.Equal(request.Get(r.Path))
	}
	w.note(diffing.Result{Unknown: slices.DeleteFunc(request.Masked(), shown)})
	if secrets := slices.DeleteFunc(request.Secrets(), shown); len(secrets) > 0 {
		w.note(diffing.Result{Unknown: secrets})
		w.cannotTell(model.ReasonUnseen)
	}
}

// laterShownAsBefore reports whether the next document shows that what a write asked for at some paths took no effect.
func (j *judge) laterShownAsBefore(w *write, paths []diffing.Path) bool {
	for _, s := range j.ahead() {
		var view *diffing.State
		switch {
		case s.time.Sub(w.entry.Time) > model.LongestWrite || s.endsLife():
			return false
		case s.kind == stepRead && j.decides(s, w):
			view = j.bodies.read(s)
		case s.beginsWrite() && s.write.scope.Overlaps(w.scope):
			view, _ = j.bodies.response(s.write)
			if view == nil || s.time < w.end || !w.scope.Within(s.write.scope) {
				return false
			}
		default:
			continue
		}
		_, result := j.State.Fold(view)
		return !slices.ContainsFunc(paths, func(path diffing.Path) bool {
			omitted := view.Get(path).IsZero() && !view.Settled(w.scope) && view.OmittedEarly(path)
			return omitted || slices.ContainsFunc(result.Changes, func(c diffing.Change) bool { return c.Path.Overlaps(path) })
		})
	}
	return false
}
