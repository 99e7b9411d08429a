package audit

import (
	"slices"

	"aksdrift/diffing"
)

// sighting is a view of a resource in which differences showed.
type sighting struct {
	resource   string
	time       Time
	apiVersion string
	// by is the write whose response, or deciding read, the view is.
	by *write
}

// blame lays each change to the one write that can have made it, to the write that revealed it with the others as
// candidates, or else to an observed entry.
func (j *judge) blame(result diffing.Result, at sighting) {
	credits := map[*write][]diffing.Change{}
	var unexplained []diffing.Change
	var candidates []string
	for _, c := range result.Changes {
		touching := j.Recent.touching(c)
		writer := at.by
		if writer != nil && !writer.scope.Overlaps(c.Path) {
			writer = nil
		}
		if len(touching) == 1 && (touching[0].creditable() || touching[0].awaits(c.Path)) && !contradicts(touching[0].write, c, at) {
			writer = touching[0].write
		}
		switch {
		case j.movesByItself(c, writer):
			unexplained = append(unexplained, c)
		case writer == nil:
			unexplained = append(unexplained, c)
			judged := j.Recent.where(func(s *suspect) bool { return s.Standing == likely && s.Scope.Overlaps(c.Path) })
			candidates = touching.addIDs(judged.addIDs(candidates))
		default:
			credits[writer] = append(credits[writer], c)
			if j.State.FilledLate(c.Path) {
				// An earlier write that no read has followed may have left its own effect for this view to show.
				touching = append(j.Recent.where(func(s *suspect) bool { return s.Standing == likely && !s.Read && s.Scope.Overlaps(c.Path) }), touching...)
			}
			if len(touching) > 1 {
				writer.shared = append(writer.shared, c.Path)
			}
			if len(touching) > 1 || c.LastSeen != 0 {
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

// contradicts reports whether a read long after a write moves a path that was already laid to it. Adding the two
// up could hide both.
func contradicts(w *write, c diffing.Change, at sighting) bool {
	return at.by != w && at.time.Sub(w.end) > settleWindow &&
		slices.ContainsFunc(w.changes, func(own diffing.Change) bool { return own.Path == c.Path })
}

func (j *judge) movesByItself(c diffing.Change, writer *write) bool {
	return j.State.MovesByItself(c.Path, func() *diffing.Request { return j.bodies.request(writer) })
}

// observeChanges adds an entry for changes that no one write explains, if there are any.
func (j *judge) observeChanges(changes []diffing.Change, candidates []string, at sighting) *Entry {
	if len(changes) == 0 {
		return nil
	}
	e := j.observe(at.resource, at.time, Changed)
	e.APIVersion, e.Candidates = at.apiVersion, candidates
	for _, c := range changes {
		e.Changes = append(e.Changes, Change{Path: c.Path, Before: c.Before, After: c.After, LastSeen: Time(c.LastSeen), Shared: len(candidates) > 0})
	}
	return e
}

// settle closes the writes whose whole effect a read shows. One that was alone between two states is then judged.
func (j *judge) settle(read *step, view *diffing.State, result diffing.Result) {
	scope := read.scope()
	for i := range j.Recent {
		s := &j.Recent[i]
		if s.Standing == cleared || !s.Scope.Within(scope) || read.time < s.Over || !view.Settled(s.Scope) {
			continue
		}
		if s.creditable() && !s.Crowded {
			s.write.compared = true
			s.write.note(result)
		}
		s.Standing, s.Read = likely, true
	}
}

// expire clears the writes that a settled read has shown, once their hour is over.
func (j *judge) expire(now Time) {
	for i := range j.Recent {
		if s := &j.Recent[i]; s.Read && now.Sub(s.Over) > settleWindow {
			s.Standing = cleared
		}
	}
}
