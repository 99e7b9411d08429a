package diffing

import (
	"cmp"
	"slices"
	"sync"

	"aksdrift/internal/arm"
)

// Unshown lists what a write on a resource or child can set under an API version, and no document in s since a time can
// show. Each path is the outermost one, with [*] for any item; a last * stands for the properties of a version that the
// catalog lacks. The caller must not change the list.
func (s *State) Unshown(resourceID, version string, since int64) []Reason {
	if s == nil {
		return nil
	}
	scope := PathOf(resourceID)
	g := versionGap{kind: s.kind, scope: scope, written: version}
	for _, v := range s.views {
		switch {
		case v.origin != fromDocument || !v.covers(scope) || v.time < since:
		case v.stated == version || stable(version) && v.stated > version:
			return nil // What a later version has dropped is retired, and sets nothing.
		default:
			g.read(v.versions)
			g.superseded = g.superseded || v.stated > version
		}
	}
	return g.paths()
}

// UnshownByRecords is Unshown for change records, which Resource Graph makes with the newest stable version.
func UnshownByRecords(resourceID, version string) []Reason {
	if stable(version) {
		return nil
	}
	t := targetOf(arm.Type(resourceID)).resourceType
	g := versionGap{kind: t, scope: PathOf(resourceID), written: version}
	g.read(t.versionsLike("9999"))
	g.superseded = slices.ContainsFunc(t.versions, func(known string) bool { return known > version })
	return g.paths()
}

// versionGap is a write's API version beside those of the evidence.
type versionGap struct {
	kind    *resourceType
	scope   Path
	written string
	shown   versionSet
	// superseded tells that some of the evidence is of a later version than the write.
	superseded bool
}

// read adds a document that is of one of some versions. Only the oldest of them is sure.
func (g *versionGap) read(possible versionSet) {
	for i := range g.kind.versions {
		if possible.has(i) {
			g.shown.add(i)
			return
		}
	}
}

// gapPaths holds each versionGap's list, since a writer keeps to its version over thousands of writes.
var gapPaths sync.Map

func (g versionGap) paths() []Reason {
	if !g.kind.root.cataloged {
		return nil
	}
	if known, ok := gapPaths.Load(g); ok {
		return known.([]Reason)
	}
	paths := g.appendUnder(nil, g.kind.root.find(g.scope), g.scope, g.kind.versionsLike(g.written))
	if !g.superseded && !slices.Contains(g.kind.versions, g.written) {
		paths = append(paths, Reason{cmp.Or(g.scope, "properties") + ".*", APIVersion})
	}
	slices.SortFunc(paths, func(a, b Reason) int { return cmp.Compare(a.Path, b.Path) })
	gapPaths.Store(g, paths)
	return paths
}

func (g versionGap) appendUnder(paths []Reason, f *field, path Path, written versionSet) []Reason {
	switch {
	case f == nil || !f.versions.meets(written) || f.readOnly || f.noise != "" || f.sentEarly:
		return paths
	case !f.versions.meets(g.shown) && path != "":
		return append(paths, Reason{path, APIVersion})
	}
	for _, member := range f.distinctMembers() {
		paths = g.appendUnder(paths, member, path.Member(member.name), written)
	}
	paths = g.appendUnder(paths, f.others, path.Item("*"), written)
	return g.appendUnder(paths, f.item, path.Item("*"), written)
}

// meets reports whether two sets have a version in common.
func (s versionSet) meets(other versionSet) bool {
	for i := range s {
		if s[i]&other[i] != 0 {
			return true
		}
	}
	return false
}
