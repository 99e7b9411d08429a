package causes

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// drainTime is how long after choosing a node the autoscaler may delete it: pods have ten minutes to stop.
const drainTime = 15 * time.Minute

// autoscaler finds the decisions behind the growing and shrinking of node pools. It takes entries in time order.
type autoscaler struct {
	h *timeline.Timeline
	// lines are the autoscaler's, and pending the scheduler's word on pods that fit nowhere.
	lines, pending []signal
	// ups and downs are by scale set, or by the name of a pool that has none.
	ups, downs map[string][]signal
	// backoffs are by the same, and have the error codes of failed scale-ups.
	backoffs map[string][]signal
	// movedAt is when each of those last did each thing. A decision before that has been carried out.
	movedAt map[[2]string]model.Time
}

func newAutoscaler(h *timeline.Timeline) *autoscaler {
	a := &autoscaler{
		h: h, lines: signalsOf(h, model.CauseAutoscaler), pending: signalsOf(h, model.CauseKubernetes, model.PodPending),
		ups: map[string][]signal{}, downs: map[string][]signal{}, backoffs: map[string][]signal{}, movedAt: map[[2]string]model.Time{},
	}
	slices.SortStableFunc(a.lines, func(x, y signal) int {
		return cmp.Or(cmp.Compare(x.Time, y.Time), cmp.Compare(steps[x.Action], steps[y.Action]))
	})
	for _, line := range a.lines {
		switch group := groupOf(line); line.Action {
		case model.ScaledUp:
			a.ups[group] = append(a.ups[group], line)
		case model.ScaledDown:
			a.downs[group] = append(a.downs[group], line)
		case model.GroupBackedOff:
			a.backoffs[group] = append(a.backoffs[group], line)
		}
	}
	a.lines = slices.DeleteFunc(a.lines, func(line signal) bool { return line.Action == model.GroupBackedOff })
	return a
}

// groupOf returns the scale set or the pool that a line is about. A node is named after its scale set, with six more digits.
func groupOf(line signal) string {
	const instanceDigits = 6
	if line.Group == "" {
		return strings.ToLower(line.Name[:max(0, len(line.Name)-instanceDigits)])
	}
	group, _, _ := strings.Cut(line.Group, "/")
	return group
}

func (a *autoscaler) causes(e *timeline.Entry) []model.Cause {
	if len(a.lines)+len(a.pending) == 0 || e.Kind == model.KindContext {
		return nil
	}
	group := arm.Name(e.Target)
	var size timeline.Edit
	switch {
	case e.RootType == arm.TypeScaleSet:
		group = arm.Name(e.Root)
		size = lists.Last(timeline.Matching(e.Edits, timeline.Capacity)).Edit
	case e.Type == arm.TypePool && len(a.ups[group]) > 0:
		size = lists.Last(lists.Filter(e.Edits, func(edit timeline.Edit) bool {
			return strings.HasSuffix(string(edit.Path), ".count")
		}))
	default:
		return nil
	}
	found, move := a.decisions(e, group, size)
	if move != "" && !e.Failed() {
		a.movedAt[[2]string{group, move}] = e.Time
	}
	if !a.h.MayBeOwn(e.Actor) {
		return nil
	}
	return found
}

// decisions also names what the entry did. The deletion of nodes and the lower capacity may be two entries of one decision.
func (a *autoscaler) decisions(e *timeline.Entry, group string, size timeline.Edit) (found []model.Cause, move string) {
	var from, to int
	if size.Change != nil {
		from, _ = size.Before.Int()
		to, _ = size.After.Int()
	}
	since := func(move string) model.Time { return a.movedAt[[2]string{group, move}] }
	switch {
	case to > from:
		for _, line := range slices.Backward(before(a.ups[group], e, fieldWindow, since("grew"))) {
			if line.Count == to {
				return []model.Cause{a.scaleUp(line, model.ByField)}, "grew"
			}
		}
		return a.pendingPods(e), "grew"
	case e.Does(arm.RemovesNodes) || e.Verb() == "delete" && e.RootType == arm.TypeScaleSet && !e.TopLevel():
		return a.scaleDown(before(a.downs[group], e, drainTime, since("deleted nodes")), from-to), "deleted nodes"
	case to < from:
		return a.scaleDown(before(a.downs[group], e, drainTime, since("shrank")), from-to), "shrank"
	case e.Kind == model.KindWrite && e.Verb() == "write" && (e.Verdict == model.Unknown || e.Failed()):
		if lines := before(a.ups[group], e, time.Minute, since("grew")); len(lines) > 0 {
			return []model.Cause{a.scaleUp(lists.Last(lines), model.ByTime)}, ""
		}
	}
	return nil, ""
}

func (a *autoscaler) cause(line signal, basis model.CauseBasis, did string) model.Cause {
	return model.Cause{
		Kind: model.CauseAutoscaler, Basis: basis, Time: line.Time, Actor: controller("cluster autoscaler"),
		Object: "node pool " + a.poolOf(line), Summary: model.Say("the cluster autoscaler %s", did),
	}
}

func (a *autoscaler) poolOf(line signal) string {
	group := groupOf(line)
	return cmp.Or(arm.PoolOfScaleSet(arm.Group(a.h.Cluster)+"/providers/"+arm.TypeScaleSet+"/"+group), group)
}

func (a *autoscaler) scaleUp(line signal, basis model.CauseBasis) model.Cause {
	d := decisionOf(a.lines, line)
	verb := "grew"
	if basis == model.ByTime {
		verb = "asked to grow"
	}
	clauses := []string{fmt.Sprintf("%s %s to %d%s", verb, a.poolOf(line), line.Count, d.purpose())}
	for _, other := range d.passedOver() {
		clauses = append(clauses, a.poolOf(other)+" was passed over"+d.reason(other)+a.errorCode(other))
	}
	for _, pool := range a.fullPools(d) {
		clauses = append(clauses, pool+" was at its maximum size")
	}
	cause := a.cause(line, basis, strings.Join(clauses, "; "))
	cause.PassedOver = len(d.passedOver()) > 0
	return cause
}

// longestBackoff is how long the autoscaler may leave a pool alone after a scale-up of it failed.
const longestBackoff = 3 * time.Hour

// errorCode completes "an earlier scale-up of it had failed", where the log has the code.
func (a *autoscaler) errorCode(passedOver signal) string {
	failures := timeline.Between(a.backoffs[groupOf(passedOver)], passedOver.Time.Add(-longestBackoff), passedOver.Time)
	if passedOver.Reason != "Backoff" || len(failures) == 0 {
		return ""
	}
	return " with " + lists.Last(failures).Reason
}

// fullPools returns the pools that the priority expander could not choose for being full, of which the autoscaler
// says nothing at its usual verbosity.
func (a *autoscaler) fullPools(d decision) []string {
	if len(d.linesOf(model.GroupRankedHighest)) == 0 {
		return nil
	}
	mentioned := lists.Map(slices.Concat(d.passedOver(), []signal{d.scaleUp}), a.poolOf)
	var full []string
	for pool := range a.h.ValueAt(a.h.Cluster, timeline.Pools, d.scaleUp.Time).Items() {
		if slices.Contains(mentioned, pool) || !a.h.Autoscaled(pool, d.scaleUp.Time) {
			continue
		}
		limit, limited := a.h.PoolAt(pool, "maxCount", d.scaleUp.Time).Int()
		size, known := a.h.ValueAt(a.h.ScaleSetOf(pool), timeline.Capacity, d.scaleUp.Time).Int()
		if limited && known && size >= limit {
			full = append(full, pool)
		}
	}
	return lists.Distinct(full)
}

var removalReasons = map[string]string{
	"Empty": "empty node", "Underutilized": "little-used node", "Unregistered": "that never joined the cluster",
	"CreateError": "that could not be created",
}

// scaleDown is sure only where as many nodes went as the lines tell of, since the write does not say which it deleted.
func (a *autoscaler) scaleDown(lines []signal, gone int) []model.Cause {
	if len(lines) == 0 {
		return nil
	}
	var removed []string
	nodes := 0
	for _, same := range lists.GroupBy(lines, func(line signal) string { return line.Reason }) {
		last := lists.Last(same)
		if last.Name == "" {
			nodes += last.Count
			removed = append(removed, fmt.Sprintf("%d of the nodes of %s %s", last.Count, a.poolOf(last), removalReasons[last.Reason]))
			continue
		}
		names := namesOf(same)
		nodes += len(names)
		removed = append(removed, "the "+listed(removalReasons[last.Reason], names, 0))
	}
	basis := model.ByTime
	if nodes == gone {
		basis = model.ByField
	}
	return []model.Cause{a.cause(lists.Last(lines), basis, "chose to remove "+strings.Join(removed, ", and "))}
}

// pendingPods stands in for the autoscaler's log. It cannot tell which pool a pod went to.
func (a *autoscaler) pendingPods(e *timeline.Entry) []model.Cause {
	pending := before(a.pending, e, time.Minute, 0)
	if len(pending) == 0 || e.Kind != model.KindWrite {
		return nil
	}
	pods := listed("pod", namesOf(pending), 0)
	return []model.Cause{{
		Kind: model.CauseKubernetes, Basis: model.ByTime, Time: lists.Last(pending).Time, Actor: controller("scheduler"),
		Object: pods, Summary: model.Say("the scheduler found no node for %s", pods),
	}}
}

// namesOf returns the names that signals have, sorted and each once.
func namesOf(signals []signal) []string {
	return slices.DeleteFunc(lists.Distinct(lists.Map(signals, func(s signal) string { return s.Name })), func(name string) bool {
		return name == ""
	})
}
