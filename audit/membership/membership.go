// Package membership tells which clusters a history belongs to, from the links that judging found. It is pure.
package membership

import (
	"cmp"
	"slices"

	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// claim is one reason for a history to belong to a cluster.
type claim struct {
	cluster string
	basis   model.LinkBasis
}

// graph holds the links by what they start from.
type graph struct {
	// direct has the claims that name a cluster, by subject.
	direct map[string][]claim
	// serves has the resources whose clusters a subject shares, and principals those to which it assigns a role.
	serves, principals map[string][]string
	// identities has the clusters of each identity, and under those in each resource group and subscription.
	identities, under map[string][]claim
}

func newGraph(links []model.Link) graph {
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

// Assign gives each history its Cluster and SharedWith. The strongest claim decides.
func Assign(histories []model.History) {
	var links []model.Link
	for _, h := range histories {
		links = append(links, h.Links...)
	}
	g := newGraph(links)
	for i := range histories {
		h := &histories[i]
		if claims := g.claimsOn(h.Key, maxSteps); len(claims) > 0 {
			h.Cluster, h.SharedWith = ownerAndUsers(claims)
		}
	}
}

// maxSteps is the longest way to a cluster: from a lock to its public IP, the IP's NAT gateway, and that one's subnet.
const maxSteps = 3

// claimsOn returns the claims on a resource, also through at most this many others.
func (g graph) claimsOn(id string, steps int) []claim {
	claims := slices.Concat(g.direct[id], withBasis(g.direct[arm.Group(id)], model.IsNodeGroup))
	if root := arm.Root(id); root != id {
		// A cluster that refers to one subnet has nothing to do with the network's others.
		claims = append(claims, withBasis(g.direct[root], model.IsCluster, model.TaggedWithCluster, model.NamedAfterCluster)...)
	}
	for _, principal := range g.principals[id] {
		claims = append(claims, g.identities[principal]...)
	}
	served := g.serves[id]
	if scope := arm.Scope(id); arm.Root(id) == id {
		if arm.Host(scope) != "" {
			served = append(slices.Clip(served), scope)
		} else if arm.TypeOf(id).Links.Inherited {
			claims = append(claims, g.under[scope]...)
		}
	}
	if steps == 0 {
		return claims
	}
	for _, other := range served {
		for _, c := range g.claimsOn(other, steps-1) {
			claims = append(claims, claim{c.cluster, model.ServesResource})
		}
	}
	return claims
}

func withBasis(claims []claim, bases ...model.LinkBasis) []claim {
	return lists.Filter(claims, func(c claim) bool { return slices.Contains(bases, c.basis) })
}

func ownerAndUsers(claims []claim) (owner string, users []string) {
	owner = slices.MinFunc(claims, func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.basis, b.basis), cmp.Compare(a.cluster, b.cluster))
	}).cluster
	users = lists.Map(withBasis(claims, model.ReferredToByCluster, model.ServesResource), func(c claim) string { return c.cluster })
	return owner, lists.Filter(lists.Distinct(users), func(cluster string) bool { return cluster != owner })
}
