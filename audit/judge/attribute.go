package judge

import (
	"slices"

	"aksdrift/diffing"
	"aksdrift/model"
)

// observation is a view of a resource in which differences showed.
type observation struct {
	resource   string
	time       model.Time
	apiVersion string
	// by is the write whose response, or deciding read, the view is.
	by *write
	// evidence and secondary are as in observedEntry.
	evidence  string
	secondary bool
}

// missedBefore returns the observation of what a record shows to have happened unseen before it.
func (o observation) missedBefore() observation {
	o.evidence += " missed"
	o.secondary = true
	return o
}

// attribute gives each change to the one write that can have made it, to the write that revealed it with the others as
// candidates, or else to an observed entry.
func (j *judge) attribute(result diffing.Result, at observation) {
	credits := map[*write][]diffing.Change{}
	var unexplained []diffing.Change
	var candidates []string
	for _, c := range result.Changes {
		touching := j.Recent.touching(c)
		writer := at.by
		if writer != nil && !writer.scope.Overlaps(c.Path) {
			writer = nil
		}
		alone := len(touching) == 1 && (touching[0].creditable() || touching[0].awaits(c.Path))
		if alone && !contradicts(touching[0].write, c, at) {
			writer = touching[0].write
		}
		switch {
		case j.movesByItself(c, writer):
			unexplained = append(unexplained, c)
		case writer == nil:
			unexplained = append(unexplained, c)
			answered := j.Recent.where(func(r *recentWrite) bool { return r.Stage == judged && r.Scope.Overlaps(c.Path) })
			candidates = touching.addIDs(answered.addIDs(candidates))
			touching.doubt(c, at.time)
		default:
			credits[writer] = append(credits[writer], c)
			filledLate := j.State.FilledLate(c.Path)
			earlier := j.Recent.where(func(r *recentWrite) bool { return r.write != writer && r.mayStillShow(c.Path, filledLate) })
			if len(earlier) == 0 {
				earlier = j.creationThatMayHaveFilledIn(c, writer)
			}
			touching = append(earlier, touching...)
			shared := len(touching) > 1 || slices.Contains(j.partlyTold, c.Path)
			if shared {
				writer.shared = append(writer.shared, c.Path)
				touching.doubt(c, at.time)
			}
			if shared || c.LastSeen != 0 {
				writer.entry.Candidates = touching.addIDs(writer.entry.Candidates)
			}
		}
	}
	for writer, changes := range credits {
		writer.credit(changes)
	}
	if e := j.observeChanges(unexplained, candidates, at); e != nil && at.by == nil {
		e.Suppressed, e.Unknown = result.Suppressed, result.Unknown
	}
}

// contradicts reports whether a read long after a write moves a path that was already credited to it. Adding the two
// up could hide both.
func contradicts(w *write, c diffing.Change, at observation) bool {
	return at.by != w && at.time.Sub(w.end) > settleWindow &&
		slices.ContainsFunc(w.changes, func(own diffing.Change) bool { return own.Path == c.Path })
}

func (j *judge) movesByItself(c diffing.Change, writer *write) bool {
	return j.State.MovesByItself(c.Path, func() *diffing.Request { return j.bodies.request(writer) })
}

// observeChanges adds an entry for changes that no one write explains, if there are any.
func (j *judge) observeChanges(changes []diffing.Change, candidates []string, at observation) *model.Entry {
	if len(changes) == 0 {
		return nil
	}
	e := j.observe(at, model.Changed)
	e.Candidates = candidates
	for _, c := range changes {
		e.Changes = append(e.Changes, changeOf(c, len(candidates) > 0))
	}
	return e
}

// settle closes the writes whose whole effect a read shows. One that was alone between two states is then judged.
func (j *judge) settle(read *step, view *diffing.State, result diffing.Result) {
	scope := read.scope
	if scope == "" {
		j.Continuity = unbroken
	}
	for i := range j.Recent {
		r := &j.Recent[i]
		if r.Made && r.open() && r.Scope.Within(scope) && !view.Settled(r.Scope) {
			r.Unfinished = []diffing.Path{r.Scope}
		}
		if r.Stage == closed || !r.Scope.Within(scope) || !r.shownBy(read, view) {
			continue
		}
		if r.creditable() && !r.Overlapped {
			r.write.compared = true
			r.write.note(result)
			r.write.noteUnshown(j.State, r.Start)
		}
		r.Stage = judged
		r.Read = true
	}
}

// expire clears the writes that a settled read has shown, once their hour is over.
func (j *judge) expire(now model.Time) {
	for i := range j.Recent {
		if r := &j.Recent[i]; r.Read && now.Sub(r.Over) > settleWindow {
			r.Stage = closed
		}
	}
}
