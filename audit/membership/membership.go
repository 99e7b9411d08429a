// Package membership tells which clusters a history belongs to, from the links that judging found. It is pure.
package membership

import (
	"cmp"
	"slices"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Link is an model.Link with the key of the history in which it was found.
type Link struct {
	History string
	model.Link
}

// Membership is the clusters of one history.
type Membership struct {
	// Cluster is the key of the cluster that the history belongs to, or empty.
	Cluster string
	// SharedWith are other clusters that use it too.
	SharedWith []string
}

// claim is one ground for a history to belong to a cluster.
type claim struct {
	cluster string
	basis   model.LinkBasis
}

// graph holds the links by what they start from.
type graph struct {
	// direct has the ties that name a cluster, by subject.
	direct map[string][]claim
	// serves has the resources whose clusters a subject shares, and principals those to which it assigns a role.
	serves, principals map[string][]string
	// identities has the clusters of each identity, and under those in each resource group and subscription.
	identities, under map[string][]claim
}

func newGraph(links []Link) graph {
	g := graph{
		direct: map[string][]claim{}, identities: map[string][]claim{}, under: map[string][]claim{},
		serves: map[string][]string{}, principals: map[string][]string{},
	}
	for _, l := range links {
		switch l.Basis {
		case model.ServesResource:
			g.serves[l.Subject] = append(g.serves[l.Subject], l.Target)
		case model.AssignsRoleTo:
			g.principals[l.Subject] = append(g.principals[l.Subject], l.Target)
		case model.IsClusterIdentity, model.IsNodeIdentity:
			// A role on a shared subnet belongs first to the cluster that has it.
			g.identities[l.Subject] = append(g.identities[l.Subject], claim{l.Target, model.WrittenByCluster})
		default:
			g.direct[l.Subject] = append(g.direct[l.Subject], claim{l.Target, l.Basis})
		}
		if l.Basis == model.IsCluster {
			for _, scope := range []string{arm.Group(l.Target), arm.Subscription(l.Target)} {
				g.under[scope] = append(g.under[scope], claim{l.Target, model.ServesResource})
			}
		}
	}
	return g
}

// Resolve returns the membership of each of the histories that has one. The strongest tie decides.
func Resolve(keys []string, links []Link) map[string]Membership {
	g := newGraph(links)
	all := map[string]Membership{}
	for _, key := range keys {
		if ties := g.claimsOn(key, maxSteps); len(ties) > 0 {
			all[key] = membership(ties)
		}
	}
	return all
}

// maxSteps is the longest way to a cluster: from a lock to its public IP, the IP's NAT gateway, and that one's subnet.
const maxSteps = 3

// claimsOn returns the ties of a resource, also through at most this many others.
func (g graph) claimsOn(id string, steps int) []claim {
	ties := slices.Concat(g.direct[id], withBasis(g.direct[arm.Group(id)], model.IsNodeGroup))
	if root := arm.Root(id); root != id {
		// A cluster that refers to one subnet has nothing to do with the network's others.
		ties = append(ties, withBasis(g.direct[root], model.IsCluster, model.TaggedWithCluster, model.NamedAfterCluster)...)
	}
	for _, principal := range g.principals[id] {
		ties = append(ties, g.identities[principal]...)
	}
	served := g.serves[id]
	if scope := arm.Scope(id); arm.Root(id) == id {
		if arm.Host(scope) != "" {
			served = append(slices.Clip(served), scope)
		} else if arm.TypeOf(id).Links.Inherited {
			ties = append(ties, g.under[scope]...)
		}
	}
	if steps == 0 {
		return ties
	}
	for _, other := range served {
		for _, t := range g.claimsOn(other, steps-1) {
			ties = append(ties, claim{t.cluster, model.ServesResource})
		}
	}
	return ties
}

func withBasis(ties []claim, grounds ...model.LinkBasis) []claim {
	return lists.Filter(ties, func(t claim) bool { return slices.Contains(grounds, t.basis) })
}

func membership(ties []claim) Membership {
	owner := slices.MinFunc(ties, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.basis, b.basis), cmp.Compare(a.cluster, b.cluster))
	}).cluster
	users := lists.Map(withBasis(ties, model.ReferredToByCluster, model.ServesResource), func(t claim) string { return t.cluster })
	return Membership{owner, lists.Filter(lists.Distinct(users), func(cluster string) bool { return cluster != owner })}
}

// Analyses returns the keys of the analyses that see a history: its clusters, or else its resource group or
// subscription. The first one marks its entries. There is none for a history that is not shown, such as a VM outside
// any cluster, which is stored only in case a cluster turns out to use it.
func (m Membership) Analyses(history string) []string {
	switch {
	case m.Cluster != "":
		return append([]string{m.Cluster}, m.SharedWith...)
	case history == arm.Subscription(history):
		return []string{history}
	case diffing.Audited(history):
		return []string{cmp.Or(arm.Group(history), arm.Subscription(history))}
	}
	return nil
}
