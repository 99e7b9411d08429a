package model

import (
	"strings"

	"aksdrift/internal/arm"
)

const (
	resourceHealth  = "microsoft.resourcehealth/"
	serviceHealth   = "microsoft.servicehealth/"
	groupOperations = "microsoft.resources/subscriptions/resourcegroups/"
)

// KindOf tells what kind of entry a row belongs to, and false for a row that is skipped.
func KindOf(resource, operation string) (Kind, bool) {
	described := arm.TypeOf(resource)
	verb := VerbOf(operation)
	action := arm.ActionOf(operation)
	switch {
	case !arm.Is(resource):
		return "", false
	case arm.BeginsWith(operation, serviceHealth):
		return KindContext, true
	case arm.BeginsWith(operation, resourceHealth):
		return KindContext, described.Mode != arm.Listed || arm.Type(resource) == arm.TypeScaleSetNode
	case verb == "" || !actsOn(operation, resource):
		return "", false
	case action.IsAccess() && action.Effect != arm.ResetsSecrets:
		return KindContext, true // It changes no state, so no change may be laid to it.
	case action.Effect == "" && arm.BeginsWith(verb, arm.AnyType().ReadingActions...):
		return "", false
	case arm.Type(resource) == arm.TypeScaleSetNode && verb != VerbWrite:
		return KindAction, true // It may move its scale set's capacity. A write nearly always attaches a disk.
	case described.Mode != arm.Compared:
		// What lies in no resource group cannot belong to a cluster.
		return KindContext, arm.Group(resource) != ""
	case verb == VerbWrite || verb == VerbDelete:
		return KindWrite, true
	}
	return KindAction, true
}

// actsOn tells an operation on a resource from a row that only mentions it, such as a policy's verdict or advice.
func actsOn(operation, resource string) bool {
	if arm.BeginsWith(operation, arm.AnyType().IgnoredOperations...) {
		return false
	}
	provider, _, _ := strings.Cut(arm.Type(resource), "/")
	if provider == "" && arm.BeginsWith(operation, groupOperations) {
		return true
	}
	return arm.BeginsWith(operation, provider+"/") || arm.WritesTags(operation)
}

// HistoryOf returns the key of the history that evidence on a resource belongs to: mostly the lower-cased ID of
// the top-level resource.
func HistoryOf(resource string) string {
	resource = arm.Key(resource)
	switch root := arm.Root(resource); {
	case root == "":
		return resource
	case arm.TypeOf(root).Mode == arm.Node:
		return arm.Group(root) // These come and go by the thousand, so those of a resource group share a history.
	default:
		return root
	}
}

// The verbs of the operations that are no action.
const (
	VerbWrite  = "write"
	VerbDelete = "delete"
)

// VerbOf returns write, delete or "NAME/action", in lower case; or "" for any other operation. To delete a
// resource's tags is a write on that resource.
func VerbOf(operation string) string {
	if arm.WritesTags(operation) {
		return VerbWrite
	}
	operation = strings.ToLower(operation)
	switch last := arm.Name(operation); last {
	case VerbWrite, VerbDelete:
		return last
	case "action":
		return arm.Name(strings.TrimSuffix(operation, "/action")) + "/action"
	}
	return ""
}
