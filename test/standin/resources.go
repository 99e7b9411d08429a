package standin

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"

	"aksdrift/internal/arm"
)

func (e exchange) resourceManager() {
	switch rest := strings.TrimPrefix(e.Path, e.scope); {
	case e.Path == "/subscriptions":
		e.list(e.distinct(func(id string) string { return arm.Name(arm.Subscription(id)) }, "subscriptionId")...)
	case e.Path == "/tenants":
		e.list()
	case rest == "/resourcegroups":
		e.list(e.distinct(groupOf, "name")...)
	case rest == "/providers/microsoft.authorization/permissions" && e.ReaderOn == nil:
		e.permissions()
	case rest == "/providers/microsoft.insights/diagnosticsettings" && e.Exports:
		e.list(object{"properties": object{"workspaceId": workspaceResource,
			"logs": []object{{"category": "Administrative", "enabled": true}}}})
	case e.Path == workspaceResource:
		reply(e.out, object{"properties": object{"customerId": Workspace}})
	case groupOf(e.Path) != "" && !e.canRead(groupOf(e.Path)):
		Refuse(e.out, http.StatusForbidden, "AuthorizationFailed")
	case e.lacksVersion():
	case strings.Count(e.Path, "/")%2 == 0:
		e.resource()
	default:
		e.resourcesOfType()
	}
}

func (e exchange) permissions() {
	actions := e.Actions
	if actions == nil {
		actions = []string{"*/read"}
	}
	e.list(object{"actions": actions, "notActions": []string{}})
}

// lacksVersion refuses a request under an API version that the cloud does not have.
func (e exchange) lacksVersion() bool {
	versions := e.Versions[arm.Type(e.Path+"/name")]
	if versions == nil || slices.Contains(versions, e.raw.URL.Query().Get("api-version")) {
		return false
	}
	return refuseWith(e.out, http.StatusBadRequest, object{
		"code":    "NoRegisteredProviderFound",
		"message": "No registered resource provider found. The supported api-versions are '" + strings.Join(versions, ", ") + "'.",
	})
}

func (e exchange) readableIDs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(e.Resources)), func(id string) bool { return !e.canRead(groupOf(id)) })
}

// distinct lists one part of the readable resources' IDs, as objects with that one member.
func (e exchange) distinct(part func(id string) string, member string) []any {
	names := map[string]bool{}
	for _, id := range e.readableIDs() {
		if hasPrefixFold(id, e.scope) {
			names[part(id)] = true
		}
	}
	var items []any
	for _, name := range slices.Sorted(maps.Keys(names)) {
		items = append(items, object{member: name})
	}
	return items
}

func (e exchange) resource() {
	for id, document := range e.Resources {
		if strings.EqualFold(id, e.Path) {
			_, _ = e.out.Write([]byte(document))
			return
		}
	}
	ownCodes := map[string]string{arm.TypeRoleAssignment: "RoleAssignmentNotFound", arm.TypeLock: "LockNotFound"}
	Refuse(e.out, http.StatusNotFound, cmp.Or(ownCodes[arm.Type(e.Path)], "ResourceNotFound"))
}

func (e exchange) resourcesOfType() {
	scope, kind, _ := strings.Cut(e.Path, "/providers/")
	var documents []any
	for _, id := range e.readableIDs() {
		isChild := strings.EqualFold(id, e.Path+"/"+arm.Name(id))
		if (isChild || hasPrefixFold(id, scope+"/") && arm.Type(id) == kind) && !slices.Contains(e.Unlisted, id) {
			documents = append(documents, json.RawMessage(e.Resources[id]))
		}
	}
	e.list(documents...)
}
