package synthetic

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"time"
)

const (
	subscriptionID = "5b1f0000-0000-4000-8000-00000000c0de"
	subscription   = "/subscriptions/" + subscriptionID
	location       = "westeurope"

	aksAppID    = "7319c514-987d-4e9b-ac3d-d38c4f427f4c"
	cliAppID    = "04b07795-8ddb-461a-bbee-02f9e1bf7b46"
	portalAppID = "c44b4083-3bb0-49c1-b47d-974e53cbdf3c"
)

// object is a JSON object. It is written with its members sorted.
type object map[string]any

// encode cannot fail on what this package builds: objects, lists, text and numbers.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// quote returns a document as the JSON string in which the log carries it.
func quote(document object) []byte { return encode(string(encode(document))) }

// guid derives a GUID from a name.
func guid(name ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, name...))
	return fmt.Sprintf("%x-%x-4%03x-8%03x-%x", sum[:4], sum[4:6], sum[6], sum[7], sum[8:14])
}

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.0000000Z") }

func reference(id string) object { return object{"id": id} }

// typeOf returns the type that an ID names, such as Microsoft.Network/loadBalancers/probes.
func typeOf(id string) string {
	_, rest, _ := strings.Cut(id, "/providers/")
	steps := strings.Split(rest, "/")
	kind := steps[0]
	for i := 1; i < len(steps); i += 2 {
		kind += "/" + steps[i]
	}
	return kind
}

func groupOf(id string) string { return strings.Split(id, "/")[4] }

// resource wraps properties in the members that every resource and child has.
func resource(id string, properties object) object {
	properties["provisioningState"] = "Succeeded"
	return object{"id": id, "name": path.Base(id), "type": typeOf(id), "properties": properties}
}

// site is a cluster's name, from which its IDs follow.
type site string

func (s site) group() string     { return "rg-" + string(s) }
func (s site) nodeGroup() string { return fmt.Sprintf("MC_%s_%s_%s", s.group(), s, location) }

func (s site) clusterID() string {
	return fmt.Sprintf("%s/resourceGroups/%s/providers/Microsoft.ContainerService/managedClusters/%s", subscription, s.group(), s)
}

// nodeResource returns the ID of a resource in the node group.
func (s site) nodeResource(kind, name string) string {
	return fmt.Sprintf("%s/resourceGroups/%s/providers/%s/%s", subscription, s.nodeGroup(), kind, name)
}

func (s site) balancerID() string {
	return s.nodeResource("Microsoft.Network/loadBalancers", "kubernetes")
}

func (s site) addressID(name string) string {
	return s.nodeResource("Microsoft.Network/publicIPAddresses", name)
}

func (s site) tags() object {
	return object{"aks-managed-cluster-name": string(s), "aks-managed-cluster-rg": s.group()}
}

// caller is who makes a write: a person if the ID is a sign-in name, and else an application.
type caller struct {
	id, appID string
	// identity is the resource whose managed identity the caller is.
	identity string
}

func application(name string) caller { return caller{id: guid(name), appID: guid(name, "app")} }

func managedIdentity(name string) caller {
	c := application(name)
	c.identity = subscription + "/resourcegroups/rg-management/providers/Microsoft.ManagedIdentity/userAssignedIdentities/" + name
	return c
}

// identity is what the cluster's cloud provider and autoscaler sign in as.
func (s site) identity() caller {
	c := application(string(s))
	c.identity = s.clusterID()
	return c
}

func (c caller) person() bool { return strings.Contains(c.id, "@") }

func (c caller) claims() object {
	const objectID = "http://schemas.microsoft.com/identity/claims/objectidentifier"
	claims := object{"appid": c.appID, "idtyp": "app", objectID: c.id}
	if c.person() {
		claims["idtyp"], claims[objectID] = "user", guid(c.id)
		claims["http://schemas.xmlsoap.org/ws/2005/05/identity/claims/upn"] = c.id
	}
	if c.identity != "" {
		claims["xms_mirid"] = c.identity
	}
	return claims
}
