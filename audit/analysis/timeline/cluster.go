package timeline

import (
	"cmp"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// The paths that several passes read.
const (
	Pools                  = diffing.Pools
	AnyPool                = Pools + "[*]"
	AnyCount               = AnyPool + ".count"
	Capacity  diffing.Path = "sku.capacity"
	PowerCode diffing.Path = "properties.powerState.code"
	AnyRoute  diffing.Path = "properties.routes[*]"
	// AnyInterface and Image are of a scale set.
	AnyInterface diffing.Path = "properties.virtualMachineProfile.networkProfile.networkInterfaceConfigurations[*]"
	Image        diffing.Path = "properties.virtualMachineProfile.storageProfile.imageReference"
)

// PoolAt returns a setting of one of the cluster's node pools at a time.
func (h *Timeline) PoolAt(pool string, setting diffing.Path, t model.Time) diffing.Value {
	return h.ValueAt(h.Cluster, Pools.Item(pool)+"."+setting, t)
}

// Autoscaled reports whether AKS's autoscaler was on for a node pool at a time.
func (h *Timeline) Autoscaled(pool string, t model.Time) bool {
	return h.PoolAt(pool, "enableAutoScaling", t).Bool()
}

// FixedSize reports whether AKS's autoscaler is known to have been off for a node pool at a time.
func (h *Timeline) FixedSize(pool string, t model.Time) bool {
	return !h.Autoscaled(pool, t) && !h.PoolAt(pool, "vmSize", t).IsZero()
}

// ScaleSetOf returns the root of a node pool's scale set, or "".
func (h *Timeline) ScaleSetOf(pool string) string { return h.scaleSets[strings.ToLower(pool)] }

// PoolOf returns the node pool that a scale set runs, or "".
func (h *Timeline) PoolOf(scaleSet string) string {
	return cmp.Or(h.pools[scaleSet], arm.PoolOfScaleSet(scaleSet))
}

// PoolVersions are the settings of a node pool that an upgrade moves.
var PoolVersions = []diffing.Path{"orchestratorVersion", "currentOrchestratorVersion", "nodeImageVersion"}

// Upgrading reports whether a node pool's version or image moved, or an action upgraded it, at about a time.
func (h *Timeline) Upgrading(pool string, t model.Time) bool {
	for _, setting := range PoolVersions {
		if len(Around(h.EditsOf(h.Cluster, Pools.Item(pool)+"."+setting), t, LongestUpgrade)) > 0 {
			return true
		}
	}
	return len(Around(h.upgrades[strings.ToLower(pool)], t, LongestUpgrade)) > 0
}

// StopsAndStarts returns the actions that stopped or started the cluster.
func (h *Timeline) StopsAndStarts() []*Entry { return h.power }

// Stopped reports whether the cluster was stopped, or stopping, at about a time.
func (h *Timeline) Stopped(t model.Time) bool {
	for _, moment := range []model.Time{t, t.Add(Lag)} {
		actions, _ := SplitAt(h.power, moment)
		action := lists.Last(actions)
		// A state that was read after the last logged action is the newer word.
		if edits, _ := SplitAt(h.EditsOf(h.Cluster, PowerCode), moment); len(edits) > 0 && action != nil {
			if lists.Last(edits).Entry.Order > action.Order {
				action = nil
			}
		}
		if action != nil && action.Does(arm.Stops) {
			return true
		}
		if action == nil && strings.EqualFold(h.ValueAt(h.Cluster, PowerCode, moment).Text(), "Stopped") {
			return true
		}
	}
	return false
}

// IsOwn reports whether an actor is AKS, or is known to be the cluster's own identity or its gateway add-on.
func (h *Timeline) IsOwn(actor model.Actor) bool {
	switch actor.Kind {
	case model.ActorPlatform, model.ActorCluster:
		return true
	case model.ActorApp:
		return slices.ContainsFunc(h.Identities, func(id string) bool {
			return strings.EqualFold(id, actor.ID) || strings.EqualFold(id, actor.AppID)
		}) || h.IsGatewayAddOn(actor)
	}
	return false
}

const gatewayAddOn diffing.Path = "properties.addonProfiles.ingressApplicationGateway.identity.objectId"

// IsGatewayAddOn reports whether an actor is the add-on that writes the cluster's ingresses into an application gateway.
func (h *Timeline) IsGatewayAddOn(actor model.Actor) bool {
	return actor.ID != "" && slices.ContainsFunc(h.gatewayAddOns, func(id string) bool { return strings.EqualFold(id, actor.ID) })
}

// findGatewayAddOns returns each object ID that the add-on has had.
func (h *Timeline) findGatewayAddOns() []string {
	ids := []string{h.Latest(h.Cluster, gatewayAddOn).Text()}
	for _, m := range h.Find(arm.TypeCluster, "properties.addonProfiles.ingressApplicationGateway") {
		ids = append(ids, h.ValueAt(h.Cluster, gatewayAddOn, m.When()-1).Text())
	}
	return ids
}

// MayBeOwn is IsOwn, but also holds for an unknown actor, and for any application if the cluster's identity is not known.
func (h *Timeline) MayBeOwn(actor model.Actor) bool {
	return actor.ID == "" || actor.Kind == model.ActorUnknown || h.IsOwn(actor) ||
		actor.Kind == model.ActorApp && len(h.Identities) == 0
}

// ClusterID returns the cluster's ID as Azure spells it, or "" for a resource group that is tied to none.
func (h *Timeline) ClusterID() string {
	for _, r := range h.Existing(arm.TypeCluster) {
		return r.ID
	}
	if deletion := lists.Last(h.Lives(h.Cluster)); deletion != nil {
		return deletion.Resource
	}
	return h.Cluster
}
