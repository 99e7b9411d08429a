package findings

import (
	"strings"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
)

var (
	// kubernetesTags begin the tags that the cloud provider, the autoscaler and kops use in any cluster.
	kubernetesTags = []string{"k8s-azure-", "kubernetes-cluster-name", "kops.k8s.io_", "k8s.io_"}
	nodeGroupTags  = []string{"aks-managed-cluster-name", "aks-managed-poolName"}
)

// scope tells which resources are a cluster's. All IDs are lower-cased.
type scope struct {
	cluster string
	// statedGroup is the name of the node resource group, if the cluster's state is known.
	statedGroup string
	// nodeGroups have resources with AKS's tags.
	nodeGroups map[string]bool
	// tagged are the resources of self-managed clusters.
	tagged map[string]bool
}

func scopeOf(h *timeline.Timeline) scope {
	s := scope{cluster: h.Cluster, nodeGroups: map[string]bool{}, tagged: map[string]bool{}}
	for _, e := range h.Entries {
		if !e.LastState.IsZero() {
			s.add(e.Root, e.LastState)
		}
	}
	for _, r := range h.Resources {
		s.add(strings.ToLower(r.ID), r.State.Get(""))
	}
	return s
}

func (s *scope) add(root string, state diffing.Value) {
	if group := state.Get("properties.nodeResourceGroup").Text(); group != "" && root == s.cluster {
		s.statedGroup = group
	}
	for tag := range state.Get("tags").Items() {
		if equalsFold(tag, nodeGroupTags...) {
			s.nodeGroups[arm.Group(root)] = true
		}
		if arm.BeginsWith(tag, arm.SelfManagedTags()...) || arm.BeginsWith(tag, kubernetesTags...) {
			s.tagged[root] = true
		}
	}
	for name := range state.Get("properties.frontendIPConfigurations").Items() {
		if timeline.ServiceKey(name) != "" {
			s.tagged[root] = true
		}
	}
}

func (s scope) isNodeGroup(group string) bool {
	if s.statedGroup != "" {
		return equalsFold(arm.Name(group), s.statedGroup)
	}
	return arm.BeginsWith(arm.Name(group), "MC_") || s.nodeGroups[group]
}

// ofCluster reports whether a resource can have findings.
func (f *facts) ofCluster(resource string) bool {
	return f.Cluster != "" || f.inNodeGroup(resource) || f.scope.tagged[strings.ToLower(arm.Root(resource))]
}

// OfCluster reports whether a timeline is of an AKS cluster or has resources of a self-managed one. Any other raises no
// findings.
func OfCluster(h *timeline.Timeline) bool {
	if h.Cluster != "" {
		return true
	}
	s := scopeOf(h)
	inNodeGroup := len(h.Entries) > 0 && s.isNodeGroup(arm.Group(h.Entries[0].Root))
	return inNodeGroup || len(s.nodeGroups) > 0 || len(s.tagged) > 0
}
