package judge

import (
	"slices"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// begin takes up a write. One with a response is judged at once; any other waits for records and reads.
func (j *judge) begin(w *write) {
	j.linkCaller(w.caller)
	if w.deletes() && !w.failed && (w.foundNothing || j.knownGone(w)) {
		j.deleteNothing(w)
		return
	}
	if !w.mayChange() {
		return
	}
	j.expire(w.entry.Time)
	response, fault := j.bodies.response(w)
	if response != nil {
		j.takeRecordsShownByResponse(w, response)
	}
	w.hadState = j.State.Knows(w.scope)
	w.noteUnshown(j.State, 0)
	if w.puts() && w.made && !w.failed && (!w.hadState || j.State.Get(w.scope).IsZero()) {
		w.entry.Verdict = model.Created
	}
	j.Recent.add(w)
	w.reason = fault
	switch {
	case fault == model.ReasonBodyMissing:
		w.cannotTell(model.ReasonBodyMissing)
	case response == nil:
		j.weighSecrets(w)
	case w.ended || j.followed():
		j.decide(w, response)
	default:
		// The response may yet come to nothing, so its differences are shown without being adopted.
		_, result := j.State.Fold(response)
		for _, c := range result.Changes {
			w.entry.Unknown = append(w.entry.Unknown, diffing.Reason{Path: c.Path, Reason: model.ReasonRunning})
		}
		j.unfinished = true
	}
}

// followed reports whether another write or a settled read shows that the one being taken is over.
func (j *judge) followed() bool {
	return slices.ContainsFunc(j.ahead(), func(s *step) bool {
		if s.kind != stepRead {
			return s.beginsWrite()
		}
		view := j.bodies.read(s)
		return view != nil && view.Settled(j.steps[j.next].write.scope)
	})
}

// followUp returns the steps that go into a write's verdict beside its response: up to the first settled read that
// comes within an hour of its end and before the next write, or else those that come while it runs.
func (j *judge) followUp(w *write) (steps []*step, decided bool) {
	running := 0
	for i, s := range j.ahead() {
		if s.done || s.kind == stepBegin && !s.beginsWrite() {
			continue
		}
		ownRecord := s.updates() && len(s.owners) == 1 && s.owners[0] == w
		if s.time.Sub(w.end) > settleWindow || !ownRecord && (s.kind != stepRead || s.read.Body == nil) {
			break
		}
		if !ownRecord && j.othersLagBehind(j.next+1+i, w) {
			break
		}
		steps = append(steps, s)
		if ownRecord || s.time < w.end {
			running = len(steps)
		} else if j.decides(s, w) {
			return steps, true
		}
	}
	return steps[:running], false
}

// othersLagBehind reports whether the read at a position shows a change whose record is yet to come and is not w's,
// or has already moved on from such a record.
func (j *judge) othersLagBehind(position int, w *write) bool {
	view := j.bodies.read(j.steps[position])
	if view == nil {
		return false
	}
	notOwn := func(s *step) bool { return !slices.Equal(s.owners, []*write{w}) || s.record.Correlation == "" }
	superseded := func(s *step) bool { return j.showsNeitherSide(view, s) }
	return slices.ContainsFunc(j.laggingBehind(position, view), notOwn) ||
		slices.ContainsFunc(j.recordsAfter(position, func(s *step) bool { return s.mayPrecede(j.steps[position].time) }), superseded)
}

// decides reports whether a step is a settled read of all that a write addressed.
func (j *judge) decides(s *step, w *write) bool {
	view := j.bodies.read(s)
	return view != nil && s.time >= w.end && w.scope.Within(s.scope) && view.Settled(w.scope)
}

// decidedLater reports whether a write's deciding read lies beyond a change record that is not its own. The record
// has to be judged first, so the write waits for that read as one without a body does.
func (j *judge) decidedLater(w *write) bool {
	for _, s := range j.ahead() {
		if s.time.Sub(w.end) > settleWindow || s.beginsWrite() || s.kind == stepRemove || s.endsLife() {
			break
		}
		if j.decides(s, w) {
			return true
		}
	}
	return false
}

// decide judges a write by its response and what follows, against the state before it.
func (j *judge) decide(w *write, response *diffing.State) {
	j.workBackwards()
	before, toldBefore := j.State, j.ToldByIndex
	result := j.fold(response)
	steps, decided := j.followUp(w)
	seen := observation{resource: w.entry.Resource, time: w.entry.Time, apiVersion: w.entry.APIVersion, by: w, evidence: w.entry.ID}
	// Of the write's own records: all changes that bear its correlation ID, and those that documents cannot show.
	var recorded, beyondDocuments []diffing.Change
	if w.hasRecords {
		w.shown = j.State
	}
	for _, s := range steps {
		j.mark(s)
		if !decided && j.stale(s, result.Changes) {
			continue
		}
		if s.kind == stepRecord {
			record := j.apply(s)
			result.Suppressed = addReasons(result.Suppressed, record.Suppressed, "")
			if s.record.Correlation != "" {
				recorded = slices.Concat(recorded, record.Changes, record.Known)
			}
			beyondDocuments = append(beyondDocuments, j.beyondDocuments(record, before)...)
		} else {
			result = j.refine(result, s)
		}
		seen.time = s.time
		if s.kind == stepRead && len(s.read.Resource) <= len(seen.resource) {
			seen.resource = s.read.Resource
		}
	}
	switch {
	case result.NewLife:
		j.Recent = j.Recent[len(j.Recent)-1:]
		w.hadState = false
		result = diffing.Result{}
	case len(steps) > 0:
		_, net := before.Fold(j.State)
		toldAfter := j.ToldByIndex
		j.ToldByIndex = toldBefore
		result.Changes = j.withoutToldByIndex(net.Changes)
		j.ToldByIndex = toldAfter
		result.Unknown = addReasons(result.Unknown, net.Unknown, "")
		result.Changes = withUntold(result.Changes, beyondDocuments, j.key)
	}
	if !w.hadState {
		w.entry.Verdict = model.Baseline
		if w.made {
			w.entry.Verdict = model.Created
		}
		result.Changes = j.withoutGuessed(result.Changes, before)
	}
	result = j.withoutFilledIn(result, w)
	j.Recent.last().Unfinished = j.unfinishedCreations(response, result.Changes)
	w.compared = true
	w.noteUnshown(j.State, w.entry.Time)
	if w.hasRecords {
		w.shown = j.State
	}
	w.note(result)
	j.attribute(result, seen)
	w.confirm(recorded)
	j.supersede(w)
	readLater := !decided && j.decidedLater(w)
	if decided {
		last := lists.Last(steps)
		j.settle(last, j.bodies.read(last), result)
	}
	if readLater {
		j.Recent.last().Stage = unseen
	}
	j.weighRequest(w, response, decided || readLater)
}

// beyondDocuments returns the changes of a record, just applied, that a comparison with the state before its write misses:
// those behind a mask, and those whose former value no document has shown.
func (j *judge) beyondDocuments(record diffing.RecordResult, before *diffing.State) []diffing.Change {
	return lists.Filter(slices.Concat(record.Changes, record.Known), func(c diffing.Change) bool {
		if record.Unplaced && j.State.Masks(c.Path) {
			return true
		}
		firstShown := !c.Before.IsZero() && before.Get(c.Path).IsZero() && !j.State.Get(c.Path).IsZero()
		return before.Knows(c.Path) && (firstShown || c.OnlyRecordsTell())
	})
}

// withUntold adds to some changes those of more, added up, that they do not tell of.
func withUntold(changes, more []diffing.Change, resource string) []diffing.Change {
	more = slices.DeleteFunc(more, func(c diffing.Change) bool {
		return slices.ContainsFunc(changes, func(told diffing.Change) bool { return told.Path.Overlaps(c.Path) })
	})
	if len(more) > 1 {
		more, _ = diffing.Net(resource, more)
	}
	return append(changes, more...)
}

// stale reports whether a read taken while a write runs still shows a value that its response has replaced.
func (j *judge) stale(s *step, answered []diffing.Change) bool {
	view := j.bodies.read(s)
	if view == nil || len(answered) == 0 {
		return false
	}
	_, result := j.State.Fold(view)
	return slices.ContainsFunc(result.Changes, func(c diffing.Change) bool {
		undone := func(own diffing.Change) bool { return own.Path == c.Path && own.Before.Equal(c.After) }
		return slices.ContainsFunc(answered, undone)
	})
}

// refine takes a read of the follow-up into the state, and merges its reasons with those so far.
func (j *judge) refine(soFar diffing.Result, read *step) diffing.Result {
	view := j.bodies.read(read)
	if view == nil {
		return soFar
	}
	more := j.fold(view)
	// What one document hides, another may show.
	soFar.Unknown = slices.DeleteFunc(soFar.Unknown, func(r diffing.Reason) bool {
		return r.Path.Within(read.scope) && !slices.Contains(more.Unknown, r)
	})
	soFar.Suppressed = addReasons(soFar.Suppressed, more.Suppressed, "")
	soFar.NewLife = soFar.NewLife || more.NewLife
	return soFar
}

// supersede closes the earlier writes whose paths a write's response has shown afresh.
func (j *judge) supersede(w *write) {
	for i := range j.Recent {
		switch s := &j.Recent[i]; {
		case s.Stage == closed:
		case s.write == w:
			s.Stage = judged
		case s.Stage == failedPartway && len(w.changes) == 0 && s.Scope.Within(w.scope):
			s.Stage = judged // A response may be stale, so the next difference may still be the failed write's.
		case s.Scope.Within(w.scope) && (s.Stage == judged || s.Over <= w.end):
			s.Stage = closed
		}
	}
}
