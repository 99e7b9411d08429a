package diffing

import (
	"hash/maphash"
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
	// sum hashes a container of a parsed document that hides nothing, so that equal ones need no visit. Else it is 0.
	sum  uint64
	kind kind
}

// note is what a state remembers of a node beyond its value.
type note struct {
	carried *carried
	// born is when a list item first appeared; views before then say nothing of its members.
	born int64
	// recorded marks a value at a path in no schema that only change records have shown.
	recorded bool
}

// carried marks a value that is carried forward because the latest view could not show it.
type carried struct {
	Since   int64      `json:"since"`
	Version string     `json:"version,omitempty"` // the stated API version that last showed it
	Reason  reasonCode `json:"reason"`
}

func (n *node) absent() bool    { return n == nil || n.kind == kindNull }
func (n *node) container() bool { return n != nil && (n.kind == kindObject || n.kind == kindArray) }
func (n *node) hidden() bool    { return n != nil && n.kind == kindHidden }
func (n *node) isCarried() bool { return n != nil && n.note.carried != nil }

// onlyRecorded reports whether n holds values, and none but those that only change records have shown.
func (n *node) onlyRecorded() bool {
	if n == nil || len(n.kids) == 0 {
		return n != nil && n.note.recorded
	}
	return !slices.ContainsFunc(n.kids, func(kid node) bool { return !kid.onlyRecorded() })
}

// member returns the member with this name, preferring its exact spelling.
func (n *node) member(name string) *node {
	if n == nil || n.kind != kindObject {
		return nil
	}
	var folded *node
	for i := range n.kids {
		kid := &n.kids[i]
		if kid.name == name {
			return kid
		}
		if folded == nil && len(kid.name) == len(name) && strings.EqualFold(kid.name, name) {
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

// whyHidden returns the reason of a value that was masked or cut.
func (n *node) whyHidden() reasonCode { return reasonCode(n.text) }

// named returns n under a name, copying it if need be.
func (n *node) named(name string) *node {
	if n == nil || n.name == name {
		return n
	}
	out := *n
	out.name = name
	return &out
}

func (n *node) kidPointers() []*node {
	kids := make([]*node, len(n.kids))
	for i := range n.kids {
		kids[i] = &n.kids[i]
	}
	return kids
}

// hasKids reports whether these point at n's own members or items, in order.
func (n *node) hasKids(kids []*node) bool {
	if len(kids) != len(n.kids) {
		return false
	}
	for i, kid := range kids {
		if kid != &n.kids[i] {
			return false
		}
	}
	return true
}

func (n *node) clone() node {
	out := *n
	out.kids = slices.Clone(n.kids)
	out.sum = 0
	for i := range out.kids {
		out.kids[i] = n.kids[i].clone()
	}
	return out
}

// seed is new in each process, so that no input can be made to collide.
var seed = maphash.MakeSeed()

// combine hashes two hashes. Arithmetic would not do: a document repeats its parts, and equal parts can cancel out.
func combine(a, b uint64) uint64 { return maphash.Comparable(seed, [2]uint64{a, b}) }

// hash gives every container under n its sum. It returns a hash of n, or 0 where n hides something.
func (n *node) hash() uint64 {
	sum := combine(uint64(n.kind), maphash.String(seed, n.text))
	whole := !n.hidden()
	for i := range n.kids {
		kid := n.kids[i].hash()
		whole = whole && kid != 0
		sum = maphash.Comparable(seed, [3]uint64{sum, maphash.String(seed, n.kids[i].name), kid})
	}
	if !whole {
		return 0
	}
	n.sum = sum
	return sum
}

// identical reports whether a comparison of a and b would have nothing at all to say.
func identical(a, b *node) bool {
	if a.kind != b.kind || a.text != b.text || len(a.kids) != len(b.kids) {
		return false
	}
	if a.note.carried != b.note.carried || a.note.recorded != b.note.recorded || a.kind == kindHidden {
		return false
	}
	if a.sum != 0 && b.sum != 0 {
		return a.sum == b.sum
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
