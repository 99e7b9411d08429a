package judge

import (
	"slices"

	"aksdrift/diffing"
	"aksdrift/model"
)

// read takes in a resource as Resource Manager showed it.
func (j *judge) read(s *step) {
	j.expire(s.time)
	if s.read.Body == nil {
		j.vanish(s.observation(s.time), nil)
		return
	}
	view, scope := j.bodies.read(s), s.scope
	if view == nil || j.Gone && len(j.Recent) == 0 && !view.Settled("") {
		return // Listings lag, and still show a deleted resource as being deleted.
	}
	if j.takeLaterWrite(s, view) {
		return
	}
	for _, child := range j.lingering(view, s.time) {
		if scope != "" {
			return
		}
		view, _ = view.Without(child)
	}
	j.workBackwards()
	j.takeRecordsShownByRead(s, view)
	before := j.State
	result := j.fold(view)
	if result.NewLife {
		for _, r := range j.Recent.where((*recentWrite).creditable) {
			r.write.hadState = false
		}
	}
	if result.NewLife || !before.Knows(scope) {
		if !slices.ContainsFunc(j.Recent, func(w recentWrite) bool { return w.Made && w.Scope == scope && !w.Read }) {
			j.observe(s.observation(s.time), model.Baseline)
		}
		if scope != "" {
			result.Changes = nil // The state was only worked out from later evidence.
		}
	}
	result = j.withoutFilledIn(result, nil)
	j.attribute(result, s.observation(s.time))
	j.settle(s, view, result)
}

// takeLaterWrite takes a write that is dated seconds after the read being taken, where the read shows a change that no earlier
// write can have made. The clocks differ. It reports whether there was one, which has then taken the read's place.
func (j *judge) takeLaterWrite(read *step, view *diffing.State) bool {
	if len(j.ahead()) == 0 || !j.State.Knows(read.scope) {
		return false
	}
	next := j.ahead()[0]
	if !next.beginsWrite() || !next.write.puts() || next.write.failed || next.time.Sub(read.time) > clockSkew {
		return false
	}
	_, shown := j.State.Fold(view)
	if !slices.ContainsFunc(shown.Changes, func(c diffing.Change) bool {
		return c.LastSeen == 0 && next.write.scope.Overlaps(c.Path) && !j.movesByItself(c, nil) &&
			len(j.Recent.where(func(r *recentWrite) bool { return r.Stage != closed && r.Scope.Overlaps(c.Path) })) == 0
	}) {
		return false
	}
	j.steps[j.next], j.steps[j.next+1] = next, read
	read.time, read.done = next.time, false
	j.take(next)
	return true
}

// lingering returns the children that were just deleted, and that a view still shows as being deleted.
func (j *judge) lingering(view *diffing.State, at model.Time) []diffing.Path {
	var children []diffing.Path
	for i, s := range j.Recent {
		if s.Removed && at.Sub(s.Over) <= settleWindow && view.Deleting(s.Scope) &&
			!slices.ContainsFunc(j.Recent[i+1:], func(later recentWrite) bool { return later.Scope.Within(s.Scope) }) {
			children = append(children, s.Scope)
		}
	}
	return children
}
