package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aksdrift/audit"
	"aksdrift/diffing"
)

const (
	runningVersion diffing.Path = "properties.currentKubernetesVersion"
	askedVersion   diffing.Path = "properties.kubernetesVersion"
)

func versionSkew(f *facts) []hit {
	var hits []hit
	for _, p := range f.pools() {
		control := cmp.Or(p.cluster.State.Get(runningVersion).Text(), p.cluster.State.Get(askedVersion).Text())
		nodes := cmp.Or(p.Get("currentOrchestratorVersion").Text(), p.Get("orchestratorVersion").Text())
		behind, allowed := minorOf(control)-minorOf(nodes), supportedSkew(minorOf(control))
		if minorOf(nodes) == 0 || behind < allowed {
			continue
		}
		effect := "That is the most that AKS supports, so it blocks the next upgrade."
		if behind > allowed {
			effect = fmt.Sprintf("AKS supports no more than %d.", allowed)
		}
		origin := ""
		if upgrades := f.byPath[keyOf(p.root, runningVersion)]; len(upgrades) > 0 {
			origin = " (" + last(upgrades).origin() + ")"
		}
		hits = append(hits, hit{
			resource: p.cluster.ID, path: p.path.Member("orchestratorVersion"),
			events: f.cause(p.root, runningVersion, askedVersion, p.path.Member("orchestratorVersion")),
			message: fmt.Sprintf("Pool %s runs %s, %d minor versions behind the control plane's %s%s. %s",
				p.fullName(), nodes, behind, control, origin, effect),
			next:    "Upgrade the pool, which drains its nodes. If a tool such as Rancher or Terraform declares its version, raise it there.",
			command: poolCommand(p.cluster.ID, p.name, "upgrade", "--kubernetes-version", control),
		})
	}
	return hits
}

// minorOf returns 30 for 1.30.6, and 0 for what is no version.
func minorOf(version string) int {
	_, rest, _ := strings.Cut(version, ".")
	digits, _, _ := strings.Cut(rest, ".")
	minor, _ := strconv.Atoi(digits)
	return minor
}

// supportedSkew returns by how many minor versions a control plane may lead its pools.
func supportedSkew(minor int) int {
	if minor >= 28 {
		return 3
	}
	return 2
}

func stuckFailed(f *facts) []hit {
	var hits []hit
	for _, r := range f.Resources {
		if isFailed(r.State.Get("properties")) {
			hits = append(hits, f.stuck(r.ID, "")...)
			continue // Its pools fail with it, and mend with it.
		}
		for name, p := range r.State.Get(poolList).Items() {
			if isFailed(p) {
				hits = append(hits, f.stuck(r.ID, name)...)
			}
		}
	}
	return hits
}

func isFailed(properties diffing.Value) bool {
	return equalsFold(properties.Get("provisioningState").Text(), "Failed")
}

// stuck returns the hit for a resource, or a pool of it, whose state is Failed; or none if a write has mended it.
func (f *facts) stuck(resource, pool string) []hit {
	root, target := strings.ToLower(resource), resource
	h := hit{resource: resource, events: f.cause(root), next: "Mend the cause, then write the resource again from where it is declared."}
	if f.ID != "" && (root == f.ID || f.inNodeGroup(root)) {
		h.next, h.command = "Mend the cause, then reconcile the cluster with an update that changes nothing.", clusterCommand(f.ID, "update")
	}
	if pool != "" {
		target, h.path = resource+"/agentPools/"+pool, poolList.Item(pool)
		h.next, h.command = "Mend the cause, then reconcile the pool with an update that changes nothing.", poolCommand(resource, pool, "update")
	}
	writes := filter(f.histories[root], func(e *event) bool {
		return (e.Kind == audit.KindWrite || e.Kind == audit.KindAction) && e.Reason != audit.ReasonRunning &&
			(e.topLevel() || equalsFold(e.Resource, target) || e.Verdict == audit.Failed && pool == "")
	})
	if latest := last(writes); latest != nil && unreadSuccess(latest) {
		return nil
	}
	h.message = fmt.Sprintf("The latest known state of %s is Failed, and no write has succeeded since. It may be half updated.", named(target))
	if failure := last(filter(writes, func(e *event) bool { return e.Verdict == audit.Failed })); failure != nil {
		h.events = []*event{failure}
		h.message += fmt.Sprintf(" The last failure (%s): %s", failure.origin(), cmp.Or(clipped(failure.Error), "no error was logged."))
	}
	return []hit{h}
}

// unreadSuccess reports whether a write succeeded and no state has been read since, so that the known one is older.
func unreadSuccess(e *event) bool {
	return e.Kind == audit.KindWrite && e.succeeded() && e.Verdict == audit.Unknown &&
		slices.Contains([]string{audit.ReasonNoBody, audit.ReasonNoChange, audit.ReasonPending, diffing.Masked, diffing.Truncated}, e.Reason)
}
