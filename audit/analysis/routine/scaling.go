package routine

import (
	"slices"
	"strconv"
	"strings"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

func scaling(h *timeline.Timeline) []match {
	counts := lists.Filter(h.Find(arm.TypeCluster, timeline.AnyCount, anyMachineCount), func(m match) bool {
		pool, t := m.Names[0], m.When()
		switch {
		case h.Autoscaled(pool, t) || m.By(model.ActorCluster):
			return true
		case len(m.Names) > 1 || !h.PoolAt(pool, "virtualMachinesProfile", t).IsZero():
			// The autoscaler sets the "manual" counts of a VirtualMachines pool.
			return !m.Blamed() || h.MayBeOwn(m.Entry.Actor)
		case m.Blamed() || len(m.Entry.Candidates) > 0:
			return false
		}
		return !h.FixedSize(pool, t) || m.Before.Text() == "0" || m.After.Text() == "0"
	})
	capacities := lists.Filter(h.Find(arm.TypeScaleSet, timeline.Capacity), func(m match) bool {
		return ScaledDownBy(h, m.Edit) == nil
	})
	return slices.Concat(counts, capacities, h.Find(arm.TypeCluster, anyNodeStatus))
}

// ScaledDownBy returns the write on the cluster during which AKS, unasked, lowered a scale set's capacity; or nil.
// AKS does that where something else has scaled a node pool: any write resets the scale set to the pool's own count.
func ScaledDownBy(h *timeline.Timeline, capacity timeline.Edit) *timeline.Entry {
	before, _ := capacity.Before.Int()
	after, known := capacity.After.Int()
	pool, t := capacity.Entry.Pool, capacity.When()
	if !known || after >= before || capacity.Blamed() && !capacity.By(model.ActorPlatform) {
		return nil
	}
	if !h.FixedSize(pool, t) || h.Upgrading(pool, t) || h.Stopped(t) || poolResized(h, pool, t) || endsSurge(h, capacity) {
		return nil
	}
	writes := timeline.Between(h.EntriesOn(h.Cluster), t.Add(-timeline.LongestUpgrade), t)
	return lists.Last(lists.Filter(writes, func(e *entry) bool {
		onPool := e.TopLevel() || e.Child == timeline.Pools.Item(pool)
		running := t <= e.End || e.Correlation != "" && e.Correlation == capacity.Entry.Correlation
		return e.Kind == model.KindWrite && e.Verb() == "write" && onPool && running
	}))
}

// poolResized reports whether a node pool's own count moved, or the pool came or went, at about a time.
func poolResized(h *timeline.Timeline, pool string, t model.Time) bool {
	path := timeline.Pools.Item(pool)
	return slices.ContainsFunc([]diffing.Path{path, path.Member("count"), path.Member("enableAutoScaling")},
		func(p diffing.Path) bool {
			return len(timeline.Between(h.EditsOf(h.Cluster, p), t.Add(-timeline.Lag), t.Add(timeline.Day/2))) > 0
		})
}

// endsSurge reports whether an edit takes back nodes that AKS had itself just added.
func endsSurge(h *timeline.Timeline, capacity edit) bool {
	surge, ok := h.Previous(capacity)
	return ok && surge.By(model.ActorPlatform) &&
		capacity.When().Sub(surge.When()) <= timeline.LongestUpgrade && capacity.Undoes(surge)
}

func upgrades(h *timeline.Timeline) []match {
	surge := lists.Filter(h.Find(arm.TypeCluster, timeline.AnyCount), func(m match) bool {
		return h.Upgrading(m.Names[0], m.When()) && withinSurge(h, m)
	})
	scaleSets := lists.Filter(h.Find(arm.TypeScaleSet, timeline.Image, "tags[aks-managed-orchestrator]"), func(m match) bool {
		// The node pool's own entries tell of the new image and version.
		return m.Entry.Pool != "" && !m.By(model.ActorApp)
	})
	return append(surge, scaleSets...)
}

// withinSurge reports whether a count moved by no more than the node pool's maxSurge, which is 10% unless set.
func withinSurge(h *timeline.Timeline, m match) bool {
	before, _ := m.Before.Int()
	after, _ := m.After.Int()
	setting, percent := strings.CutSuffix(h.PoolAt(m.Names[0], "upgradeSettings.maxSurge", m.When()).Text(), "%")
	surge, err := strconv.Atoi(setting)
	if err != nil {
		surge, percent = 10, true
	}
	if percent {
		surge = (min(before, after)*surge + 99) / 100
	}
	return max(before-after, after-before) <= max(surge, 1)
}
