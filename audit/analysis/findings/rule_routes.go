package findings

import (
	"strings"

	"aksdrift/audit/analysis/routine"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

func routeChanged(f *facts) []model.Hit {
	edits := lists.Filter(f.Find(arm.TypeRouteTable, timeline.AnyRoute), func(m match) bool {
		byCluster := routine.FollowsNodes(m.Edit) && (!m.Blamed() || f.MayBeOwn(m.Entry.Actor))
		moves := m.Whole() || m.Touches("properties.nextHopType", "properties.nextHopIpAddress", "properties.addressPrefix")
		return moves && !byCluster && !f.ClusterDeleted(m.When())
	})
	return lists.Map(timeline.ByEntry(edits), func(write []match) model.Hit {
		m := firstByPath(write)
		h := hitOn(m.Item(), editsOf(write)...)
		h.ResolvedAt = allFixedAt(editsOf(write), f.fixedAt)
		routes := lists.Map(timeline.ByEntryAndName(write), func(route []match) model.Message {
			return model.Say("route %s %s", route[0].Names[0], listed(lists.Map(route, describeRouteEdit)))
		})
		h.Message = model.Say("In %s, %s (%s). Traffic to that range may take another way, or none.",
			described(h.Resource), listed(routes), origin(m.Edit))
		h.Next = f.ownNetworkAdvice(m, "a route table on your own subnet")
		return h
	})
}

func describeRouteEdit(m match) model.Message {
	if !m.Whole() {
		return model.Say("changed its %s", settingChange(m))
	}
	verb, route := "appeared", m.Value().Get("properties")
	if m.Removed() {
		verb = "disappeared"
	}
	if route.IsZero() {
		return model.Say(verb)
	}
	hop := strings.TrimSpace(route.Get("nextHopType").Text() + " " + route.Get("nextHopIpAddress").Text())
	return model.Say("%s: %s via %s", verb, route.Get("addressPrefix").Text(), hop)
}
