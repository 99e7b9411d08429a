package findings

import (
	"slices"
	"strings"

	"aksdrift/audit/analysis/revert"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

func systemLabelLost(f *facts) []model.Hit {
	var hits []model.Hit
	explained := map[string]bool{}
	for _, l := range labelEdits(f.Find(arm.TypeCluster, anyLabel)) {
		if !strings.HasPrefix(l.key(), systemPrefix) {
			continue
		}
		if l.Removed() && !f.leavesWithPool(l) {
			h := f.labelLost(l, "label", "Pods that select it no longer schedule there.")
			explained[l.Names[0]] = explained[l.Names[0]] || h.ResolvedAt == 0 && equalsFold(l.key(), spotKey, priorityKey)
			hits = append(hits, h)
		}
		if f.isFirstSpotLabel(l) {
			h := hitOn(l.Path, l.Edit)
			h.ResolvedAt = l.When()
			h.Message = model.Say("Spot node pool %s had no priority label until it got %s (%s).", poolName(l.match), l, origin(l.Edit))
			hits = append(hits, h)
		}
	}
	for _, p := range f.pools() {
		if !explained[p.name] && lacksSpotLabel(p) {
			hits = append(hits, f.spotLabelMissing(p))
		}
	}
	return hits
}

// leavesWithPool reports whether a label or taint went only because its node pool was being deleted.
func (f *facts) leavesWithPool(l labelEdit) bool {
	removedAt := f.RemovedAfter(l.Entry.Root, l.Path, l.When())
	return removedAt != 0 && removedAt.Sub(l.When()) <= timeline.Lag
}

func (f *facts) labelLost(l labelEdit, noun, effect string) model.Hit {
	h := hitOn(l.Path, l.Edit)
	h.ResolvedAt = f.labelFixedAt(l)
	h.Message = model.Say("Node pool %s lost the %s %s (%s). %s", poolName(l.match), noun, l, origin(l.Edit), effect)
	return h
}

func lacksSpotLabel(p pool) bool {
	labels := p.Get("nodeLabels")
	return equalsFold(p.Get("scaleSetPriority").Text(), "Spot") && p.cluster.State.Knows(p.path) &&
		!equalsFold(p.Get("provisioningState").Text(), "Creating", "Deleting") && !labels.Hidden() &&
		labels.Get(diffing.Path("").Item(spotKey)).IsZero() && labels.Get(diffing.Path("").Item(priorityKey)).IsZero()
}

func (f *facts) spotLabelMissing(p pool) model.Hit {
	h, since := f.hitOnState(p.cluster.ID, p.path.Member("nodeLabels").Member(spotKey), model.End, p.path)
	h.Message = model.Say("Spot node pool %s has neither %s nor %s (%s). Pods that select spot nodes by label do not "+
		"schedule there.",
		poolOf(p.cluster.ID, p.name), spotKey, priorityKey, since)
	labels := []string{"--labels", spotKey + "=spot"}
	for key, value := range p.Get("nodeLabels").Items() {
		labels = append(labels, key+"="+value.Text())
	}
	h.Command = revert.AKS(p.cluster.ID+"/agentPools/"+p.name, "update", labels...)
	return h
}

// isFirstSpotLabel reports whether an edit gives a priority label to a spot pool that had none when first seen.
func (f *facts) isFirstSpotLabel(l labelEdit) bool {
	if !l.Added() || l.String() != spotKey+"=spot" {
		return false
	}
	root := l.Entry.Root
	_, edited := f.Previous(l.Edit)
	hadOther := !f.ValueAt(root, l.set().Member(priorityKey), l.When()-1).IsZero()
	poolIsNew := f.CreatedWithin(root, l.When(), timeline.Day) ||
		len(timeline.Between(f.EditsOf(root, timeline.Pools.Item(l.Names[0])), l.When().Add(-timeline.Day), l.When())) > 0
	return !edited && !hadOther && !poolIsNew
}

var taintEffects = map[string]string{
	spotKey:        "Any pod may now land on nodes that can be evicted.",
	criticalAddons: "Application pods may now land beside the system's and starve them.",
}

func systemTaintLost(f *facts) []model.Hit {
	var hits []model.Hit
	for _, l := range labelEdits(f.Find(arm.TypeCluster, anyTaint)) {
		if taintEffects[l.key()] == "" || !l.Removed() || f.leavesWithPool(l) {
			continue
		}
		lost, _ := lostAndGained(l.siblings())
		if slices.ContainsFunc(lost, func(one labelEdit) bool { return one.Edit == l.Edit }) {
			hits = append(hits, f.labelLost(l, "taint", taintEffects[l.key()]))
		}
	}
	return hits
}

func labelsReplaced(f *facts) []model.Hit {
	edits := labelEdits(f.Find(arm.TypeCluster, anyLabel, anyTaint))
	edits = lists.Filter(edits, func(l labelEdit) bool { return !l.isSystem() })
	var hits []model.Hit
	for _, write := range lists.GroupBy(edits, func(l labelEdit) string { return l.Entry.ID + " " + l.Names[0] }) {
		var losses [][]labelEdit
		var gains []labelEdit
		for _, set := range lists.GroupBy(write, labelEdit.set) {
			lost, gained := lostAndGained(set)
			gains = append(gains, gained...)
			if len(lost) > 0 {
				losses = append(losses, lost)
			}
		}
		for _, lost := range losses {
			if len(gains) > 0 {
				hits = append(hits, f.setReplaced(gains, lost))
			}
		}
	}
	return hits
}

func (f *facts) setReplaced(gained, lost []labelEdit) model.Hit {
	l := lost[0]
	noun, effect := "labels", "Pods that select the lost ones no longer schedule there."
	if l.taint {
		noun, effect = "taints", "Pods that the lost ones kept away may now land there."
	}
	h := hitOn(l.set(), lists.Map(slices.Concat(lost, gained), func(one labelEdit) edit { return one.Edit })...)
	h.ResolvedAt = allFixedAt(lost, f.labelFixedAt)
	h.Message = model.Say("The %s of node pool %s were replaced: it gained %s and lost %s (%s). %s", noun, poolName(l.match),
		listed(lists.Map(gained, labelEdit.String)), listed(lists.Map(lost, labelEdit.String)), origin(l.Edit), effect)
	return h
}
