package diffing

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
)

// savedState is the stored form of a State. Seals hold it, so it must stay readable: it names API versions rather
// than their positions in a catalog that will grow.
type savedState struct {
	Type     string      `json:"type"`
	Resource Value       `json:"resource"`
	Views    []savedView `json:"views"`
	Notes    []savedNote `json:"notes,omitempty"`
}

type savedView struct {
	Time     int64    `json:"time"`
	Stated   string   `json:"stated,omitzero"`
	Versions []string `json:"versions"`
	Scope    Path     `json:"scope,omitzero"`
	Early    bool     `json:"early,omitzero"`
	Origin   origin   `json:"origin,omitzero"`
}

// savedNote belongs to the node with this number, counting in document order.
type savedNote struct {
	Node     int      `json:"node"`
	Born     int64    `json:"born,omitzero"`
	Carried  *carried `json:"hold,omitzero"`
	Cut      string   `json:"cut,omitzero"`
	Recorded bool     `json:"recorded,omitzero"`
}

// MarshalJSON implements json.Marshaler.
func (s *State) MarshalJSON() ([]byte, error) {
	saved := savedState{Type: s.kind.name, Resource: s.Get("")}
	for _, v := range s.views {
		var versions []string
		for i, version := range s.kind.versions {
			if v.versions.has(i) {
				versions = append(versions, version)
			}
		}
		saved.Views = append(saved.Views, savedView{v.time, v.stated, versions, v.scope, v.early, v.origin})
	}
	for i, n := range inOrder(nil, s.root) {
		if n.hidden() && n.text != Masked {
			saved.Notes = append(saved.Notes, savedNote{i, n.note.born, n.note.carried, n.text, n.note.recorded})
		} else if n.note != (note{}) {
			saved.Notes = append(saved.Notes, savedNote{i, n.note.born, n.note.carried, "", n.note.recorded})
		}
	}
	return json.Marshal(saved, lenient, json.FormatNilSliceAsNull(true))
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *State) UnmarshalJSON(data []byte) error {
	var saved savedState
	if err := json.Unmarshal(data, &saved, lenient); err != nil {
		return err
	}
	t := targetOf(saved.Type)
	*s = State{kind: t.resourceType, root: orEmpty(saved.Resource.node, kindObject)}
	for _, v := range saved.Views {
		versions := t.versionsWhere(func(version string) bool { return slices.Contains(v.Versions, version) })
		s.views = append(s.views, viewInfo{v.Time, v.Stated, versions, v.Scope, v.Early, v.Origin})
	}
	nodes := inOrder(nil, s.root)
	for _, saved := range saved.Notes {
		if saved.Node < 0 || saved.Node >= len(nodes) {
			return fmt.Errorf("a saved state has a note on value %d of %d", saved.Node, len(nodes))
		}
		n := nodes[saved.Node]
		n.note = note{saved.Carried, saved.Born, saved.Recorded}
		if saved.Cut != "" {
			n.text = saved.Cut
		}
	}
	return nil
}

func inOrder(nodes []*node, n *node) []*node {
	nodes = append(nodes, n)
	for i := range n.kids {
		nodes = inOrder(nodes, &n.kids[i])
	}
	return nodes
}
