package desired

import (
	"cmp"
	"regexp"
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
)

// Where a cluster shows its pools and its add-ons.
const (
	poolsPath  diffing.Path = "properties.agentPoolProfiles"
	addOnsPath diffing.Path = "properties.addonProfiles"
)

// declaration is what one resource in a file asks of one cluster.
type declaration struct {
	source string
	// name is the resource's name in its file.
	name    string
	cluster address
	// whole tells that it declares the cluster, rather than a pool or some settings.
	whole bool
	// fromTemplate tells that Resource Manager would deploy it as a whole cluster, and planned that Terraform would apply it.
	fromTemplate, planned bool
	// body has the shape of a cluster in Resource Manager, also where it holds only a pool. It is nil for a linked
	// template.
	body object
	// skipped holds the fields that have no place in body.
	skipped []diffing.Reason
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
