package judge

import (
	"slices"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Readers take entries in time order, so that must be the order in which a path took its values. A write is dated by
// its start, and an observed entry by when it was seen. If a count was 10, and the record of Bob's write of 09:30 says
// 20→30, the step 10→20 is only seen after 09:30, and has to be dated just before.

// creditAfterObserved gives a write changes that follow those observed so far.
func (j *judge) creditAfterObserved(w *write, changes []diffing.Change) {
	isFirst := func(c diffing.Change) bool {
		return !slices.ContainsFunc(w.changes, func(own diffing.Change) bool { return own.Path == c.Path })
	}
	j.putBefore(w.entry.Time, lists.Filter(changes, isFirst))
	w.credit(changes)
}

// putBefore dates the observed entries that led up to some changes ahead of the time at which those are entered.
func (j *judge) putBefore(at model.Time, changes []diffing.Change) {
	paths := lists.Map(changes, func(c diffing.Change) diffing.Path { return c.Path })
	leadsUp := func(c model.Change) bool { return slices.ContainsFunc(paths, c.Path.Overlaps) }
	next := at
	for _, e := range slices.Backward(j.observed) {
		if len(paths) == 0 || e.Time < at {
			return
		}
		// A change that was seen much later than a long write began did not come before that.
		if (e.undated || e.Time.Sub(at) <= nearWindow) && slices.ContainsFunc(e.Changes, leadsUp) {
			e.earlier = max(e.earlier, e.Time-next+1)
			next = e.Time - e.earlier
			paths = append(paths, lists.Map(e.Changes, func(c model.Change) diffing.Path { return c.Path })...)
		}
	}
}
