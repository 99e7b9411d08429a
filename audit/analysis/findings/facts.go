package findings

import (
	"slices"
	"strings"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// facts is the input of one run of the rules, with what they have worked out from it so far.
type facts struct {
	Input
	// prunedUntil has, by history, the end of Input.Pruned.
	prunedUntil map[string]model.Time

	scope scope
	// editsByValue holds the edits of a path by the value that they gave it.
	editsByValue map[string]map[string][]edit
	// successes holds the writes that succeeded, by what writeTarget gives.
	successes map[string][]*entry
	// deleted holds what deletionsByType returns.
	deleted map[string][]*entry

	// These go into the Result.
	fixTimes      map[model.Time]bool
	undecidedFrom model.Time
}

func newFacts(input Input) *facts {
	return &facts{
		Input: input, prunedUntil: model.PrunedUntil(input.Pruned), scope: scopeOf(input.Timeline),
		editsByValue: map[string]map[string][]edit{}, fixTimes: map[model.Time]bool{},
	}
}

func (f *facts) isRoutine(e edit) bool { return f.Marks.Of(e) != "" }

// notable is Find without routine churn.
func (f *facts) notable(rootType string, patterns ...diffing.Path) []match {
	return lists.Filter(f.Find(rootType, patterns...), func(m match) bool { return !f.isRoutine(m.Edit) })
}

// deletions returns the entries that removed a top-level resource of one type, unless that was routine or it went
// with its cluster.
func (f *facts) deletions(rootType string) []*entry {
	return lists.Filter(f.EntriesOfType(rootType), func(e *entry) bool {
		return e.Deletes() && e.TopLevel() && f.Marks.OfEntry(e) == "" && !f.ClusterDeleted(e.Time)
	})
}

// survives reports whether the cluster is not known to have been gone an hour after a time. A tool that destroys a
// cluster removes its locks, roles and diagnostic settings first.
func (f *facts) survives(t model.Time) bool {
	lives, _ := timeline.SplitAt(f.Lives(f.Cluster), t.Add(timeline.Lag))
	deleted := len(lives) > 0 && lists.Last(lives).Deletes()
	return !deleted && !f.ClusterDeleted(t) && !f.DeletedBetween(f.Cluster, t, t.Add(timeline.Lag))
}

// recent returns the entries from which on none is missing.
func (f *facts) recent(entries []*entry) []*entry { return timeline.Since(entries, f.Complete) }

// cause returns the entry that gave a path the value that it had at a time: the last to change it or something that holds it, and
// otherwise the one that first showed the resource. The edit is zero in that case, and both are if there is no entry.
func (f *facts) cause(root string, at model.Time, paths ...diffing.Path) (*entry, edit) {
	var last edit
	for _, path := range paths {
		edits, _ := timeline.SplitAt(f.EditsOf(root, path), at)
		if e := lists.Last(edits); e.Entry != nil && (last.Entry == nil || e.Entry.Order > last.Entry.Order) {
			last = e
		}
	}
	var firstState *entry
	entries, _ := timeline.SplitAt(f.EntriesOn(root), at)
	for _, e := range entries {
		if e.TopLevel() && e.Verdict == model.Created ||
			firstState == nil && (e.Verdict == model.Baseline || e.Verdict == model.Created) {
			firstState = e
		}
	}
	if last.Entry != nil && (firstState == nil || firstState.Verdict == model.Baseline || firstState.Order <= last.Entry.Order) {
		return last.Entry, last
	}
	return firstState, edit{}
}

// hitOnState starts a hit about the state at a time. It cites the entry that caused it, and returns that entry's origin
// for the message.
func (f *facts) hitOnState(resource string, path diffing.Path, at model.Time, causes ...diffing.Path) (model.Hit, model.Message) {
	e, change := f.cause(strings.ToLower(resource), at, causes...)
	switch {
	case change.Entry != nil:
		h := hitOn(path, change)
		h.Ongoing = true
		return h, origin(change)
	case e == nil:
		return model.Hit{}, nil
	}
	h := hitAt(resource, e)
	h.Path, h.Ongoing = path, true
	if e.Verdict == model.Baseline {
		h.Writers = nil
		return h, model.Say("so when first seen, %s", e.Time)
	}
	return h, originOf(e)
}

// inNodeGroup goes by the cluster's word, and without it by the group's name or the tags that AKS puts there.
func (f *facts) inNodeGroup(resource string) bool {
	return f.scope.isNodeGroup(strings.ToLower(arm.Group(resource)))
}

// pool is a node pool in the latest state of its cluster.
type pool struct {
	diffing.Value
	name    string
	path    diffing.Path
	cluster timeline.Resource
}

func (f *facts) pools() []pool {
	var pools []pool
	for _, cluster := range f.Existing(arm.TypeCluster) {
		for name, value := range cluster.State.Get(timeline.Pools).Items() {
			pools = append(pools, pool{value, name, timeline.Pools.Item(name), cluster})
		}
	}
	return pools
}

func equalsFold(text string, options ...string) bool {
	return slices.ContainsFunc(options, func(option string) bool { return strings.EqualFold(text, option) })
}
