package audit

import (
	"slices"
	"strconv"

	"aksdrift/diffing"
)

// record takes in one of Resource Graph's change records.
func (j *judge) record(s *step) {
	j.expire(s.time)
	switch r := s.record; r.Type {
	case RecordDelete:
		j.vanish(r.Resource, s.time, &r.Caller)
	case RecordCreate:
		j.create(s)
	case RecordUpdate:
		if !j.Gone || len(j.Recent) > 0 {
			j.update(s, s.time)
		}
	}
}

func (j *judge) create(s *step) {
	for _, w := range s.owners {
		if w.puts() && w.scope == "" && !w.failed && !w.knew {
			w.entry.Verdict = Created
			for i := range j.Recent {
				j.Recent[i].Made = j.Recent[i].Made || j.Recent[i].write == w
			}
			return
		}
	}
	if !j.State.Knows("") {
		j.observe(s.record.Resource, s.time, Created).Actor = s.record.Caller.actor()
		j.Gone = false
	}
}

func (j *judge) apply(s *step) diffing.Result {
	var result diffing.Result
	j.State, result = j.State.Apply(j.key, s.record.Edits, int64(s.time))
	j.Gone = false
	j.linkChanges(result.Changes)
	return result
}

// update lays the changes of a record to the write that it belongs to, or else to an observed entry.
func (j *judge) update(s *step, at Time) {
	if slices.ContainsFunc(s.owners, func(w *write) bool { return j.overtaken(w, s) }) {
		return
	}
	j.seed()
	result := j.apply(s)
	owners := s.owners
	if len(owners) > 1 && s.record.Correlation != "" {
		if near := slices.DeleteFunc(slices.Clone(owners), func(w *write) bool { return !mayTouchAny(w, result.Changes) }); len(near) > 0 {
			owners = near
		}
	}
	var owner *write
	if len(owners) == 1 && !owners[0].failed {
		owner = owners[0]
	}
	var own, others []diffing.Change
	var candidates []string
	for _, c := range result.Changes {
		switch {
		case j.movesByItself(c, owner):
			others = append(others, c)
		case owner != nil && mayTouchAny(owner, []diffing.Change{c}):
			own = append(own, c)
		default:
			others, candidates = append(others, c), j.candidatesFor(s.record, owners, c, candidates)
		}
	}
	if owner != nil && s.record.Correlation == "" && len(result.Changes) > 0 && !mayTouchAny(owner, result.Changes) {
		owner = nil // Only its time ties the record to the write, of whose own child it says nothing.
	} else {
		for _, w := range s.owners {
			w.mayBeRecorded = true
		}
	}
	if owner != nil && (owner.entry.Verdict != Created || owner.knew) {
		owner.credit(own)
		owner.note(result)
		owner.compared = owner.compared || owner.ended && (len(result.Changes) > 0 || !j.toldOfKnownChange(s))
	}
	if e := j.observeChanges(others, candidates, sighting{resource: s.record.Resource, time: at}); e != nil && owner == nil {
		e.Suppressed, e.Unknown, e.Correlation, e.End = result.Suppressed, result.Unknown, s.record.Correlation, max(at, s.record.Time)
		if len(candidates) == 0 {
			e.Actor = s.record.Caller.actor()
		}
	}
}

// overtaken reports whether a record only repeats its write's response, and would undo what has happened since.
func (j *judge) overtaken(w *write, s *step) bool {
	if w.shown == nil || w.shown == j.State {
		return false
	}
	_, then := w.shown.Apply(j.key, s.record.Edits, int64(s.time))
	_, now := j.State.Apply(j.key, s.record.Edits, int64(s.time))
	return len(then.Changes) == 0 && len(now.Changes) > 0
}

func (j *judge) candidatesFor(r *Record, owners []*write, c diffing.Change, ids []string) []string {
	for _, w := range owners {
		if (len(owners) > 1 || w.failed || r.Correlation != "") && !slices.Contains(ids, w.entry.ID) {
			ids = append(ids, w.entry.ID)
		}
	}
	if r.Correlation == "" {
		ids = j.Recent.touching(c).where(func(s *suspect) bool { return s.Standing == partial }).addIDs(ids)
	}
	return ids
}

// mayTouchAny reports whether a write can have made one of the changes. An item that is known only by its index may
// be the child that it addressed.
func mayTouchAny(w *write, changes []diffing.Change) bool {
	return slices.ContainsFunc(changes, func(c diffing.Change) bool {
		if w.scope.Overlaps(c.Path) {
			return true
		}
		scope, path := w.scope.Steps(), c.Path.Steps()
		last := len(scope) - 1
		if len(path) <= last || !slices.Equal(scope[:last], path[:last]) {
			return false
		}
		_, err := strconv.Atoi(path[last])
		return err == nil
	})
}

// toldOfKnownChange reports whether a record that added nothing is of a real change that a read showed first. Its
// write is then no no-op.
func (j *judge) toldOfKnownChange(s *step) bool {
	_, result := j.State.Undo(s.record.Edits, int64(s.time)).Apply(j.key, s.record.Edits, int64(s.time))
	return len(result.Changes) > 0
}
