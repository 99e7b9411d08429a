package audit

import (
	"slices"

	"aksdrift/diffing"
)

// maxSuspects bounds the writes that are remembered, and so the candidates of one entry.
const maxSuspects = 200

// standing tells how far a write's effect has been seen. Its numbers are stored.
type standing int

const (
	unseen  standing = iota // no view has shown all its effect: the next difference may be its
	partial                 // it failed, and may have partly applied
	likely                  // it has been judged, yet a later read may show more of it
	cleared                 // it matters only for paths that were out of sight when it ran
)

// suspect is a recent write that a difference may be laid to.
type suspect struct {
	ID    string       `json:"id"`
	Scope diffing.Path `json:"scope,omitempty"`
	Start Time         `json:"start"`
	// Over is from when a settled read shows all that the write did.
	Over     Time     `json:"over"`
	Standing standing `json:"standing"`
	// Crowded tells that another write on the same paths lies between the same two states.
	Crowded bool `json:"crowded,omitempty"`
	// Shadowed tells that such a write can touch every path that this one can.
	Shadowed bool `json:"shadowed,omitempty"`
	// Read tells that a settled read has come since the write was over.
	Read bool `json:"read,omitempty"`
	// Made tells that the write created the resource, so that its first state is no news.
	Made bool `json:"made,omitempty"`
	// Removed tells that the write deleted its child, which reads may go on showing for a while.
	Removed bool `json:"removed,omitempty"`

	write *write // nil once its entry is behind a checkpoint
}

type suspects []suspect

func (s *suspect) open() bool { return s.Standing <= partial }

// creditable reports whether a difference that only this write can have made counts as its own.
func (s *suspect) creditable() bool {
	return s.Standing == unseen && !s.Shadowed && s.write != nil && s.write.knew
}

// awaits reports whether the write's own change record told of a path in a way that only a read can confirm.
func (s *suspect) awaits(path diffing.Path) bool {
	return s.Standing == unseen && !s.Shadowed && s.write != nil &&
		slices.ContainsFunc(s.write.entry.Unknown, func(r diffing.Reason) bool { return r.Path.Overlaps(path) })
}

// creditableDelete reports whether the write is a delete that has yet to take effect.
func (s *suspect) creditableDelete() bool {
	return s.Standing == unseen && s.write != nil && s.write.deletes()
}

func (list *suspects) add(w *write) {
	s := suspect{ID: w.entry.ID, Scope: w.scope, Start: w.entry.Time, Over: w.end, Made: w.entry.Verdict == Created, write: w}
	if w.failed {
		s.Standing = partial
	}
	if !w.ended {
		s.Over = w.end.Add(settleWindow)
	}
	for i := range *list {
		if other := &(*list)[i]; other.open() && other.Scope.Overlaps(s.Scope) {
			other.Crowded, other.Shadowed = true, other.Shadowed || other.Scope.Within(s.Scope)
			s.Crowded, s.Shadowed = true, s.Shadowed || s.Scope.Within(other.Scope)
		}
	}
	*list = append((*list)[max(0, len(*list)+1-maxSuspects):], s)
}

// touching returns the writes that can have made a change.
func (list suspects) touching(c diffing.Change) suspects {
	return list.where(func(s *suspect) bool {
		return (s.open() || c.LastSeen != 0 && s.Start > Time(c.LastSeen)) && s.Scope.Overlaps(c.Path)
	})
}

func (list suspects) where(keep func(*suspect) bool) suspects {
	var kept suspects
	for i := range list {
		if keep(&list[i]) {
			kept = append(kept, list[i])
		}
	}
	return kept
}

// addIDs returns ids with those of the list that it lacks.
func (list suspects) addIDs(ids []string) []string {
	for _, s := range list {
		if !slices.Contains(ids, s.ID) {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// awaitsVerdict reports whether a later read, however late, could still change some write's entry.
func (list suspects) awaitsVerdict() bool {
	return slices.ContainsFunc(list, func(s suspect) bool { return s.creditable() || s.creditableDelete() || s.awaits("") })
}
