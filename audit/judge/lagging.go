package judge

import (
	"slices"

	"aksdrift/diffing"
	"aksdrift/model"
)

// A change record comes up to minutes after its change, so a document may show the change first. Such records are
// taken ahead of the document, since they know the single steps and who took them.

// maxLagging bounds the records that are tried ahead of one document.
const maxLagging = 16

// recordsAfter returns the updates that follow a step within nearWindow, up to the first that may not go ahead of it.
func (j *judge) recordsAfter(position int, mayGoAhead func(*step) bool) []*step {
	var records []*step
	for _, s := range j.steps[position+1:] {
		if s.time.Sub(j.steps[position].time) > nearWindow || len(records) == maxLagging {
			break
		}
		if s.done || !s.updates() {
			continue
		}
		if !mayGoAhead(s) {
			break
		}
		records = append(records, s)
	}
	return records
}

// mayPrecede reports whether a record can be of a change that was made before t.
func (s *step) mayPrecede(t model.Time) bool {
	begunBefore := func(w *write) bool { return w.entry.Time < t }
	return s.record.Correlation == "" || len(s.owners) == 0 || slices.ContainsFunc(s.owners, begunBefore)
}

// takeRecordsShownByRead takes the records that lag behind the read being taken.
func (j *judge) takeRecordsShownByRead(read *step, view *diffing.State) {
	j.takeShown(j.recordsAfter(j.next, func(s *step) bool { return s.mayPrecede(read.time) }), view, read.time)
}

// takeRecordsShownByResponse takes the records that lag behind a write's response, and cannot be of that write.
func (j *judge) takeRecordsShownByResponse(w *write, response *diffing.State) {
	lagging := j.recordsAfter(j.next, func(s *step) bool {
		if len(s.owners) > 0 && s.record.Correlation != "" {
			return !slices.Contains(s.owners, w) && s.mayPrecede(w.entry.Time)
		}
		return len(j.deliberateChanges(s)) == 0 || j.showsNeitherSide(response, s)
	})
	j.takeShown(lagging, response, w.entry.Time)
}

// deliberateChanges returns the changes that a record would make, but for what moves by itself.
func (j *judge) deliberateChanges(s *step) []diffing.Change {
	_, result := j.State.ApplyRecord(j.key, j.recordOf(s))
	return slices.DeleteFunc(result.Changes, func(c diffing.Change) bool { return j.movesByItself(c, nil) })
}

// showsNeitherSide reports whether a document has a third value for each of a record's changes. A record of red→green
// is older than a document that shows blue, and is not that of the write which answered with it.
func (j *judge) showsNeitherSide(document *diffing.State, s *step) bool {
	changes := j.deliberateChanges(s)
	if len(changes) == 0 {
		return false
	}
	shown, _ := j.State.Fold(document)
	_, result := shown.ApplyRecord(j.key, diffing.Record{Edits: s.edits, Time: int64(s.time)})
	return !slices.ContainsFunc(changes, func(c diffing.Change) bool {
		isAt := func(other diffing.Change) bool { return other.Path == c.Path }
		return !slices.ContainsFunc(result.Missed, isAt)
	})
}

// takeShown takes as many of the records, in order, as leave the fewest changes that no record tells of. With a count
// of 3 known, records 3→4 and 4→5, and a document that shows 4, that is the first record alone.
func (j *judge) takeShown(records []*step, view *diffing.State, at model.Time) {
	if len(records) == 0 || j.State == nil {
		return
	}
	state := j.State
	best, fewest := 0, j.untoldChanges(state, view, records)
	missed := 0
	for i := 0; i < len(records) && fewest > missed; i++ {
		var result diffing.RecordResult
		state, result = state.ApplyRecord(j.key, j.recordOf(records[i]))
		missed += len(result.Missed)
		if untold := missed + j.untoldChanges(state, view, records[i+1:]); untold < fewest {
			best, fewest = i+1, untold
		}
	}
	j.takeEarly(records[:best], at)
}

// untoldChanges counts the changes that a document, and the records after it, show and no record accounts for.
func (j *judge) untoldChanges(state, view *diffing.State, later []*step) int {
	state, shown := state.Fold(view)
	count := len(shown.Changes)
	for _, s := range later {
		var result diffing.RecordResult
		state, result = state.ApplyRecord(j.key, diffing.Record{Edits: s.edits, Time: int64(s.time)})
		count += len(result.Missed) + len(result.Known)
	}
	return count
}

func (j *judge) takeEarly(records []*step, at model.Time) {
	for _, s := range records {
		j.mark(s)
		s.owners = slices.DeleteFunc(slices.Clone(s.owners), func(w *write) bool { return w.entry.Time >= at })
		j.update(s, at)
	}
	if len(records) > 0 {
		j.putBefore(at, []diffing.Change{{}}) // Ahead of whatever the document shows.
	}
}

// takeRecordsBeforeRemoval takes the records that lag behind a delete and precede the one that tells of it. Their
// indexes still count the deleted child.
func (j *judge) takeRecordsBeforeRemoval(w *write) {
	at := j.steps[j.next].time
	var records []*step
	for _, s := range j.ahead() {
		switch {
		case s.time.Sub(at) > nearWindow:
			return
		case s.done || s.kind != stepRecord:
		case tellsOfRemoval(s.record, w):
			j.takeEarly(records, at)
			return
		case !s.updates() || !s.mayPrecede(at):
			return
		default:
			records = append(records, s)
		}
	}
}

// takeEarlierRead takes a read that is dated seconds after the record being taken, and still shows what that starts from.
// The clocks differ, and nothing was undone. It reports whether there was one, which has then taken the record's place.
func (j *judge) takeEarlierRead(record *step) bool {
	count := slices.IndexFunc(j.steps[j.next:], func(s *step) bool { return !s.updates() || s.time.Sub(record.time) > clockSkew })
	if count <= 0 {
		return false
	}
	steps := j.steps[j.next : j.next+count+1]
	read := steps[count]
	if read.kind != stepRead || read.scope != "" || read.done || read.time.Sub(record.time) > clockSkew {
		return false
	}
	view := j.bodies.read(read)
	if view == nil {
		return false
	}
	_, result := view.ApplyRecord(j.key, diffing.Record{Edits: record.edits, Time: int64(record.time)})
	if len(result.Changes) == 0 || len(result.Known)+len(result.Missed) > 0 || result.Unplaced {
		return false
	}
	copy(steps[1:], steps)
	steps[0], record.done = read, false
	for _, s := range steps {
		s.time = read.time
	}
	j.take(read)
	return true
}

// alreadyShows reports whether a record tells of changes, and a document has them all.
func (j *judge) alreadyShows(view *diffing.State, s *step) bool {
	_, result := view.ApplyRecord(j.key, diffing.Record{Edits: s.edits, Time: int64(s.time)})
	return len(result.Changes) == 0 && len(result.Known) > 0
}

// laggingBehind returns the records after the read at a position, up to the last one that the read already shows.
func (j *judge) laggingBehind(position int, view *diffing.State) []*step {
	records := j.recordsAfter(position, func(s *step) bool { return s.mayPrecede(j.steps[position].time) })
	for len(records) > 0 && !j.alreadyShows(view, records[len(records)-1]) {
		records = records[:len(records)-1]
	}
	return records
}
