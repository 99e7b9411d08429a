package diffing

import "slices"

// origin tells where a lens's view came from.
type origin uint8

const (
	fromDocument origin = iota
	fromReplay          // a later document with change records undone
	fromRecord          // a change record, which says nothing of the paths that it does not name
)

// lens describes what a view could show. A state keeps the latest of each sort that went into it, and from them
// tells a path that is known to be absent from one that was never visible.
type lens struct {
	time     int64
	stated   string
	versions versionSet
	scope    Path // the one child that was viewed, or empty
	early    bool
	origin   origin
}

type lenses []lens

func (l lens) covers(child Path) bool {
	return l.scope == "" || len(l.scope) == len(child) && child.Within(l.scope)
}

// supersedes reports whether l, the later lens, sees all that old saw.
func (l lens) supersedes(old lens) bool {
	return l.covers(old.scope) && l.stated == old.stated && l.versions == old.versions && l.origin == old.origin && (old.early || !l.early)
}

// with returns the lenses followed by newer ones.
func (ls lenses) with(newer lenses) lenses {
	kept := slices.DeleteFunc(slices.Clone(ls), func(old lens) bool {
		return slices.ContainsFunc(newer, func(l lens) bool { return l.supersedes(old) })
	})
	return append(kept, newer...)
}

// whole returns the lenses that saw all of their scope.
func (ls lenses) whole() lenses {
	return slices.DeleteFunc(slices.Clone(ls), func(l lens) bool { return l.origin == fromRecord })
}

// latest returns the last lens that covers a child, or the zero lens.
func (ls lenses) latest(child Path) lens {
	for _, l := range slices.Backward(ls) {
		if l.covers(child) {
			return l
		}
	}
	return lens{}
}

// uncovered is why a path is absent from views that were of something else.
const uncovered = "uncovered"

// absence explains why views since a time do not hold f. With no reason the path is really absent, as last seen
// at the time returned. A witness is a stated API version under which the other side does show the path.
func (ls lenses) absence(f *field, at place, since int64, witness string) (reason string, seen int64) {
	reason = uncovered
	for _, l := range slices.Backward(ls) {
		switch {
		case !l.covers(at.child) || l.time < since:
		case (f.erratic || at.versions != nil && !l.versions.within(*at.versions)) && (witness == "" || witness != l.stated):
			if reason == uncovered {
				reason = APIVersion
			}
		case f.late != 0 && l.early:
			reason = Late
		default:
			return "", l.time
		}
	}
	return reason, 0
}

func (ls lenses) cover(child Path, since int64) bool {
	return slices.ContainsFunc(ls, func(l lens) bool { return l.covers(child) && l.time >= since })
}
