package query

import (
	"cmp"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
)

// attributed returns an entry's change with who made it, where the evidence says.
func attributed(e model.Entry, c model.Change) reports.NetChange {
	resource := cmp.Or(arm.Root(e.Resource), e.Resource)
	change := reports.NetChange{Change: c, Resource: resource, Cluster: e.Cluster, Entry: e.ID, Time: e.Time}
	if e.Blames(c) {
		change.Actor = &e.Actor
	}
	return change
}

// net adds up the changes of each resource. It returns what differs in the end, and what changed and changed back.
func net(entries []reports.Entry) (changes, undone []reports.NetChange) {
	histories := map[string][]reports.Entry{}
	for _, e := range entries {
		if e.Kind != model.KindContext && (e.Verdict == model.Baseline || slices.Contains(realVerdicts, e.Verdict)) {
			key := model.HistoryOf(e.Resource)
			histories[key] = append(histories[key], e)
		}
	}
	for _, key := range lists.SortedKeys(histories) {
		life, found := netLife(histories[key])
		switch {
		case !found:
			differing, restored := netPaths(histories[key])
			changes = append(changes, differing...)
			undone = append(undone, restored...)
		case life.Life == "":
			undone = append(undone, life)
		default:
			changes = append(changes, life)
		}
	}
	return changes, undone
}

// netLife reports whether a top-level resource was created or deleted, and what that comes to in the end. That stands
// for all its changes, and so is routine only if they all are.
func netLife(entries []reports.Entry) (change reports.NetChange, found bool) {
	existed, exists, routine := true, true, true
	for _, e := range entries {
		routine = routine && (e.Routine || e.Verdict == model.Baseline && exists)
		if diffing.PathOf(e.Resource) != "" || e.Verdict == model.Changed || e.Verdict == model.Baseline && exists {
			continue
		}
		if !found {
			existed = e.Verdict == model.Deleted
		}
		found = true
		exists = e.Verdict != model.Deleted
		change = attributed(e.Entry, model.Change{Path: "id"})
	}
	change.Routine = routine
	id := diffing.TextValue(change.Resource)
	switch {
	case existed && exists:
		change.Before, change.After, change.Life = id, id, "recreated"
	case existed:
		change.Before, change.Life = id, "deleted"
	case exists:
		change.After, change.Life = id, "created"
	}
	return change, found
}

func netPaths(entries []reports.Entry) (changes, undone []reports.NetChange) {
	var steps []diffing.Change
	index := changeIndex{at: map[string]touches{}, within: map[string]touches{}}
	for _, e := range entries {
		for _, c := range e.Changes {
			steps = append(steps, diffing.Change{Path: c.Path, Before: c.Before, After: c.After})
			index.add(attributed(e.Entry, c))
		}
	}
	differing, restored := diffing.Net(entries[0].Resource, steps)
	for _, c := range differing {
		change := index.lastOn(c.Path)
		change.Before, change.After = c.Before, c.After
		changes = append(changes, change)
	}
	slices.SortStableFunc(changes, func(a, b reports.NetChange) int { return cmp.Compare(a.Path, b.Path) })
	return changes, lists.Map(restored, index.lastOn)
}

// changeIndex finds, among one resource's changes, those that overlap a path. Its keys are paths in lower case.
type changeIndex struct {
	changes []reports.NetChange
	// at has the changes of exactly a path, and within also those under it.
	at, within map[string]touches
}

// touches sums up some changes. Its zero value is none.
type touches struct {
	last          int // the position of the last
	anyNotRoutine bool
}

func (t touches) and(other touches) touches {
	return touches{max(t.last, other.last), t.anyNotRoutine || other.anyNotRoutine}
}

func (x *changeIndex) add(c reports.NetChange) {
	touch := touches{len(x.changes), !c.Routine}
	x.changes = append(x.changes, c)
	paths := enclosing(c.Path)
	own := lists.Last(paths)
	x.at[own] = x.at[own].and(touch)
	for _, path := range paths {
		x.within[path] = x.within[path].and(touch)
	}
}

// lastOn returns who last changed a path. The result is routine only if every change of the path was.
func (x *changeIndex) lastOn(path diffing.Path) reports.NetChange {
	paths := enclosing(path)
	all := x.within[lists.Last(paths)]
	for _, outer := range paths {
		all = all.and(x.at[outer])
	}
	change := x.changes[all.last]
	change.Resource = x.changes[0].Resource
	change.Change = model.Change{Path: path, Routine: !all.anyNotRoutine, Service: change.Service}
	return change
}

// enclosing returns, for a.b[c], the empty path, a, a.b and a.b[c].
func enclosing(path diffing.Path) []string {
	text := strings.ToLower(string(path))
	paths := []string{""}
	for i := range len(text) {
		if text[i] == '.' || text[i] == '[' {
			paths = append(paths, text[:i])
		}
	}
	return append(paths, text)
}
