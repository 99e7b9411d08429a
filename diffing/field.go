package diffing

import (
	"maps"
	"strconv"
	"strings"
)

// field is all that the catalog and the rules know of one path.
type field struct {
	name    string
	members map[string]*field // by the schema's spelling and in lower case
	others  *field            // any other member, where the object is a map
	item    *field

	// From the catalog.
	cataloged bool
	versions  versionSet
	shape     kind
	readOnly  bool

	// From the rules; internal/arm/types/README.md explains each.
	keys       []string
	ordered    bool
	child      bool
	byDefault  *node
	offUnless  string
	unset      *node
	noise      string // Volatile or Derived
	follows    []follower
	sets       []oneOrMany
	late       lateness
	userData   userData
	presence   bool
	caseless   bool
	spelling   string
	synonyms   map[string]string
	aliasOf    string
	sentEarly  bool
	erratic    bool
	selfMoving string
	secret     bool
}

// follower is a member whose changes only echo those of its leader, when the leader has any.
type follower struct{ name, leader string }

type lateness uint8

const (
	lateFilled  lateness = iota + 1 // Azure fills the value in by itself
	lateSetting                     // users set the value, and responses may leave it out
)

type userData uint8

const (
	exactKeys userData = iota + 1
	caselessKeys
)

var (
	// plainField stands for every path that nothing knows.
	plainField = &field{}
	// positionField stands for positionMember, which is no part of the resource.
	positionField = &field{}
	// userField stands for every path inside users' data, where no name means anything to Azure.
	userField = &field{userData: exactKeys}
)

// named returns the field that the catalog or a rule has for exactly this member.
func (f *field) named(name string) *field {
	if member, ok := f.members[name]; ok || len(f.members) == 0 {
		return member
	}
	return f.members[strings.ToLower(name)]
}

func (f *field) member(name string) *field {
	if member := f.named(name); member != nil {
		return member
	}
	if f.userData != 0 {
		return userField
	}
	if f.others != nil {
		return f.others
	}
	if name == positionMember {
		return positionField
	}
	if member := anywhere().named(name); member != nil {
		return member
	}
	return plainField
}

func (f *field) items() *field {
	switch {
	case f.userData != 0:
		return userField
	case f.item != nil:
		return f.item
	}
	return plainField
}

// under returns the field of what n, the value at f, holds under a name or key.
func (f *field) under(n *node, step string) *field {
	if n != nil && n.kind == kindArray || n == nil && f.item != nil {
		return f.items()
	}
	return f.member(step)
}

// index returns the position in n of the member or item that a path's step names, or -1.
func (f *field) index(n *node, step string) int {
	found := -1
	for i := 0; n != nil && i < len(n.kids); i++ {
		name := n.kids[i].name
		if n.kind == kindArray {
			name = f.label(&n.kids[i], i)
		}
		if name == step {
			return i
		}
		exact := f.userData == exactKeys || n.kind == kindArray && !n.kids[i].container() && !f.items().caseless
		if found < 0 && !exact && strings.EqualFold(name, step) {
			found = i
		}
	}
	return found
}

// positionMember keys an item that change records know only by its index.
const positionMember = "#"

var usualKeys = []string{"name", "id", positionMember}

// key returns what identifies an item of the list at f, and false where nothing does.
func (f *field) key(item *node) (string, bool) {
	if !item.container() {
		return item.scalar(), !item.hidden() && !item.absent()
	}
	for _, keys := range [...][]string{f.keys, usualKeys} {
		for _, path := range keys {
			if key := item.dotted(path).scalar(); key != "" {
				return key, true
			}
		}
	}
	return "", false
}

// label returns an item's key, or else its position.
func (f *field) label(item *node, position int) string {
	if key, ok := f.key(item); ok {
		return key
	}
	return strconv.Itoa(position)
}

// empty reports whether n, the value at f, says no more than an absent one.
func (f *field) empty(n *node) bool { return f.ordinary(n, false) }

// isDefault reports whether n holds only what Azure assumes of an absent value.
func (f *field) isDefault(n *node) bool { return f.ordinary(n, true) }

func (f *field) ordinary(n *node, defaults bool) bool {
	switch {
	case n.absent():
		return true
	case f == userField || f.presence || n.hidden():
		return false
	case defaults && f.noise != "":
		return true
	case (defaults || f.late == lateFilled) && f.byDefault != nil && f.sameValue(n, f.byDefault):
		return true // Where Azure fills a value in, the default only holds its place.
	case n.kind != kindObject:
		return len(n.kids) == 0 && n.text == ""
	}
	for i := range n.kids {
		if !f.member(n.kids[i].name).ordinary(&n.kids[i], defaults) {
			return false
		}
	}
	return true
}

// grow returns the fields that one step of a rule's or the catalog's path names, making them if need be.
func (f *field) grow(step string) []*field {
	switch step {
	case "":
		if f.item == nil {
			f.item = &field{}
		}
		return []*field{f.item}
	case "*":
		if f.others == nil {
			f.others = &field{}
		}
		return append(f.distinctMembers(), f.others)
	}
	member := f.named(step)
	if member == nil {
		member = f.member(step).copy()
		member.name = step
		f.adopt(member)
	}
	return []*field{member}
}

func (f *field) adopt(member *field) {
	if f.members == nil {
		f.members = map[string]*field{}
	}
	f.members[member.name], f.members[strings.ToLower(member.name)] = member, member
}

func (f *field) distinctMembers() []*field {
	var members []*field
	for name, member := range f.members {
		if name == member.name {
			members = append(members, member)
		}
	}
	return members
}

func (f *field) copy() *field {
	if f == nil {
		return nil
	}
	out := *f
	out.members = nil
	out.others = f.others.copy()
	out.item = f.item.copy()
	out.synonyms = maps.Clone(f.synonyms)
	for _, member := range f.distinctMembers() {
		out.adopt(member.copy())
	}
	return &out
}

// at returns the fields that a path names, where [] is any item and * any member.
func (f *field) at(path Path) []*field {
	fields := []*field{f}
	for _, step := range path.Steps() {
		var next []*field
		for _, parent := range fields {
			next = append(next, parent.grow(step)...)
		}
		fields = next
	}
	return fields
}
