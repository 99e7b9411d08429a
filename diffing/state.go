package diffing

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"aksdrift/internal/arm"
)

// State is what is known of a top-level resource and its children: one document, or many folded together.
// A nil *State knows nothing, and its methods work.
type State struct {
	kind  *resourceType
	root  *node
	views viewList
	// Of a single document: the versions that it could be of, whether it shows Azure at work, and its texts that hold a mask.
	inferred     versionSet
	working      bool
	partlyMasked []Path
}

// View tells how a document was read.
type View struct {
	// Time orders views, in any unit.
	Time int64
	// APIVersion is the stated one. Without it the possible versions are inferred from the document.
	APIVersion string
	// Early marks the response to an accepted write. A document that shows work under way is early anyway.
	Early bool
}

// UnreadableError tells that a body shows nothing of a resource.
type UnreadableError struct {
	// Reason is Masked, Truncated, Malformed or TooLarge.
	Reason string
	Err    error
}

// More reasons for which a body cannot be read.
const (
	// Malformed is for a body that is whole and yet no resource.
	Malformed = "malformed"
	// TooLarge is for a body of more than MaxValues values.
	TooLarge = "too-large"
)

func (e *UnreadableError) Error() string { return e.Reason + ": " + e.Err.Error() }
func (e *UnreadableError) Unwrap() error { return e.Err }

// Parse reads the document of a resource, or of a child, as Resource Manager sends it or the Azure CLI prints it.
// Its errors are of type *UnreadableError.
func Parse(resourceID string, body []byte, view View) (*State, error) {
	root, err := parseBody(body)
	if err != nil {
		return nil, err
	}
	t := targetOf(arm.Type(resourceID))
	root, _, err = resourceIn(t, root)
	if err != nil {
		return nil, err
	}
	s := &State{kind: t.resourceType, root: t.nest(root, arm.Name(resourceID)), views: viewList{{scope: PathOf(resourceID)}}}
	s.inspect(t.root)
	s.root.hash()
	if bytes.Contains(body, []byte(mask)) {
		s.partlyMasked = partlyMasked(s.Get(""))
	}
	return s.As(view), nil
}

// resourceIn returns the resource that a document holds in Resource Manager's shape, and whether it had another.
func resourceIn(t target, root *node) (resource *node, reshaped bool, err error) {
	if flattened(t.document(), root) {
		root, reshaped = unflatten(t.document(), root), true
	}
	switch properties := root.member("properties"); {
	case properties.hidden():
		return nil, false, &UnreadableError{Masked, errors.New("the properties are masked")}
	case properties == nil || properties.kind != kindObject:
		return nil, false, &UnreadableError{Malformed, errors.New("the document has no properties, so it is no resource")}
	}
	return root, reshaped, nil
}

// nest wraps a child's document in just enough of its parent.
func (t target) nest(document *node, name string) *node {
	if t.child == nil {
		return document
	}
	item := *document
	named := node{name: "name", kind: kindString, text: name}
	if t.child.lifted {
		item = *orEmpty(document.member("properties"), kindObject)
		item.name = ""
		if own := document.member("name").scalar(); strings.EqualFold(own, name) {
			named.text = own
		}
	}
	if item.member("name") == nil {
		item.kids = append([]node{named}, item.kids...)
	}
	outer := node{kind: kindArray, kids: []node{item}}
	for _, step := range slices.Backward(t.child.list.Steps()) {
		outer.name = step
		outer = node{kind: kindObject, kids: []node{outer}}
	}
	return &outer
}

// inspect finds out what a document tells of how it was read.
func (s *State) inspect(root *field) {
	shown := map[*field]bool{}
	var visit func(f *field, n *node)
	visit = func(f *field, n *node) {
		if f.cataloged && !f.sentEarly && f.versions != s.kind.root.versions && !n.absent() {
			shown[f] = true
		}
		if f.noise == Volatile && strings.EqualFold(n.name, "provisioningState") && !terminal(n) {
			s.working = true
		}
		for i := 0; i < len(n.kids) && f.userData == 0 && !f.sentEarly; i++ {
			visit(f.under(n, n.kids[i].name), &n.kids[i])
		}
	}
	visit(root, s.root)
	sets := map[versionSet]int{}
	for f := range shown {
		sets[f.versions]++
	}
	s.inferred = s.kind.inferVersions(sets)
}

func terminal(provisioningState *node) bool { return Finished(provisioningState.scalar()) }

// Finished reports whether a provisioning state, which may be empty, says that Azure is not at work.
func Finished(provisioningState string) bool {
	return slices.Contains([]string{"", "succeeded", "failed", "canceled", "cancelled"}, strings.ToLower(provisioningState))
}

// As returns the document that Parse read as seen in another view, without parsing it again.
func (s *State) As(view View) *State {
	info := viewInfo{
		time:     view.Time,
		stated:   strings.ToLower(view.APIVersion),
		versions: s.inferred,
		scope:    s.views[0].scope,
		early:    view.Early || s.working,
	}
	if info.stated != "" {
		info.versions = s.kind.versionsLike(info.stated)
	}
	out := *s
	out.views = viewList{info}
	return &out
}

// Fold returns s updated with all that seen shows, and the differences. Paths that seen cannot show keep their value.
func (s *State) Fold(seen *State) (*State, Result) {
	if s == nil {
		return seen, Result{}
	}
	if life := s.kind.life; life != "" {
		if a, b := s.Get(life).Text(), seen.Get(life).Text(); a != "" && b != "" && !strings.EqualFold(a, b) {
			return seen, Result{NewLife: true}
		}
	}
	w := newWalker(s.views, seen.views)
	next := &State{kind: s.kind, root: w.fold(s.kind.root, s.root, seen.root, place{}), views: s.views.with(seen.views)}
	next.forgetRemovedChildren()
	w.result.doubtEqualMasks(seen.partlyMasked, s.Get(""), seen.Get(""))
	return next, w.result
}

func (s *State) forgetRemovedChildren() {
	s.views = slices.DeleteFunc(s.views, func(info viewInfo) bool { return info.scope != "" && s.Get(info.scope).IsZero() })
}

// Without returns s after the child at a path was deleted, and the change if the child was known.
func (s *State) Without(child Path) (*State, Result) {
	before := s.Get(child)
	if before.IsZero() {
		return s, Result{}
	}
	root := s.root.clone()
	put(s.kind.root, &root, child, nil)
	next := &State{kind: s.kind, root: &root, views: slices.Clone(s.views)}
	next.forgetRemovedChildren()
	return next, Result{Changes: []Change{{Path: child, Before: before}}}
}

// Get returns the last known value at a path. The empty path gives the whole resource.
func (s *State) Get(path Path) Value {
	if s == nil {
		return Value{}
	}
	return Value{s.root, s.kind.root}.Get(path)
}

// Knows reports whether a document has shown the resource, or the child that a path lies in, so that there is
// something to compare with. What change records tell does not count.
func (s *State) Knows(path Path) bool {
	return s != nil && slices.ContainsFunc(s.views, func(info viewInfo) bool {
		return info.origin == fromDocument && path.Within(info.scope)
	})
}

// Settled reports whether Azure has finished working on the resource, and on the child at a path if one is given.
func (s *State) Settled(child Path) bool {
	for _, path := range []Path{"", child} {
		n := s.Get(path).node
		if !terminal(n.member("provisioningState")) || !terminal(n.dotted("properties.provisioningState")) {
			return false
		}
	}
	return true
}

// Deleting reports whether Azure is removing the child at a path.
func (s *State) Deleting(child Path) bool { return strings.EqualFold(s.progress(child), "Deleting") }

// Creating reports whether Azure says that it is still making the resource, or the child at a path.
func (s *State) Creating(child Path) bool { return strings.EqualFold(s.progress(child), "Creating") }

// FailedParts returns the path of the resource if Azure shows it as Failed, and else those of its node pools that are.
func (s *State) FailedParts() (paths []Path) {
	if strings.EqualFold(s.Get("properties.provisioningState").Text(), "Failed") {
		return []Path{""} // Its node pools fail with it, and recover with it.
	}
	for name, pool := range s.Get(Pools).Items() {
		if strings.EqualFold(pool.Get("provisioningState").Text(), "Failed") {
			paths = append(paths, Pools.Item(name))
		}
	}
	return paths
}

func (s *State) progress(child Path) string {
	item := s.Get(child)
	return item.Get("provisioningState").Text() + item.Get("properties.provisioningState").Text()
}

// References returns the IDs of the other resources that s names, lower-cased and in order.
func (s *State) References() []string {
	own := strings.ToLower(s.Get("id").Text())
	var ids []string
	var visit func(f *field, n *node)
	visit = func(f *field, n *node) {
		for _, text := range []string{n.name, n.text} {
			if arm.Is(text) && !strings.EqualFold(arm.Root(text), own) {
				ids = append(ids, strings.ToLower(text))
			}
		}
		for i := 0; i < len(n.kids) && f.userData == 0; i++ {
			visit(f.under(n, n.kids[i].name), &n.kids[i])
		}
	}
	if s != nil {
		visit(s.kind.root, s.root)
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
