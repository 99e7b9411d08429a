package decode

import (
	"github.com/go-json-experiment/json"

	"aksdrift/internal/arm"
	"aksdrift/model"
)

// detail returns the phrase that the table of types takes from a row's bodies, which need not be kept for it.
func (r *row) detail(kind model.Kind, resource, operation string) string {
	described := arm.TypeOf(resource)
	switch {
	case kind == model.KindAction:
		return described.NodesNamedIn(r.plain(r.values[requestBody]))
	case len(described.Detail) == 0 || arm.WritesTags(operation) || arm.ActionOf(operation).IsAccess():
		return ""
	}
	for _, document := range [][]byte{r.plain(r.values[responseBody]), r.plain(r.values[requestBody]), r.flatAssignment()} {
		if detail := described.DetailOf(document); detail != "" {
			return brief(detail)
		}
	}
	return ""
}

// flatAssignment returns as a document the role assignment that a group's deletion tells of in the row's own fields.
func (r *row) flatAssignment() []byte {
	if !r.has(assignedPrincipal) {
		return nil
	}
	properties := map[string]string{"principalId": r.text(assignedPrincipal), "roleDefinitionId": r.text(assignedRole)}
	document, _ := json.Marshal(map[string]map[string]string{"properties": properties}) // The texts are valid UTF-8.
	return document
}
