package judge

import (
	"slices"

	"aksdrift/diffing"
	"aksdrift/model"
)

// maxRecent bounds the writes that are remembered, and so the candidates of one entry.
const maxRecent = 200

// stage tells how far a write's effect has been seen. Its numbers are stored.
type stage int

const (
	unseen        stage = iota // no view has shown all its effect: the next difference may be its
	failedPartway              // it failed, and may have partly applied
	judged                     // it has been judged, yet a later read may show more of it
	closed                     // it matters only for paths that were out of sight when it ran
)

// recentWrite is a recent write that may have made the next difference.
type recentWrite struct {
	ID    string       `json:"id"`
	Scope diffing.Path `json:"scope,omitzero"`
	Start model.Time   `json:"start"`
	// Over is from when a settled read shows all that the write did.
	Over  model.Time `json:"over"`
	Stage stage      `json:"standing"`
	// Overlapped tells that another write on the same paths lies between the same two states.
	Overlapped bool `json:"crowded,omitzero"`
	// Covered tells that such a write can touch every path that this one can.
	Covered bool `json:"shadowed,omitzero"`
	// Read tells that a settled read has come since the write was over.
	Read bool `json:"read,omitzero"`
	// Made tells that the write created the resource, so that its first state is no news.
	Made bool `json:"made,omitzero"`
	// Removed tells that the write deleted its child, which reads may go on showing for a while.
	Removed bool `json:"removed,omitzero"`

	// Recorded tells that a change record has shown the write from its start.
	Recorded bool `json:"recorded,omitzero"`
	// Awaited are the paths at which its response did not show yet what its request asked for.
	Awaited []diffing.Path `json:"awaited,omitzero"`
	// Unfinished are the resource or the children that the write made, and that a document has shown Azure still at work on.
	Unfinished []diffing.Path `json:"unfinished,omitzero"`

	write *write // nil once its entry is behind a checkpoint
}

type recentWrites []recentWrite

func (r *recentWrite) open() bool { return r.Stage <= failedPartway }

func (r *recentWrite) failed() bool { return r.Stage == failedPartway }

// mayStillShow reports whether a write that was judged by its response may have left a change for a later view to show.
func (r *recentWrite) mayStillShow(path diffing.Path, filledLate bool) bool {
	return r.Stage == judged && !r.Read && r.Scope.Overlaps(path) && (filledLate || slices.ContainsFunc(r.Awaited, path.Overlaps))
}

// spans reports whether a row of some time may still belong to the write.
func (r *recentWrite) spans(at model.Time) bool { return at.Sub(r.Start) <= model.LongestWrite }

// inReach reports whether evidence of some time may still alter the write's own entry. Beyond that a checkpoint may
// lie between the two.
func (r *recentWrite) inReach(at model.Time) bool { return r.write != nil && r.spans(at) }

// isNear reports whether a change record of some time may tell of the write.
func (r *recentWrite) isNear(at model.Time) bool {
	return at.Sub(r.Over) <= nearWindow && r.spans(at)
}

// shownBy reports whether a read that takes in the write's scope shows all that it did.
func (r *recentWrite) shownBy(read *step, view *diffing.State) bool {
	return read.time >= r.Over && view.Settled(r.Scope)
}

// creditable reports whether a difference that only this write can have made counts as its own.
func (r *recentWrite) creditable() bool {
	return r.Stage == unseen && !r.Covered && r.write != nil && r.write.hadState
}

// awaits reports whether the write's own change record told of a path in a way that only a read can confirm.
func (r *recentWrite) awaits(path diffing.Path) bool {
	return r.Stage == unseen && !r.Covered && r.write != nil &&
		slices.ContainsFunc(r.write.entry.Unknown, func(u diffing.Reason) bool { return u.Path.Overlaps(path) })
}

// creditableDelete reports whether the write is a delete that has yet to take effect.
func (r *recentWrite) creditableDelete() bool {
	return r.Stage == unseen && r.write != nil && r.write.deletes()
}

func (list *recentWrites) add(w *write) {
	r := recentWrite{ID: w.entry.ID, Scope: w.scope, Start: w.entry.Time, Over: w.end, write: w}
	r.Made = w.entry.Verdict == model.Created
	if w.failed {
		r.Stage = failedPartway
	}
	if !w.ended {
		r.Over = w.end.Add(settleWindow)
	}
	for i := range *list {
		if other := &(*list)[i]; other.open() && other.Scope.Overlaps(r.Scope) {
			other.Overlapped, r.Overlapped = true, true
			other.Covered = other.Covered || other.Scope.Within(r.Scope)
			r.Covered = r.Covered || r.Scope.Within(other.Scope)
		}
	}
	*list = append((*list)[max(0, len(*list)+1-maxRecent):], r)
}

// touching returns the writes that can have made a change.
func (list recentWrites) touching(c diffing.Change) recentWrites {
	return list.where(func(r *recentWrite) bool {
		return (r.open() || c.LastSeen != 0 && r.Start > model.Time(c.LastSeen)) && r.Scope.Overlaps(c.Path)
	})
}

func (list recentWrites) where(keep func(*recentWrite) bool) recentWrites {
	var kept recentWrites
	for i := range list {
		if keep(&list[i]) {
			kept = append(kept, list[i])
		}
	}
	return kept
}

// addIDs returns ids with those of the list that it lacks.
func (list recentWrites) addIDs(ids []string) []string {
	for _, r := range list {
		ids = addID(ids, r.ID)
	}
	return ids
}

func addID(ids []string, id string) []string {
	if slices.Contains(ids, id) {
		return ids
	}
	return append(ids, id)
}

func (list recentWrites) last() *recentWrite { return &list[len(list)-1] }

// doubt notes that any of the writes may have made a change. That leaves alone one whose documents showed the path.
func (list recentWrites) doubt(c diffing.Change, at model.Time) {
	for _, r := range list {
		undecided := r.inReach(at) || r.creditable()
		if undecided && (!r.write.compared || r.write.couldNotSee(c.Path)) && !r.write.recordsProveNoOp() {
			r.write.cannotTell(model.ReasonSeveralWrites)
		}
	}
}

// awaitsVerdict reports whether a later read, however late, could still change some write's entry.
func (list recentWrites) awaitsVerdict() bool {
	return slices.ContainsFunc(list, func(r recentWrite) bool { return r.creditable() || r.creditableDelete() || r.awaits("") })
}
