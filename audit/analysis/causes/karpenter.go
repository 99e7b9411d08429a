package causes

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// karpenter finds the NodeClaim behind the coming or going of a single node. It takes entries in time order.
type karpenter struct {
	// byClaim holds what is known of each NodeClaim, and byDecision the lines of each of Karpenter's decisions.
	byClaim, byDecision map[string][]signal
	// made holds the nodes that have been written once. A later write, as of their tags, has another cause.
	made map[string]bool
}

func newKarpenter(h *timeline.Timeline) karpenter {
	k := karpenter{map[string][]signal{}, map[string][]signal{}, map[string]bool{}}
	for i := range h.Signals {
		s := signal{&h.Signals[i]}
		switch {
		case s.Action == model.NodeDeleted:
			claim := strings.TrimPrefix(s.Name, "aks-")
			k.byClaim[claim] = append(k.byClaim[claim], s)
		case s.Kind == model.CauseKarpenter:
			k.byClaim[s.Name] = append(k.byClaim[s.Name], s)
			k.byDecision[s.Correlation] = append(k.byDecision[s.Correlation], s)
		}
	}
	delete(k.byClaim, "")
	delete(k.byDecision, "")
	return k
}

// A node is the VM aks-CLAIM or, where AKS makes it for Karpenter, the machine CLAIM and the VM aks-POOL-CLAIM-DIGITS-vm.
var machineVM = regexp.MustCompile(`^aks-[a-z0-9]+-(.+)-\d+-vm$`)

func claimOf(e *timeline.Entry) string {
	name := arm.Name(e.Target)
	switch e.Type {
	case arm.TypePool + "/machines":
		return name
	case "microsoft.compute/virtualmachines":
		return cmp.Or(lists.Last(machineVM.FindStringSubmatch(name)), strings.TrimPrefix(name, "aks-"))
	}
	return ""
}

func (k karpenter) causes(e *timeline.Entry) []model.Cause {
	if len(k.byClaim) == 0 || e.Actor.Kind == model.ActorUser {
		return nil
	}
	claim := claimOf(e)
	recent := before(k.byClaim[claim], e, fieldWindow, 0)
	var decided signal
	var summary model.Message
	switch {
	case len(recent) == 0:
	case e.Verb() == "write" && !k.made[e.Target]:
		k.made[e.Target] = !e.Failed()
		decided, summary = k.creation(recent)
	case e.Verb() == "delete":
		decided, summary = removal(recent)
	}
	if summary == nil {
		return nil
	}
	actor := controller("Karpenter")
	if !byKarpenter(decided) {
		actor = decided.Actor()
	}
	return []model.Cause{{
		Kind: model.CauseKarpenter, Basis: model.ByField, Time: decided.Time, Actor: actor, Object: "NodeClaim " + claim,
		Summary: summary,
	}}
}

func byKarpenter(s signal) bool {
	return s.Caller.ID == "" || strings.HasPrefix(s.Caller.Client, "karpenter")
}

func whoOrKarpenter(s signal) model.Message {
	if byKarpenter(s) {
		return model.Say("Karpenter")
	}
	return who(s.Signal)
}

// claimName returns such as "NodeClaim general-x7kql of NodePool general".
func claimName(s signal, all []signal) string {
	if i := slices.IndexFunc(all, func(s signal) bool { return s.Group != "" }); i >= 0 {
		return "NodeClaim " + s.Name + " of NodePool " + all[i].Group
	}
	return "NodeClaim " + s.Name
}

func (k karpenter) creation(recent []signal) (signal, model.Message) {
	created := lists.Filter(recent, func(s signal) bool { return s.Action == model.ClaimCreated })
	if len(created) == 0 {
		return signal{}, nil
	}
	var pending, replaced []signal
	unnamed := 0
	for _, s := range created {
		for _, line := range k.byDecision[s.Correlation] {
			switch line.Action {
			case model.PodPending:
				pending = append(pending, line)
				unnamed += line.Count
			case model.ClaimDisrupted:
				replaced = append(replaced, line)
			}
		}
	}
	summary := whoOrKarpenter(created[0]).And(" created %s", claimName(created[0], recent))
	switch {
	case len(replaced) > 0:
		summary = summary.And(" to replace %s%s", few(namesOf(replaced), 0), disruption(replaced[0].Reason))
	case len(pending) > 0: // one decision may spread its pods over several nodes
		summary = summary.And(" as it made room for the %s", listed("pending pod", namesOf(pending), unnamed))
	}
	return created[0], summary
}

// removal tells of the first step towards a node's end: what follows from it is Karpenter's tidying up.
func removal(recent []signal) (signal, model.Message) {
	reason := ""
	for _, s := range recent {
		if len(s.Reason) > len(reason) { // the audit log also has the kind of drift
			reason = s.Reason
		}
	}
	deleted := slices.IndexFunc(recent, func(s signal) bool {
		return s.Action == model.ClaimDeleted || s.Action == model.NodeDeleted
	})
	chosen := slices.IndexFunc(recent, func(s signal) bool { return s.Action == model.ClaimDisrupted })
	did := func(s signal, what string) (signal, model.Message) {
		return s, whoOrKarpenter(s).And(" %s %s%s", what, claimName(s, recent), disruption(reason))
	}
	switch {
	case deleted >= 0 && recent[deleted].Action == model.NodeDeleted:
		return recent[deleted], who(recent[deleted].Signal).And(" deleted node %s", recent[deleted].Name)
	case deleted >= 0 && (chosen < 0 || !byKarpenter(recent[deleted])):
		return did(recent[deleted], "deleted")
	case chosen >= 0:
		return did(recent[chosen], "chose to remove")
	}
	return signal{}, nil
}

// disruption words a reason such as Empty or Drifted/ImageDrift.
func disruption(reason string) string {
	reason, drift, _ := strings.Cut(reason, "/")
	switch {
	case reason == "":
		return ""
	case drift != "":
		return ", which was " + strings.ToLower(reason) + " (" + drift + ")"
	}
	return ", which was " + strings.ToLower(reason)
}
