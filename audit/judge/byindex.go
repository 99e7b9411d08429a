package judge

import (
	"slices"
	"strings"

	"aksdrift/diffing"
)

// maxToldByIndex bounds the changes that wait for a document to name their item.
const maxToldByIndex = 200

// toldByIndex is a change that a record told of under a bare index, such as agentPoolProfiles[1].count. The state does
// not have it, so the next document shows it again under the item's name.
type toldByIndex struct {
	Path   diffing.Path  `json:"path"`
	Before diffing.Value `json:"before,omitzero"`
	After  diffing.Value `json:"after,omitzero"`
}

func (j *judge) rememberToldByIndex(changes []diffing.Change) {
	for _, c := range changes {
		if !slices.ContainsFunc(c.Path.Steps(), isIndex) {
			continue
		}
		told := toldByIndex{c.Path, c.Before, c.After}
		kept := slices.Clone(j.ToldByIndex[max(0, len(j.ToldByIndex)+1-maxToldByIndex):])
		if i := slices.IndexFunc(kept, func(t toldByIndex) bool { return t.Path == c.Path }); i >= 0 {
			told.Before = kept[i].Before
			kept = slices.Delete(kept, i, i+1)
		}
		j.ToldByIndex = slices.Concat(kept, []toldByIndex{told})
	}
}

// withoutToldByIndex drops the changes that a record has told of already. Each record accounts for one. A change that
// a record may have told of in part stays, and is nobody's alone.
func (j *judge) withoutToldByIndex(changes []diffing.Change) []diffing.Change {
	changes = slices.DeleteFunc(changes, func(c diffing.Change) bool {
		i := slices.IndexFunc(j.ToldByIndex, func(t toldByIndex) bool {
			return t.mayBeAt(c.Path) && t.Before.Equal(c.Before) && t.After.Equal(c.After)
		})
		if i >= 0 {
			j.ToldByIndex = slices.Delete(slices.Clone(j.ToldByIndex), i, i+1)
		}
		return i >= 0
	})
	j.partlyTold = nil
	for _, c := range changes {
		if slices.ContainsFunc(j.ToldByIndex, func(t toldByIndex) bool { return t.mayBeAt(c.Path) }) {
			j.partlyTold = append(j.partlyTold, c.Path)
		}
	}
	return changes
}

func (t toldByIndex) mayBeAt(path diffing.Path) bool {
	sameStep := func(told, named string) bool { return isIndex(told) || strings.EqualFold(told, named) }
	return slices.EqualFunc(t.Path.Steps(), path.Steps(), sameStep)
}
