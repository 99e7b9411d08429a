package findings

import (
	"maps"
	"slices"
	"strings"

	"aksdrift/audit"
	"aksdrift/diffing"
	"aksdrift/internal/analysis/history"
	"aksdrift/internal/analysis/routine"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
)

// LoopPart is an entry's part in a run of writes to no known effect. Its numbers are stored, and 0 is no part.
type LoopPart int

const (
	continuesRun LoopPart = iota + 1
	endsRun
)

// Repeats is what earlier analyses left of the RepeatWindow before Input.From. It spares reading all the churn of that time.
type Repeats struct {
	// Parts are keyed by entry ID.
	Parts map[string]LoopPart
	// Entries are the no-ops, and the entries with a part, that the history lacks. They need no changes.
	Entries []audit.Entry
}

// repeatsByRoot returns the events that may count together with those being analysed.
func (f *facts) repeatsByRoot() [][]*event {
	if f.loopEvents == nil {
		events := slices.Concat(history.EventsOf(f.repeats.Entries), history.Since(f.Events, f.from.Add(-RepeatWindow)))
		if len(f.repeats.Entries) > 0 {
			slices.SortFunc(events, func(a, b *event) int { return audit.CompareEntries(*a.Entry, *b.Entry) })
		}
		f.loopEvents = lists.GroupBy(events, func(e *event) string { return e.Root })
	}
	return f.loopEvents
}

// idleRuns splits a resource's events into runs of writes by one actor, on it or on one child, to no known effect.
// Others' idle writes in between do not end a run; a real change to what it writes does.
func (f *facts) idleRuns(events, nodeEvents []*event) [][]*event {
	type writer struct {
		actor, target string
		child         diffing.Path
	}
	var runs [][]*event
	open := map[writer]int{}
	lastWrite := map[writer]audit.Time{}
	for _, e := range events {
		if e.Reason == audit.ReasonRunning || e.Message != "" || e.Action.IsAccess() && !e.Failed() {
			continue
		}
		key := writer{strings.ToLower(e.Actor.ID), e.Target, e.Child}
		part := f.loopPartOf(e, lastWrite[key], nodeEvents)
		lastWrite[key] = e.Time
		switch part {
		case continuesRun:
			if _, running := open[key]; !running {
				open[key] = len(runs)
				runs = append(runs, nil)
			}
			runs[open[key]] = append(runs[open[key]], e)
			f.loopParts[e.ID] = part
		case endsRun:
			running := len(open)
			maps.DeleteFunc(open, func(other writer, _ int) bool { return other == key || f.givesWork(e, other.child) })
			if len(open) < running {
				f.loopParts[e.ID] = part
			}
		}
	}
	return runs
}

// loopPartOf returns endsRun for any event that would end its writer's run, be there one or not. That writer's last write
// was at previous.
func (f *facts) loopPartOf(e *event, previous audit.Time, nodeEvents []*event) LoopPart {
	switch {
	case e.Time < f.from:
		return f.repeats.Parts[e.ID]
	case f.followsNodes(e, previous, nodeEvents):
		return 0
	case e.Actor.ID != "" && f.idle(e):
		return continuesRun
	case e.Verdict == audit.Unknown && e.Kind != audit.KindAction:
		return 0
	}
	return endsRun
}

// movesNodes reports whether an event shows nodes coming or going.
func movesNodes(e *event) bool {
	onScaleSet := e.RootType == arm.TypeScaleSet && e.Kind != audit.KindContext &&
		e.Verdict != audit.NoOp && e.Verdict != audit.Baseline
	return (onScaleSet || routine.IsNode(e)) && !e.Failed() || slices.ContainsFunc(e.Edits, routine.FollowsNodes)
}

// followsNodes reports whether a write is the cloud provider going over the network once, as it does whenever nodes
// have come or gone. That changes nothing, since members join through their own network interfaces.
func (f *facts) followsNodes(e *event, previous audit.Time, nodeEvents []*event) bool {
	if e.RootType == arm.TypeCluster || e.RootType == arm.TypeScaleSet || e.Failed() || !f.idle(e) || !f.MayBeOwn(e.Actor) {
		return false
	}
	since := max(previous+1, e.Time.Add(-history.Lag))
	return slices.ContainsFunc(history.Between(nodeEvents, since, e.Time), func(other *event) bool { return other != e })
}

// idle reports whether an event is a failure, or a write to no known effect.
func (f *facts) idle(e *event) bool {
	switch {
	case e.Failed():
		return true
	case e.Kind != audit.KindWrite || f.scalesMachines(e):
		return false
	case e.Verdict == audit.NoOp:
		return true
	case e.Verdict == audit.Unknown:
		// AKS, the autoscaler and the cloud provider write all day, and to some effect. Only AKS writes the cluster.
		return !f.IsOwn(e.Actor) && (e.RootType == arm.TypeCluster || !f.MayBeOwn(e.Actor))
	}
	// A response may show churn that the write had no part in.
	return e.Verdict == audit.Changed && !f.IsOwn(e.Actor) &&
		lists.Every(e.Edits, func(change edit) bool { return f.isRoutine(change) && !change.Blamed() })
}

// scalesMachines reports whether a write may be the autoscaler's on a VirtualMachines pool.
func (f *facts) scalesMachines(e *event) bool {
	return e.Type == arm.TypePool && f.MayBeOwn(e.Actor) && !f.ValueAt(e.Root, e.Child+".virtualMachinesProfile", e.Time).IsZero()
}

// givesWork reports whether an event gave a later write on its resource, or on one child, something to do. An action
// such as removing nodes does so unseen.
func (f *facts) givesWork(e *event, child diffing.Path) bool {
	return e.Kind == audit.KindAction || slices.ContainsFunc(e.Edits, func(change edit) bool {
		return !f.isRoutine(change) && change.Path.Within(child)
	})
}
