package model

import (
	"cmp"
	"strings"

	"aksdrift/internal/arm"
)

// ActorKind tells what sort of writer an actor is.
type ActorKind string

// The kinds of actor.
const (
	ActorUser     ActorKind = "user"
	ActorApp      ActorKind = "app"
	ActorCluster  ActorKind = "cluster"  // the cluster's own identity: its cloud provider and autoscaler
	ActorPlatform ActorKind = "platform" // the AKS service
	ActorUnknown  ActorKind = "unknown"
)

// Actor is who made a write.
type Actor struct {
	ID   string    `json:"id"`
	Name string    `json:"name"`
	Kind ActorKind `json:"kind"`
	// AppID is the client's or application's ID.
	AppID string `json:"appId,omitempty"`
}

const (
	aksAppID  = "7319c514-987d-4e9b-ac3d-d38c4f427f4c"
	aksCaller = "Microsoft.ContainerService"
	// aksDisplayName is what the portal's download has in place of an ID.
	aksDisplayName = "AzureContainerService"

	policyAssignments = "microsoft.authorization/policyassignments"
)

var clients = map[string]string{
	"04b07795-8ddb-461a-bbee-02f9e1bf7b46": "Azure CLI",
	"1950a258-227b-4e31-a9cf-717495945fc2": "Azure PowerShell",
	"c44b4083-3bb0-49c1-b47d-974e53cbdf3c": "Azure portal",
}

// Actor names a caller by its own claims. Links may show later that an application is a cluster's identity.
func (c Caller) Actor() Actor {
	a := Actor{ID: c.ID, AppID: strings.ToLower(c.AppID)}
	switch {
	case a.AppID == aksAppID || strings.EqualFold(c.ID, aksCaller) || strings.EqualFold(c.ID, aksDisplayName):
		a.ID, a.Name, a.Kind = cmp.Or(c.ID, aksCaller), "AKS service", ActorPlatform
	case c.ID == "":
		a.Kind = ActorUnknown
	case arm.Type(c.Identity) == arm.TypeCluster:
		a.Name, a.Kind = identityName(c.Identity), ActorCluster
	case arm.Type(c.Identity) == policyAssignments:
		a.Name, a.Kind = "policy assignment "+arm.Name(c.Identity), ActorApp
	case c.Identity != "":
		a.Name, a.Kind = "managed identity "+arm.Name(c.Identity), ActorApp
	case c.Type == "user" || c.Type == "" && strings.Contains(c.ID, "@"):
		a.Name, a.Kind = c.ID, ActorUser
		if client := cmp.Or(clients[a.AppID], c.Client); client != "" {
			a.Name += " (" + client + ")"
		}
	default:
		a.Name, a.Kind = applicationName(c.ID), ActorApp
	}
	return a
}

func identityName(cluster string) string {
	return "identity of cluster " + strings.ToLower(arm.Name(cluster))
}

// AsIdentityOf returns an application as the cluster's own identity, which it has turned out to be. A name that tells
// more than its ID, such as that of a managed identity, stays.
func (a Actor) AsIdentityOf(cluster string) Actor {
	if a.Name == applicationName(a.ID) {
		a.Name = identityName(cluster)
	}
	a.Kind = ActorCluster
	return a
}

func applicationName(id string) string { return "application " + id }
