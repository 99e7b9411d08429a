package judge

import (
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

func (j *judge) link(subject, target string, basis model.LinkBasis) {
	l := model.Link{Subject: strings.ToLower(subject), Target: strings.ToLower(target), Basis: basis}
	if subject != "" && target != "" && !slices.Contains(j.Links, l) {
		j.Links = append(j.Links, l)
	}
}

func (j *judge) isCluster() bool { return arm.Type(j.key) == arm.TypeCluster }

// linkKey ties a history by its ID alone.
func (j *judge) linkKey() {
	if j.isCluster() {
		j.link(j.key, j.key, model.IsCluster)
	}
	// With more underscores, nothing tells where the group's name ends and the cluster's begins.
	if parts := strings.Split(arm.Name(arm.Group(j.key)), "_"); len(parts) == 4 && parts[0] == "mc" {
		j.link(j.key, arm.Cluster(j.key, parts[1], parts[2]), model.NamedAfterCluster)
	}
}

func (j *judge) linkCaller(c model.Caller) {
	if c.Identity != "" && arm.Type(c.Identity) == arm.TypeCluster {
		j.link(j.key, c.Identity, model.WrittenByCluster)
		j.link(c.ID, c.Identity, model.IsClusterIdentity)
	}
}

// linkState ties by the present state. Links are never dropped, so a deleted cluster keeps its node group's past.
func (j *judge) linkState() {
	state := j.State.Get("")
	described := arm.TypeOf(j.key)
	j.linkPrincipal(detailOf(j.key, state))
	if j.isCluster() {
		j.linkCluster(state, described.Links)
		return
	}
	tags, anyType := state.Get("tags"), arm.AnyType().Links
	group := tags.Get(diffing.Path(anyType.ClusterGroupTag)).Text()
	name := tags.Get(diffing.Path(anyType.ClusterNameTag)).Text()
	if group != "" && name != "" {
		j.link(j.key, arm.Cluster(j.key, group, name), model.TaggedWithCluster)
	}
	if list := described.Links.AttachedTo; list != "" {
		for subnet := range state.Get(diffing.Path(list)).Items() {
			j.link(j.key, subnet, model.ServesResource)
		}
	}
	for holder, used := range diffing.ResourcesUsedBy(j.key, "", state) {
		j.link(arm.Root(used), holder, model.ServesResource)
	}
}

func (j *judge) linkCluster(state diffing.Value, paths arm.Links) {
	if group := state.Get(diffing.Path(paths.NodeGroup)).Text(); group != "" {
		j.link(arm.Subscription(j.key)+"/resourceGroups/"+group, j.key, model.IsNodeGroup)
	}
	for _, id := range j.State.References() {
		j.linkReference(id)
	}
	for _, id := range diffing.TextsAt(state, paths.Identities) {
		// This stands in for the service principal of a cluster that has a managed identity.
		if !strings.EqualFold(id, "msi") {
			j.link(id, j.key, model.IsClusterIdentity)
		}
	}
	for _, id := range diffing.TextsAt(state, paths.NodeIdentities) {
		j.link(id, j.key, model.IsNodeIdentity)
	}
}

// linkPrincipal ties a role assignment to its principal, which its detail names.
func (j *judge) linkPrincipal(detail string) {
	_, principal := arm.Grant(detail)
	j.link(j.key, principal, model.AssignsRoleTo)
}

// linkChanges keeps what a resource no longer refers to, whose past is still its cluster's.
func (j *judge) linkChanges(changes []diffing.Change) {
	for _, c := range changes {
		for holder, used := range diffing.ResourcesUsedBy(j.key, c.Path, c.Before) {
			j.link(arm.Root(used), holder, model.ServesResource)
		}
	}
	if len(changes) == 0 || !j.isCluster() {
		return
	}
	for _, c := range changes {
		for _, value := range c.Before.Leaves("") {
			if arm.Is(value.Text()) {
				j.linkReference(value.Text())
			}
		}
	}
}

func (j *judge) linkReference(id string) {
	if host := arm.Host(id); host != "" && arm.Type(host) != arm.TypeCluster {
		j.link(id, j.key, model.ReferredToByCluster)
		j.link(host, j.key, model.ReferredToByCluster)
	}
}

// poolOf returns the node pool that a scale set runs, by its tags or else by its name.
func poolOf(key string, state *diffing.State) string {
	for _, tag := range arm.TypeOf(key).Links.PoolTags {
		if pool := state.Get("tags").Get(diffing.Path(tag)).Text(); pool != "" {
			return pool
		}
	}
	return arm.PoolOfScaleSet(key)
}
