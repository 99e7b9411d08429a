package diffing

import (
	"cmp"
	"slices"
	"strings"
)

// More reasons, which only a Check gives.
const (
	// SelfMoving sets aside a value that Azure or the autoscaler moves without being asked.
	SelfMoving = "self-moving"
	// Unseen is why nothing is known of a resource, or child, that no view has shown.
	Unseen = "unseen"
)

// Check compares what a request or a declaration asks for with the state. In each Change, Before is the value asked
// for and After is Azure's.
//
// Only the paths that the request names count. Null, "", read-only paths and secrets ask for nothing. Tags, labels
// and lists are whole sets, even when empty, except that a list of child resources may hold more children than the
// request names. A path that no view so far could show is unknown, and so is one that the request masks.
func (s *State) Check(r *Request) Result {
	if r == nil {
		return Result{}
	}
	if s == nil {
		return Result{Unknown: []Reason{{"properties", Unseen}}}
	}
	wish := r.value.node.clone()
	new(scrubber).scrub(s.kind.root, &wish)
	wish.kids = slices.DeleteFunc(wish.kids, func(n node) bool { return envelope[strings.ToLower(n.name)] })
	c := checker{newWalker(s.lenses, nil)}
	c.checkMembers(s.kind.root, &wish, s.root, place{})
	return c.result
}

// checker walks a wish beside a state. Of the walker it uses the path, the known lenses and the result.
type checker struct{ *walker }

// asksNothing reports whether a wish at f leaves everything to Azure.
func (f *field) asksNothing(wish *node) bool {
	switch {
	case wish.absent() || f.readOnly || f.noise != "":
		return true
	case wish.hidden() || f.userData != 0 || f.presence:
		return false
	case wish.kind == kindArray:
		return len(wish.kids) == 0 && (f.ordered || f.child)
	case wish.kind == kindObject:
		return !slices.ContainsFunc(wish.kids, func(kid node) bool { return f.asksOf(&kid) })
	}
	return wish.text == "" || f.unset != nil && f.sameValue(wish, f.unset)
}

// asksOf reports whether a member of the object at f is a wish.
func (f *field) asksOf(member *node) bool {
	secret := member.kind != kindBool && f.secretMember(member.name)
	return !secret && !f.member(member.name).asksNothing(member)
}

func (c checker) check(f *field, wish, have *node, at place) {
	if f.cataloged {
		at.versions = &f.versions
	}
	if reason := c.doubt(f, wish, have, at); reason != "" {
		c.unknown(reason)
		return
	}
	alike := have.absent() || have.kind == wish.kind
	switch {
	case f.presence && have.absent():
		c.change(f, wish, nil, at)
	case wish.kind == kindObject && alike:
		c.checkMembers(f, wish, orEmpty(have, kindObject), at)
	case wish.kind == kindArray && alike && !f.ordered:
		c.checkItems(f, wish, orEmpty(have, kindArray), at)
	case f.aliasOf != "" && !f.empty(have):
		c.checkVersion(f, wish, have, at)
	default:
		c.checkValue(f, wish, have, at)
	}
}

// doubt returns why a wish cannot be compared with what the state has, or "".
func (c checker) doubt(f *field, wish, have *node, at place) string {
	if hidden := cmp.Or(hiddenIn(wish), hiddenIn(have)); hidden != nil {
		return hidden.text
	}
	if !f.empty(have) || have.held() || f == userField {
		return ""
	}
	reason, _ := c.known.absence(f, shownIfPresent(have, at), at.born, "")
	switch {
	case reason == uncovered:
		return Unseen
	case reason == "" && f.late == lateFilled:
		return Late
	case reason == "" && !f.cataloged && have.absent():
		return APIVersion // No schema has the path, so nothing says that the views would have shown it.
	}
	return reason
}

// hiddenIn returns n if it is hidden, or a hidden item of it, which could be any item of the other side.
func hiddenIn(n *node) *node {
	if n.hidden() {
		return n
	}
	for i := 0; n != nil && n.kind == kindArray && i < len(n.kids); i++ {
		if n.kids[i].hidden() {
			return &n.kids[i]
		}
	}
	return nil
}

func (c checker) under(s step, visit func()) {
	c.path = append(c.path, s)
	visit()
	c.path = c.path[:len(c.path)-1]
}

func (c checker) checkMembers(f *field, wish, have *node, at place) {
	at.seenParent = have
	pairs := pairMembers(have, wish, f.userData != exactKeys)
	for i := range wish.kids {
		member, partner := &wish.kids[i], pairs.partner(have, i)
		if !f.asksOf(member) {
			continue
		}
		name := member.name
		if partner != nil {
			name = partner.name
		} else if known := f.named(name); known != nil {
			name = known.name
		}
		c.under(step{name: name}, func() { c.check(f.member(name), member, partner, at) })
	}
	if f.userData == 0 {
		return
	}
	for i := range pairs.unpaired() {
		if extra := &have.kids[i]; !extra.absent() {
			c.under(step{name: extra.name}, func() { c.change(userField, nil, extra, at) })
		}
	}
}

func (c checker) checkItems(f *field, wish, have *node, at place) {
	if c.movesByItself(f, at) {
		return
	}
	// A list of one "" is how a request clears some lists.
	wish = &node{kind: kindArray, kids: slices.DeleteFunc(slices.Clone(wish.kids), func(n node) bool { return !n.container() && n.text == "" })}
	pairs := pairItems(f, have, wish)
	for i := range wish.kids {
		item, partner := &wish.kids[i], pairs.partner(have, i)
		repeated := partner == nil && slices.ContainsFunc(have.kids, func(n node) bool { return f.items().grants(item, &n) })
		if !repeated {
			c.under(step{f.label(cmp.Or(partner, item), i), true}, func() { c.checkItem(f, item, partner, at) })
		}
	}
	if f.child {
		return
	}
	for i := range pairs.unpaired() {
		c.under(step{f.label(&have.kids[i], i), true}, func() { c.lone(f.items(), nil, &have.kids[i], at) })
	}
}

func (c checker) checkItem(list *field, wish, have *node, at place) {
	switch {
	case have != nil:
		if list.child {
			at.child = c.here()
		}
		at.born = max(at.born, have.note.born)
		c.check(list.items(), wish, have, at)
	case c.known.cover(at.child, at.born):
		c.change(list.items(), wish, nil, at)
	default:
		c.unknown(Unseen)
	}
}

// movesByItself reports whether the value at f is Azure's to move, given its siblings.
func (c checker) movesByItself(f *field, at place) bool {
	if f.selfMoving == "" || f.selfMoving == unrequested {
		return false
	}
	sibling := valueOf(nil, at.seenParent.dotted(f.selfMoving))
	return f.selfMoving == always || sibling.Bool() || sibling.Len() > 0
}

func (c checker) checkValue(f *field, wish, have *node, at place) {
	omittedFalse := f.byDefault == nil && f != userField && wish.kind == kindBool && wish.text == "false"
	switch {
	case sameJSON(wish, have):
	case f.empty(have) && (omittedFalse || f.byDefault != nil && f.grants(wish, f.byDefault)):
		c.suppress(Default)
	case !have.absent() && f.grants(wish, have):
		c.suppress(respelled(wish, have))
	case c.movesByItself(f, at):
		c.suppress(SelfMoving)
	default:
		c.change(f, wish, have, at)
	}
}

// grants reports whether a value is the one wished for. Resource Manager converts between scalars, so that 3 asks
// for "3", and keys read from a file end in a line break.
func (f *field) grants(wish, have *node) bool {
	if wish.container() || have.container() {
		return f.sameValue(wish, have)
	}
	if wish.kind == kindBool || have.kind == kindBool {
		return strings.EqualFold(wish.text, have.text)
	}
	converted := node{kind: have.kind, text: wish.text}
	return f.sameValue(&converted, have) || f != userField && strings.TrimSpace(wish.text) == strings.TrimSpace(have.text)
}

// checkVersion holds a version against the one that runs: without its patch it matches any.
func (c checker) checkVersion(f *field, wish, have *node, at place) {
	running := at.seenParent.member(f.aliasOf)
	if running.scalar() == "" || running.held() && running.text != have.text && !aliases(running.text, have.text) {
		running = have
	}
	switch anyPatch := strings.Count(wish.text, ".") == 1; {
	case wish.text == running.text || anyPatch && aliases(wish.text, running.text):
		if wish.text != have.text {
			c.suppress(Spelling)
		}
	case aliases(wish.text, running.text):
		c.unknown(APIVersion) // No view shows the patch that runs.
	default:
		c.change(f, wish, running, at)
	}
}
