// Package arm holds the table of resource types, and takes Azure resource IDs apart. It keeps an ID's spelling,
// never fails, and returns "" for a part that an ID lacks.
// azcore's parser is not used, so that the pure packages need no SDK.
package arm

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Is reports whether text looks like a resource ID.
func Is(text string) bool {
	const prefix = "/subscriptions/"
	return len(text) > len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// BeginsWith reports whether a name begins with one of some prefixes. Like Resource Manager, it ignores letter case.
func BeginsWith(name string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		return len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix)
	})
}

// Subscription returns "/subscriptions/ID".
func Subscription(id string) string {
	if !Is(id) {
		return ""
	}
	return prefix(id, 2)
}

// Group returns the ID of the resource group.
func Group(id string) string {
	group := prefix(id, 4)
	if strings.Count(group, "/") == 4 && strings.EqualFold(Name(prefix(group, 3)), "resourceGroups") {
		return group
	}
	return ""
}

// Host returns the ID of the outermost resource that id is or lies under, such as the cluster of a node pool or a lock.
func Host(id string) string {
	if Group(id) == "" || strings.Count(id, "/") < hostSegments {
		return ""
	}
	return prefix(id, hostSegments)
}

// hostSegments are those of /subscriptions/S/resourceGroups/G/providers/P/TYPE/NAME.
const hostSegments = 8

// Root returns the ID of the top-level resource, at whose document the paths of changes begin. That is Host, but for
// a compared resource that its host's document does not show, such as a lock or a maintenance window, it is id itself.
func Root(id string) string {
	if segments := strings.Count(id, "/"); segments != hostSegments && segments%2 == 0 && Is(id) && TypeOf(id).HasOwnDocument() {
		return id
	}
	return Host(id)
}

// Key returns the one spelling of an ID by which it is looked up.
func Key(id string) string {
	id = strings.ToLower(id)
	if name := Name(id); withDashes(name) != name && TypeOf(id).NamedByGUID {
		return WithDashes(id)
	}
	return id
}

// Name returns the last segment.
func Name(id string) string { return id[strings.LastIndexByte(id, '/')+1:] }

// Type returns the lower-cased type, such as microsoft.network/loadbalancers/probes. For an extension
// resource, such as a role assignment, it is the extension's type.
func Type(id string) string {
	name := make([]byte, 0, 96)
	for _, rest, more := strings.Cut(id, "/"); more; {
		var key, value string
		if key, rest, more = strings.Cut(rest, "/"); !more {
			break
		}
		value, rest, more = strings.Cut(rest, "/")
		if strings.EqualFold(key, "providers") {
			name = append(name[:0], value...)
		} else if len(name) > 0 {
			name = append(append(name, '/'), key...)
		}
	}
	for i, c := range name { // Types are ASCII.
		if 'A' <= c && c <= 'Z' {
			name[i] += 'a' - 'A'
		}
	}
	return string(name)
}

// Scope returns what a resource is made on: the parent of a child, the resource that a lock or role assignment is
// attached to, or else the resource group or subscription.
func Scope(id string) string {
	parts := strings.Split(id, "/")
	end := max(0, len(parts)-2)
	if end >= 2 && strings.EqualFold(parts[end-2], "providers") {
		end -= 2
	}
	return strings.Join(parts[:end], "/")
}

// Short returns the names from the outermost resource down, such as shop/spot.
func Short(id string) string {
	if Host(id) == "" {
		return Name(id)
	}
	parts := strings.Split(id, "/")
	var names []string
	for i := 8; i < len(parts); i += 2 {
		if !strings.EqualFold(parts[i-1], "providers") {
			names = append(names, parts[i])
		}
	}
	return strings.Join(names, "/")
}

// Matches reports whether a user's name for a resource means the one with this ID. The name is the full ID, the last
// segment, the short name or group/short name, in any letter case; a * in it stands for any text without a slash.
func Matches(name, id string) bool {
	if id == "" {
		return false
	}
	name = strings.ToLower(strings.TrimSuffix(name, "/"))
	id = strings.ToLower(id)
	short := Short(id)
	return slices.ContainsFunc([]string{id, Name(id), short, Name(Group(id)) + "/" + short}, func(candidate string) bool {
		matched, _ := path.Match(name, candidate) // A malformed pattern matches only itself.
		return matched || name == candidate
	})
}

// Cluster returns the ID of the managed cluster with these names in the subscription of id.
func Cluster(id, group, name string) string {
	return Subscription(id) + "/resourceGroups/" + group + "/providers/Microsoft.ContainerService/managedClusters/" + name
}

// The lower-cased types that code refers to.
const (
	TypeCluster       = "microsoft.containerservice/managedclusters"
	TypePool          = TypeCluster + "/agentpools"
	TypeScaleSet      = "microsoft.compute/virtualmachinescalesets"
	TypeLoadBalancer  = "microsoft.network/loadbalancers"
	TypeAddress       = "microsoft.network/publicipaddresses"
	TypeSecurityGroup = "microsoft.network/networksecuritygroups"
	TypeRouteTable    = "microsoft.network/routetables"

	TypeScaleSetNode   = TypeScaleSet + "/virtualmachines"
	TypeMachine        = TypePool + "/machines"
	TypeVM             = "microsoft.compute/virtualmachines"
	TypeNetwork        = "microsoft.network/virtualnetworks"
	TypeRoleAssignment = "microsoft.authorization/roleassignments"
	TypeIdentity       = "microsoft.managedidentity/userassignedidentities"
	TypePrivateLink    = "microsoft.network/privatelinkservices"
	TypeGateway        = "microsoft.network/applicationgateways"
	TypeTags           = "microsoft.resources/tags"
	TypeLock           = "microsoft.authorization/locks"
)

func prefix(id string, segments int) string {
	end := 0
	for range segments {
		next := strings.IndexByte(id[min(end+1, len(id)):], '/')
		if next < 0 {
			return id
		}
		end += 1 + next
	}
	return id[:end]
}

// scaleSetName matches aks-POOL-12345678-vmss, and aksPOOL for a Windows pool, whose name has at most six characters.
var scaleSetName = regexp.MustCompile(`^aks-([a-z0-9]+)-\d+-vmss$|^aks([a-z][a-z0-9]{0,5})$`)

// PoolOfScaleSet returns the node pool that a scale set's name tells, for the ID of the scale set or of one of its
// nodes. It returns "" for any other ID.
func PoolOfScaleSet(id string) string {
	scaleSet := Host(id)
	if Type(scaleSet) != TypeScaleSet {
		return ""
	}
	match := scaleSetName.FindStringSubmatch(strings.ToLower(Name(scaleSet)))
	if match == nil {
		return ""
	}
	return match[1] + match[2]
}
