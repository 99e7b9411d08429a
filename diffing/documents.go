package diffing

import (
	"cmp"
	"strings"

	"aksdrift/internal/arm"
)

// Document is one saved resource, or child, to be compared with another on its own terms.
type Document struct {
	root *node
	// APIVersion is the version that it was read under, if known.
	APIVersion string
	secrets    uint64
}

// ParseDocument reads a resource as Resource Manager sends it, the Azure CLI prints it, or a snapshot line holds it.
// Its errors are of type *UnreadableError.
func ParseDocument(data []byte) (Document, error) {
	root, err := parseBody(data)
	if err != nil {
		return Document{}, err
	}
	d := Document{root: root}
	if resource := root.member("resource"); resource != nil && resource.kind == kindObject && root.member("time") != nil {
		d = Document{root: resource, APIVersion: root.member("apiVersion").scalar()}
	}
	t := targetOf(d.Type())
	var s scrubber
	s.scrub(t.document(), d.root)
	d.secrets = s.secrets
	return d, nil
}

// HidesOtherSecretsThan reports whether both documents held secrets, and not the same.
func (d Document) HidesOtherSecretsThan(other Document) bool {
	return d.secrets != 0 && other.secrets != 0 && d.secrets != other.secrets
}

// Type returns the lower-cased resource type, or "" where the document does not tell.
func (d Document) Type() string {
	return cmp.Or(arm.Type(d.root.member("id").scalar()), strings.ToLower(d.root.member("type").scalar()))
}

// Value returns the document as it was saved, with secrets masked.
func (d Document) Value() Value { return valueOf(nil, d.root) }

// Compare sorts the differences between two documents of one type. Paths are the documents' own, also for a child.
// It fails with an *UnreadableError where either shows nothing of a resource.
func Compare(before, after Document) (Result, error) {
	t := targetOf(cmp.Or(before.Type(), after.Type()))
	var states [2]*State
	var reshaped [2]bool
	for i, d := range []Document{before, after} {
		s := &State{kind: t.resourceType, views: viewList{{}}}
		var err error
		s.root, reshaped[i], err = resourceIn(t, d.root)
		if err != nil {
			return Result{}, err
		}
		s.inspect(t.document())
		states[i] = s.As(View{APIVersion: d.APIVersion})
	}
	w := newWalker(states[0].views, states[1].views)
	w.fold(t.document(), states[0].root, states[1].root, place{})
	was, is := Value{states[0].root, t.document()}, Value{states[1].root, t.document()}
	w.result.doubtEqualMasks(partlyMasked(is), was, is)
	if reshaped[0] != reshaped[1] || reshaped[0] && sameJSON(states[0].root, states[1].root) && !sameJSON(before.root, after.root) {
		w.result.Suppressed = append(w.result.Suppressed, Reason{"properties", Spelling})
	}
	return w.result, nil
}
