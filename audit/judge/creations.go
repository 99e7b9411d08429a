package judge

import (
	"slices"

	"aksdrift/diffing"
)

// Azure answers a creation before it has finished, and fills in more afterwards, such as a pool's node image. Unless a read
// follows, that first shows in the evidence of the next write, which did not set it.

// unfinishedCreations returns what the write being decided has made, and its response does not show finished.
func (j *judge) unfinishedCreations(response *diffing.State, changes []diffing.Change) []diffing.Path {
	r := j.Recent.last()
	if r.Made && !response.Settled(r.Scope) || response.Creating(r.Scope) {
		return []diffing.Path{r.Scope}
	}
	var children []diffing.Path
	for _, c := range changes {
		if c.Before.IsZero() && response.Creating(c.Path) {
			children = append(children, c.Path)
		}
	}
	return children
}

// creationLacking returns the creation, if any, whose unfinished document is the last to lack a value that appears.
func (j *judge) creationLacking(c diffing.Change) recentWrites {
	if !c.Before.IsZero() {
		return nil
	}
	for _, r := range slices.Backward(j.Recent) {
		holds := func(made diffing.Path) bool { return c.Path != made && c.Path.Within(made) }
		switch {
		case !c.Path.Within(r.Scope):
		case r.Read || r.Stage == closed:
			return nil
		case slices.ContainsFunc(r.Unfinished, holds):
			return recentWrites{r}
		case r.Stage == judged:
			return nil
		}
	}
	return nil
}

// withoutFilledIn sets apart the values that belong to a creation: those that only Azure can set, and those that the one
// write since did not ask for. By is the write whose response shows them, or nil.
func (j *judge) withoutFilledIn(result diffing.Result, by *write) diffing.Result {
	result.Changes = slices.DeleteFunc(result.Changes, func(c diffing.Change) bool {
		if j.creationLacking(c) == nil {
			return false
		}
		next := j.onlyWriteTouching(c, by)
		unasked := next != nil && j.State.MayBeFilledIn(c.Path) && j.bodies.request(next).LeavesOut(c.Path)
		if !unasked && !j.State.FilledLate(c.Path) || j.movesByItself(c, next) {
			return false
		}
		result.Suppressed = append(result.Suppressed, diffing.Reason{Path: c.Path, Reason: diffing.Late})
		return true
	})
	return result
}

func (j *judge) onlyWriteTouching(c diffing.Change, by *write) *write {
	touching := j.Recent.touching(c)
	if len(touching) == 1 && (touching[0].creditable() || by != nil && touching[0].write == by) && touching[0].write.puts() {
		return touching[0].write
	}
	return nil
}

// creationThatMayHaveFilledIn returns the creation, if any, that shares a change with a write whose request the log lacks.
func (j *judge) creationThatMayHaveFilledIn(c diffing.Change, writer *write) recentWrites {
	return j.creationLacking(c).where(func(r *recentWrite) bool {
		return r.write != writer && writer.request == nil && j.State.MayBeFilledIn(c.Path)
	})
}
