package judge

import (
	"slices"

	"aksdrift/diffing"
)

// workBackwards starts a life whose change records precede its first whole document. It undoes the records on that
// document, so that an index such as agentPoolProfiles[1] has a name from the first day. Such a state proves no no-op.
func (j *judge) workBackwards() {
	if j.State != nil {
		return
	}
	state, steps := j.firstDocument()
	if state == nil || !slices.ContainsFunc(steps, (*step).updates) {
		return
	}
	since := int64(j.steps[j.next].time) - 1
	order := diffing.OrderKnown
	if lacksRecordOfRemoval(steps) {
		order = diffing.OrderUnknown
	}
	for _, s := range slices.Backward(steps) {
		if s.kind == stepRemove {
			continue
		}
		s.order = max(s.order, order)
		before, placed := state.UndoRecord(diffing.Record{Edits: s.edits, Time: since, Order: s.order})
		if !placed {
			// What cannot be placed going back must not be placed going forward either.
			s.order = diffing.OrderUnknown
			before, _ = state.UndoRecord(diffing.Record{Edits: s.edits, Time: since, Order: s.order})
		}
		state = before
		if s.continuity == broken || s.partial {
			order = max(order, diffing.OrderInDoubt)
			j.Continuity = broken
		}
	}
	j.State = state
}

// firstDocument returns the first whole document of the life that begins, if there is one, and the records and the
// deletes of children whose effects it shows.
func (j *judge) firstDocument() (*diffing.State, []*step) {
	var steps []*step
	for position := j.next; position < len(j.steps); position++ {
		switch s := j.steps[position]; {
		case s.endsLife():
			return nil, nil
		case s.updates() || s.kind == stepRemove:
			steps = append(steps, s)
		case s.kind == stepRead && s.scope == "":
			if view := j.bodies.read(s); view != nil {
				return view, append(steps, j.laggingBehind(position, view)...)
			}
		case s.kind == stepBegin && s.write.scope == "":
			if response, _ := j.bodies.response(s.write); response != nil {
				return response, append(steps, j.ownRecords(position)...)
			}
		}
	}
	return nil, nil
}

// withoutGuessed drops the changes of the write being taken that rest only on a state worked out from later evidence,
// which is no witness against a document. Those that the write's own records tell of stay.
func (j *judge) withoutGuessed(changes []diffing.Change, before *diffing.State) []diffing.Change {
	var recorded []diffing.Change
	state := before
	for _, s := range j.ownRecords(j.next) {
		var result diffing.RecordResult
		state, result = state.ApplyRecord(j.key, j.recordOf(s))
		recorded = append(recorded, result.Changes...)
	}
	return slices.DeleteFunc(changes, func(c diffing.Change) bool {
		return !before.Knows(c.Path) && !slices.ContainsFunc(recorded, func(r diffing.Change) bool { return r.Path.Overlaps(c.Path) })
	})
}

// ownRecords returns the records of the write that begins at a position.
func (j *judge) ownRecords(position int) []*step {
	w := j.steps[position].write
	var records []*step
	for _, s := range j.steps[position+1:] {
		if !w.hasRecords || s.time.Sub(w.end) > settleWindow || s.endsLife() {
			break
		}
		if s.updates() && slices.Contains(s.owners, w) {
			records = append(records, s)
		}
	}
	return records
}

// lacksRecordOfRemoval reports whether a child was deleted after some record, and nothing tells where in its list it was.
func lacksRecordOfRemoval(steps []*step) bool {
	return slices.ContainsFunc(steps[slices.IndexFunc(steps, (*step).updates):], func(s *step) bool {
		return s.kind == stepRemove && !removalIsRecorded(s.write, steps)
	})
}

func removalIsRecorded(w *write, steps []*step) bool {
	return slices.ContainsFunc(steps, func(s *step) bool {
		inTime := s.time >= w.entry.Time && s.time.Sub(w.end) <= settleWindow
		return s.updates() && inTime && !s.partial && tellsOfRemoval(s.record, w)
	})
}
