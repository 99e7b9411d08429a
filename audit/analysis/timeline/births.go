package timeline

import (
	"cmp"
	"slices"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// birth is the first trace of a Service.
type birth struct {
	// seen is the time of the entry, and earliest the first moment at which it may have happened.
	seen, earliest model.Time
	// known is false where the Service was there already.
	known bool
}

// indexBirths goes by all of a Service's parts and public IPs, since one that turns public gets new ones.
func (h *Timeline) indexBirths() map[string]birth {
	births := map[string]birth{}
	note := func(name string, trace birth) {
		key := ServiceKey(name)
		first, noted := births[key]
		if key != "" && (!noted || trace.seen < first.seen || trace.seen == first.seen && !trace.known) {
			births[key] = trace
		}
	}
	for _, balancer := range h.Roots(arm.TypeLoadBalancer) {
		firstStates := lists.Filter(h.byRoot[balancer], func(e *Entry) bool {
			return e.TopLevel() && (e.Verdict == model.Created || e.Verdict == model.Baseline)
		})
		for _, list := range []diffing.Path{Frontends, BalancingRules} {
			for _, name := range h.serviceItems(balancer, list) {
				note(name, h.firstTrace(balancer, list.Item(name), firstStates))
			}
		}
	}
	for _, publicIP := range h.Roots(arm.TypeAddress) {
		first := h.byRoot[publicIP][0]
		// One that is first read beside its new frontend says nothing against it.
		if created := first.Verdict == model.Created; created || births[ServiceKey(arm.Name(publicIP))].seen > first.Time.Add(Lag) {
			note(arm.Name(publicIP), birth{first.Time, first.Time, created})
		}
	}
	for key, write := range h.loggedServices {
		if write.Action == model.ServiceUpdated { // as when a Service of any age is given the type LoadBalancer
			note(key, birth{seen: write.Time})
		}
	}
	return births
}

// firstTrace returns when an item of a load balancer was first there.
func (h *Timeline) firstTrace(balancer string, item diffing.Path, firstStates []*Entry) birth {
	edits, until := h.EditsWithin(balancer, item), endOfTime
	if len(edits) > 0 {
		until = edits[0].When()
	}
	for _, e := range firstStates {
		if e.Time < until && !h.ValueAt(balancer, item, e.Time).IsZero() {
			return birth{e.Time, e.Time, e.Verdict == model.Created}
		}
	}
	if len(edits) > 0 && edits[0].Added() && len(edits[0].Path) == len(item) {
		return birth{until, h.Earliest(edits[0]), true}
	}
	return birth{seen: model.Beginning}
}

// YoungService reports whether the Service with a key is known to be under a week old at a time.
func (h *Timeline) YoungService(key string, t model.Time) bool {
	first := h.births()[key]
	return first.known && t.Sub(first.earliest) < Week
}

// OnlyYoungServices reports whether all Services on a load balancer that an entry made or deleted are under a week old.
func (h *Timeline) OnlyYoungServices(e *Entry) bool {
	return !slices.ContainsFunc(h.PartsOf(e), func(part Edit) bool {
		return slices.ContainsFunc(h.ServicesOf(part), func(s Service) bool { return !h.YoungService(s.Key, e.Time) })
	})
}

// PartsOf returns the frontends and rules of a load balancer that an entry made or deleted, as if it had added or removed each.
func (h *Timeline) PartsOf(e *Entry) []Edit {
	var parts []Edit
	for _, list := range []diffing.Path{Frontends, BalancingRules} {
		for _, name := range h.serviceItems(e.Root, list) {
			change := &model.Change{Path: list.Item(name), Before: e.LastState.Get(list.Item(name))}
			if e.Verdict == model.Created {
				change.After = h.ValueAt(e.Root, change.Path, e.Time)
			}
			if !cmp.Or(change.Before, change.After).IsZero() {
				parts = append(parts, Edit{change, e, FoldPath(change.Path)})
			}
		}
	}
	return parts
}

// justBorn reports whether an edit may be part of the making of a Service. One that has been internal is past that.
func (h *Timeline) justBorn(key string, e Edit) bool {
	first := h.births()[key]
	wasInternal := slices.ContainsFunc(h.ListenersOf(key), func(l *Listener) bool {
		return l.Frontend != "" && !l.Public() && l.Since == first.seen
	})
	return first.known && !wasInternal && h.Earliest(e).Sub(first.seen) < Lag
}

// mayBeOfNewService reports whether an address that no evidence ties to a Service may have come with a new one.
func (h *Timeline) mayBeOfNewService(e Edit) bool {
	for key, first := range h.births() {
		if first.seen <= e.When().Add(Lag) && h.justBorn(key, e) {
			return true
		}
	}
	return len(h.births()) == 0
}
