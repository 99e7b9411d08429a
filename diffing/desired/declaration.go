package desired

import (
	"cmp"
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
)

// Why a declared field was not checked, beyond the reasons that diffing gives.
const (
	reasonUnmapped     = "unmapped"
	reasonExpression   = "expression"
	reasonNoValue      = "no-value"
	reasonSecret       = "secret"
	reasonNotYetKnown  = "not-yet-known"
	reasonReference    = "reference"
	reasonTooLarge     = "too-large"
	reasonUntied       = "untied"
	reasonPoolsUnclear = "pools-not-all-known"
	reasonNotCompared  = "not-compared"
	reasonNotPlanned   = "not-planned"
	reasonUndeclared   = "undeclared"
	reasonOnlyEmpty    = "only-empty"
	reasonOldPlan      = "newer-than-plan"
	reasonOldStore     = "older-than-plan"
)

// Why a difference, or a whole resource, is left out.
const (
	AddedByAKS = "added-by-aks"
	NoCluster  = "no-cluster"
)

// Where a cluster shows its pools and its add-ons.
const (
	poolsPath               = diffing.Pools
	addOnsPath diffing.Path = "properties.addonProfiles"
)

// declaration is what one resource in a file asks of Azure.
type declaration struct {
	source string
	// name is the resource's name in its file.
	name    string
	cluster address
	// other is set, in the place of cluster, for a resource that is no cluster or pool, or that cannot be read as one.
	other *other
	// verdict is a plan's own comparison.
	verdict *verdict
	// whole tells that it declares the cluster, rather than a pool or some settings.
	whole bool
	// fromTemplate tells that Resource Manager would deploy it as a whole cluster, and planned that Terraform would apply it.
	fromTemplate, planned bool
	// body has the resource's shape in Resource Manager, and a cluster's where it holds only a pool. It is nil for a linked
	// template, and for another resource that cannot be read.
	body object
	// flattened tells that the properties in body, its items' too, are lifted to the top.
	flattened bool
	// skipped holds the fields that have no place in body.
	skipped []diffing.Reason
}

// other is as much as a file tells of which resource it means. Its IDs may have unknown parts.
type other struct {
	id string
	// madeOn are the IDs of what it is attached to, and principals those that it may be for.
	madeOn, principals []string
	// isLead tells that id is that of a resource by which it was tied to a cluster, and not its own.
	isLead bool
	// isGuess tells that id has a Kubernetes name in the place of Azure's.
	isGuess bool
}

func (d declaration) isOfCluster() bool {
	return d.other == nil || !d.other.isLead && arm.Type(d.other.id) == arm.TypeCluster
}

// address is as much as a file tells of which cluster it means.
type address struct {
	subscription string // as /subscriptions/ID
	group, name  string
	// A guess is a Kubernetes name, which need not be the name in Azure.
	groupGuess, nameGuess string
}

// addressOf takes apart the ID of a group, a cluster or a pool.
func addressOf(id string) address {
	return address{subscription: arm.Subscription(id), group: arm.Name(arm.Group(id)), name: arm.Name(arm.Root(id))}
}

// groupID returns the ID of the resource group, as far as it is known.
func (a address) groupID() string {
	return cmp.Or(a.subscription, "/subscriptions/"+unknownPart) + "/resourceGroups/" + cmp.Or(a.group, unknownPart)
}

// id returns the cluster's ID, with a question mark for what is not known.
func (a address) id() string {
	return printable(arm.Cluster(a.groupID(), cmp.Or(a.group, unknownPart), cmp.Or(a.name, unknownPart)))
}

// idIn returns the ID of a resource of some type, with a name such as hub/nodes, that is made on a group or another resource.
func idIn(scope, kind, name string) string {
	segments, names := strings.Split(kind, "/"), strings.Split(name, "/")
	if len(names) != len(segments)-1 {
		names = slices.Repeat([]string{unknownPart}, len(segments)-1) // An unknown part may hold any number of slashes.
	}
	id := scope + "/providers/" + segments[0]
	for i, segment := range segments[1:] {
		id += "/" + segment + "/" + names[i]
	}
	return id
}

func (a address) String() string {
	return strings.TrimPrefix(a.group+"/", "/") + cmp.Or(a.name, a.nameGuess)
}

// poolBody returns a cluster's body that holds one pool.
func poolBody(pool any) object {
	body := object{}
	body.fill(string(poolsPath), []any{pool})
	return body
}

// The values that a body may hold beside JSON's.
type (
	// named is a value that its file calls by another name than Azure does.
	named struct {
		name  string
		value any
	}
	// unchecked stands for a value that cannot be known, or must not be shown.
	unchecked struct {
		reason string
		// partial is what is known of a text, with unknownPart for each part that is not.
		partial string
		// digest tells one secret from another.
		digest [sha256.Size]byte
	}
	// membership asks only that a list hold an item, or that it not.
	membership struct {
		item string
		held bool
	}
	// additional asks only that a map, such as tags, hold these entries beside its others.
	additional object
	// aksDefault asks for nothing. It is the value that AKS fills in for a field that is left unset.
	aksDefault string
	// localID is a resource ID without its subscription, which is taken to be the cluster's.
	localID string
	// identities are the IDs of managed identities, which Azure wants as the keys of an object.
	identities []any
)

// MarshalJSON gives the mask that Azure itself uses.
func (unchecked) MarshalJSON() ([]byte, error) { return []byte(`"******"`), nil }

// uncheckedWhere returns a copy of a value in which each text that matches a pattern is unchecked.
func uncheckedWhere(value any, pattern *regexp.Regexp, reason string) any {
	switch value := value.(type) {
	case string:
		if pattern.MatchString(value) {
			return unchecked{reason: reason}
		}
	case []any:
		return lists.Map(value, func(item any) any { return uncheckedWhere(item, pattern, reason) })
	case object:
		members := object{}
		for name, member := range value {
			members[name] = uncheckedWhere(member, pattern, reason)
		}
		return members
	}
	return value
}

// unknownPart stands in a text for a part that could not be evaluated. In the name "<unknownPart>/spot" the pool is
// known although its cluster is not.
const unknownPart = "\x00"

// partialText returns the text of a value, as far as it is known.
func partialText(value any) string {
	if u, ok := value.(unchecked); ok {
		return cmp.Or(u.partial, unknownPart)
	}
	return asText(value)
}

// fullText returns a text that has no unknown part, and else "".
func fullText(partial string) string {
	if strings.Contains(partial, unknownPart) {
		return ""
	}
	return partial
}

// printable returns a text with a question mark for each unknown part.
func printable(partial string) string { return strings.ReplaceAll(partial, unknownPart, "?") }
