package findings

import (
	"aksdrift/audit/analysis/routine"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

var (
	managedTagPrefixes = []string{"aks-managed", "k8s-azure"}
	// formerManagedTags are what AKS and the cloud provider wrote before they took their prefixes.
	formerManagedTags = []string{
		"poolName", "orchestrator", "creationSource", "resourceNameSuffix", "kubernetes-cluster-name", "kubernetes-dns-label-service",
	}
)

func manualEditInNodeGroup(f *facts) []model.Hit {
	var hits []model.Hit
	for _, e := range f.Entries {
		// Who may do what in the group is no part of what AKS keeps there.
		if e.Actor.Kind != model.ActorUser && len(e.Candidates) == 0 || e.Type == arm.TypeRoleAssignment || !f.inNodeGroup(e.Root) {
			continue
		}
		edits := lists.Filter(e.Edits, func(change edit) bool { return !isUserTag(change) && f.byPerson(change) })
		if len(edits) > 0 {
			h := hitOn("", edits...)
			h.ResolvedAt = allFixedAt(edits, f.fixedAt)
			h.Message = describeManualEdit(describeEdits(edits), e.RootID(), origin(edits[0]))
			hits = append(hits, h)
		} else if what := manualAction(e); what != "" {
			h := hitAt(e.RootID(), e)
			h.Message = describeManualEdit(model.Say(what), e.Resource, originOf(e))
			hits = append(hits, h)
		}
	}
	return hits
}

func describeManualEdit(what model.Message, resource string, origin model.Message) model.Message {
	return model.Say("A person %s %s, in the node resource group (%s). AKS does not support this, and may undo it at any time.",
		what, described(resource), origin)
}

// describeEdits stands between who made some edits and their resource.
func describeEdits(edits []edit) model.Message {
	if one := edits[0]; len(edits) == 1 && one.Added() && one.After.Len() > 0 {
		return model.Say("added %s to", one.Path.Short())
	} else if len(edits) == 1 && one.Removed() {
		return model.Say("removed %s from", one.Path.Short())
	}
	changes := lists.Map(edits, func(e edit) model.Message { return model.Say("%s %s", e.Path.Short(), transition(e)) })
	return model.Say("changed %s on", listed(changes))
}

// manualAction says what a person did that changes a resource even where no state shows it, or "".
func manualAction(e *entry) string {
	switch {
	case e.Actor.Kind != model.ActorUser || e.Failed() || e.Reason == model.ReasonRunning || e.Verdict == model.NoOp:
		return ""
	case e.Verdict == model.Created && len(e.Edits) == 0:
		return "created"
	case e.Deletes() && len(e.Edits) == 0:
		return "deleted"
	case e.Does(arm.Stops, arm.RemovesNodes, arm.Reimages):
		return e.Action.Says
	}
	return ""
}

// byPerson also holds where no one writer can be named, but every candidate is a person.
func (f *facts) byPerson(e edit) bool {
	if e.Blamed() {
		return e.By(model.ActorUser)
	}
	writers := f.Writers(e)
	return !routine.FollowsNodes(e) && len(writers) > 0 && len(writers) == len(e.Entry.Candidates) &&
		lists.Every(writers, func(w *entry) bool { return w.Actor.Kind == model.ActorUser })
}

func isUserTag(e edit) bool {
	m, tag := e.Match("tags[*]")
	return tag && !arm.BeginsWith(m.Names[0], managedTagPrefixes...) && !equalsFold(m.Names[0], formerManagedTags...)
}
