package diffing

import (
	"slices"
	"strings"
)

type kind uint8

const (
	kindNull kind = iota
	kindBool
	kindNumber
	kindString
	kindObject
	kindArray
	kindHidden // a value that was masked or cut; text is the reason
)

// node is a JSON value. Members and items keep the order in which they arrived.
type node struct {
	name string // in the parent object
	text string // a scalar as written, a string without its quotes
	kids []node
	note note
	kind kind
}

// note is what a state remembers of a node beyond its value.
type note struct {
	hold *hold
	// Born is when a list item first appeared; views before then say nothing of its members.
	born int64
}

// hold marks a value that is carried forward because the latest view could not show it.
type hold struct {
	Since   int64  `json:"since"`
	Version string `json:"version,omitempty"` // the stated API version that last showed it
	Reason  string `json:"reason"`
}

func (n *node) absent() bool    { return n == nil || n.kind == kindNull }
func (n *node) container() bool { return n != nil && (n.kind == kindObject || n.kind == kindArray) }
func (n *node) hidden() bool    { return n != nil && n.kind == kindHidden }
func (n *node) held() bool      { return n != nil && n.note.hold != nil }

// member returns the member with this name, preferring its exact spelling.
func (n *node) member(name string) *node {
	if n == nil || n.kind != kindObject {
		return nil
	}
	var folded *node
	for i := range n.kids {
		if kid := &n.kids[i]; kid.name == name {
			return kid
		} else if folded == nil && len(kid.name) == len(name) && strings.EqualFold(kid.name, name) {
			folded = kid
		}
	}
	return folded
}

// dotted follows a path of member names.
func (n *node) dotted(path string) *node {
	for name := range strings.SplitSeq(path, ".") {
		n = n.member(name)
	}
	return n
}

// scalar returns the text of a string, number or boolean, and "" for anything else.
func (n *node) scalar() string {
	if n == nil || n.hidden() {
		return ""
	}
	return n.text
}

func (n *node) clone() node {
	out := *n
	out.kids = slices.Clone(n.kids)
	for i := range out.kids {
		out.kids[i] = n.kids[i].clone()
	}
	return out
}

// identical reports whether a comparison of a and b would have nothing at all to say.
func identical(a, b *node) bool {
	if a.kind != b.kind || a.text != b.text || len(a.kids) != len(b.kids) || a.note.hold != b.note.hold || a.kind == kindHidden {
		return false
	}
	for i := range a.kids {
		if a.kids[i].name != b.kids[i].name || !identical(&a.kids[i], &b.kids[i]) {
			return false
		}
	}
	return true
}

// sameJSON reports whether a and b are one JSON value, the order of members aside.
func sameJSON(a, b *node) bool {
	if a == nil || b == nil {
		return a.absent() && b.absent()
	}
	if a.kind != b.kind || a.text != b.text || len(a.kids) != len(b.kids) {
		return false
	}
	for i := range a.kids {
		other := &b.kids[i]
		if a.kind == kindObject {
			other = b.member(a.kids[i].name)
		}
		if other == nil || other.name != a.kids[i].name || !sameJSON(&a.kids[i], other) {
			return false
		}
	}
	return true
}
