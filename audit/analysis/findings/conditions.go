package findings

import (
	"cmp"
	"slices"
	"strings"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
)

// conditions are what a trigger's `only` can name. The match is zero for a deleted resource.
var conditions = map[string]func(*facts, *entry, match) bool{
	"":                   func(*facts, *entry, match) bool { return true },
	"without-frontend":   func(f *facts, e *entry, _ match) bool { return !f.goesWithFrontend(e) },
	"on-cluster":         func(f *facts, e *entry, _ match) bool { return arm.Scope(e.Target) == f.Cluster },
	"outside-node-group": func(f *facts, e *entry, _ match) bool { return !f.inNodeGroup(e.Target) },
	"in-use":             inUse,
	"cluster-subnet":     isClusterSubnet,
	"had-consumers":      func(f *facts, e *entry, _ match) bool { return len(f.consumersOf(e)) > 0 },
	"fewer-ports":        func(_ *facts, _ *entry, m match) bool { return outboundPorts(m.After) < outboundPorts(m.Before) },
	"other-items": func(_ *facts, _ *entry, m match) bool {
		return !slices.Equal(lists.Distinct(itemsOf(m.Before)), lists.Distinct(itemsOf(m.After)))
	},
	"new-repelling-taint": isNewRepellingTaint,
	"audit-log":           losesAuditLog,
	"mesh-stays": func(_ *facts, e *entry, _ match) bool {
		return len(timeline.Matching(e.Edits, "properties.serviceMeshProfile.mode")) == 0
	},
}

// inUse reports whether a deleted resource may still have been needed. It was not if AKS cleared it away, or if the
// cluster or its network had stopped naming it over a day before.
func inUse(f *facts, deletion *entry, _ match) bool {
	if f.IsOwn(deletion.Actor) {
		return false
	}
	mentions := func(e edit) bool {
		text := strings.ToLower(e.Before.Text() + " " + e.After.Text() + " " + string(e.Path) + " ")
		return strings.Contains(text, deletion.Target+" ") || strings.Contains(text, deletion.Target+"]")
	}
	for _, rootType := range []string{arm.TypeCluster, arm.TypeNetwork} {
		earlier, _ := timeline.SplitAt(f.Find(rootType, ""), deletion.Time)
		last := lists.Last(lists.Filter(earlier, func(m match) bool { return mentions(m.Edit) }))
		dropped := last.Entry != nil && (last.Removed() || equalsFold(last.Before.Text(), deletion.Target))
		if dropped && deletion.Time.Sub(last.When()) > timeline.Day {
			return false
		}
	}
	return true
}

// isClusterSubnet reports whether an edit is in a subnet that the cluster uses. A cluster sees all of its network.
func isClusterSubnet(f *facts, e *entry, m match) bool {
	if f.inNodeGroup(e.Root) {
		return !f.IsOwn(e.Actor) // AKS rewires its own subnet when the cluster's outbound type changes.
	}
	subnet := e.Root + "/subnets/" + strings.ToLower(m.Names[0])
	return f.scope.tagged[e.Root] || slices.ContainsFunc(f.Resources, func(r timeline.Resource) bool {
		user := arm.Type(r.ID) == arm.TypeCluster || arm.Type(r.ID) == arm.TypeScaleSet
		return user && slices.Contains(r.State.References(), subnet)
	})
}

var (
	auditCategories = []string{"kube-audit", "kube-audit-admin", "guard"}
	auditGroups     = []string{"audit", "allLogs"}
)

// losesAuditLog reports whether an edit is of a cluster's audit log, and the same write turns on no group that holds it.
func losesAuditLog(f *facts, e *entry, m match) bool {
	regrouped := slices.ContainsFunc(timeline.Matching(e.Edits, "properties.logs[*]"), func(other match) bool {
		return equalsFold(other.Names[0], auditGroups...) && (other.After.Bool() || other.After.Get("enabled").Bool())
	})
	isAudit := equalsFold(m.Names[0], auditCategories...) || equalsFold(m.Names[0], auditGroups...)
	return arm.Scope(e.Target) == f.Cluster && isAudit && !regrouped
}

// outboundPorts takes 0, which leaves the choice to Azure, for what a cluster of up to 50 nodes then gets.
func outboundPorts(setting diffing.Value) int {
	ports, _ := setting.Int()
	return cmp.Or(ports, 1024)
}

// isNewRepellingTaint is false for a taint that comes back, or only gets another value or a milder effect.
func isNewRepellingTaint(f *facts, _ *entry, m match) bool {
	strength := func(taint string) int {
		return slices.Index([]string{"NoSchedule", "NoExecute"}, lists.Last(strings.Split(taint, ":")))
	}
	taint := m.Names[1]
	hadAsStrong := slices.ContainsFunc(taintsWithKeyOf(m.Edit, edit.Removed), func(old string) bool {
		return strength(old) >= strength(taint)
	})
	_, comesBack := f.Previous(m.Edit)
	return m.Added() && strength(taint) >= 0 && !hadAsStrong && !comesBack && taintKey(taint) != spotKey &&
		f.PoolAt(m.Names[0], "count", m.When()).Text() != "0"
}
