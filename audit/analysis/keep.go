package analysis

import (
	"slices"

	"aksdrift/audit/analysis/causes"
	"aksdrift/audit/analysis/findings"
	"aksdrift/audit/analysis/routine"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

// worthKeeping tells, by the order of the entries, which entries later analyses need however old they are, and pruning
// therefore keeps. Those are the few that are neither node churn, nor no-ops, nor repeats of a failure; those that fixed
// something; and the changes that were signed off.
func worthKeeping(h *timeline.Timeline, marks routine.Marks, raised findings.Result, signed model.SignOffs) []bool {
	keep := make([]bool, len(h.Entries))
	for thing := range signed {
		if e := h.Entry(thing.ID); e != nil && thing.Path != "" {
			keep[e.Order] = true
		}
	}
	for _, e := range h.Entries {
		if !matters(e, marks) && !raised.FixTimes[e.Time] && !followsNotable(h, marks, e) {
			continue
		}
		keep[e.Order] = true
		for _, candidate := range h.CandidatesOf(e) {
			keep[candidate.Order] = true
		}
	}
	for _, e := range findings.FirstOfEachImage(h) {
		keep[e.Order] = true
	}
	for _, e := range edgesOfFailures(h) {
		keep[e.Order] = true
		if blocker := causes.Blocker(h, e); blocker != nil {
			keep[blocker.Order] = true
		}
	}
	return keep
}

func matters(e *timeline.Entry, marks routine.Marks) bool {
	kind := marks.OfEntry(e)
	switch {
	case slices.ContainsFunc(e.Edits, func(edit timeline.Edit) bool { return marks.Of(edit) == "" || !routine.FollowsNodes(edit) }):
		return true
	case e.Failed() || e.Message != "":
		return false
	case e.Reason == model.ReasonFoundFailed:
		return true
	case e.Verdict == model.Baseline || (e.Type == arm.TypeRoleAssignment || e.Type == arm.TypeLock) && e.Verdict != model.NoOp:
		return true
	case e.Verdict == model.Created || e.Verdict == model.Deleted:
		return e.TopLevel() && !routine.IsNode(e) || kind == ""
	case e.Kind == model.KindAction || e.Kind == model.KindContext:
		return kind == "" || e.RootType == arm.TypeCluster && e.Does(arm.Stops, arm.Starts, arm.Upgrades)
	}
	return false
}

// followsNotable reports whether an entry is the next to move a count that was no churn. If a person scales a node pool to
// 5, the autoscaler to 4 and another person to 3, the last has undone nothing of the first.
func followsNotable(h *timeline.Timeline, marks routine.Marks, e *timeline.Entry) bool {
	return slices.ContainsFunc(e.Edits, func(edit timeline.Edit) bool {
		previous, ok := h.Previous(edit)
		return ok && marks.Of(previous) == "" && e.Time.Sub(previous.When()) <= findings.LongestScalingUndo
	})
}

// edgesOfFailures returns each day's first and last of a run of failures on one resource or child, and the first
// write that succeeded on each after a failure or a first state. They tell whether a Failed state is still so.
func edgesOfFailures(h *timeline.Timeline) []*timeline.Entry {
	var edges []*timeline.Entry
	lastFailure := map[string]*timeline.Entry{}
	// succeeded holds, for each top-level resource that has had a failure or a first state, what has been written since.
	succeeded := map[string]map[string]bool{}
	for _, e := range h.Entries {
		previous := lastFailure[e.Target]
		switch {
		case e.Verdict == model.Baseline || e.Reason == model.ReasonFoundFailed:
			succeeded[e.Root] = map[string]bool{}
		case e.Failed():
			succeeded[e.Root] = map[string]bool{}
			lastFailure[e.Target] = e
			if previous == nil || e.Time.Midnight() != previous.Time.Midnight() {
				edges = append(edges, e)
			}
			if previous != nil && e.Time.Midnight() != previous.Time.Midnight() {
				edges = append(edges, previous)
			}
		case e.Kind == model.KindWrite && e.Succeeded() && succeeded[e.Root] != nil && !succeeded[e.Root][e.Target]:
			succeeded[e.Root][e.Target] = true
			delete(lastFailure, e.Target)
			edges = append(edges, e)
			if previous != nil {
				edges = append(edges, previous)
			}
		}
	}
	for _, e := range lastFailure {
		edges = append(edges, e)
	}
	return edges
}
