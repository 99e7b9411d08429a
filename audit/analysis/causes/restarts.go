package causes

import (
	"slices"
	"time"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// afterRestart is how long the cloud provider may take to apply every Service again.
const afterRestart = 15 * time.Minute

// restarts finds what makes the cloud provider apply every Service again, which may undo an edit in the portal or bring
// a new default: its own start, and an upgrade of the cluster.
type restarts struct {
	h        *timeline.Timeline
	starts   []signal
	upgrades []timeline.Match
}

func newRestarts(h *timeline.Timeline) restarts {
	versions := h.Find(arm.TypeCluster, "properties.kubernetesVersion", "properties.currentKubernetesVersion")
	upgrades := lists.Filter(versions, func(m timeline.Match) bool {
		return m.Entry.Kind == model.KindWrite && !m.Shared && !m.Added() && !m.Removed()
	})
	return restarts{h, signalsOf(h, model.CauseKubernetes, model.ControllerStarted), upgrades}
}

func (r restarts) causes(e *timeline.Entry) []model.Cause {
	written := []string{arm.TypeLoadBalancer, arm.TypeAddress, arm.TypeSecurityGroup}
	if e.Kind != model.KindWrite || !slices.Contains(written, e.RootType) || !r.h.MayBeOwn(e.Actor) {
		return nil
	}
	var found []model.Cause
	if starts := before(r.starts, e, afterRestart, 0); len(starts) > 0 {
		found = append(found, model.Cause{
			Kind: model.CauseKubernetes, Basis: model.ByTime, Time: lists.Last(starts).Time, Actor: controller("cloud controller"),
			Object: "cloud controller", Summary: model.Say("the cloud controller restarted, which applies every Service again"),
		})
	}
	upgrade := lists.Last(before(r.upgrades, e, longestOperation, 0))
	if upgrade.Entry != nil && e.Time.Sub(upgrade.Entry.End) <= afterRestart && !lists.Every(e.Edits, isMembership) {
		cluster := "cluster " + arm.Name(upgrade.Entry.Root)
		summary := model.Say("%s was upgraded to %s", model.Naming(upgrade.Entry.Root, cluster), upgrade.After.Text())
		if upgrade.Blamed() {
			summary = summary.And(" by %s", upgrade.Entry.Actor)
		}
		found = append(found, model.Cause{
			Kind: model.CauseWrite, Basis: model.ByTime, Time: upgrade.When(), Actor: upgrade.Entry.Actor, Object: cluster,
			Summary: summary, Changes: []model.Change{*upgrade.Change},
		})
	}
	return found
}

func isMembership(e timeline.Edit) bool { return e.Matches("properties.backendAddressPools") }

// controller is the actor of a decision that a log line tells of.
func controller(name string) model.Actor {
	return model.Actor{ID: name, Name: name, Kind: model.ActorCluster}
}
