package decode

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"

	"aksdrift/internal/arm"
	"aksdrift/model"
)

// policyEffects are those by which Azure Policy does something. Audits do nothing.
var policyEffects = map[string]model.SignalAction{
	"modify": model.PolicyModified, "append": model.PolicyModified, "deny": model.PolicyDenied, "denyaction": model.PolicyDenied,
	"deployifnotexists": model.PolicyDeployed,
}

// signals returns what a row of a deployment or of Azure Policy tells, without its time.
func (r *row) signals(resource, operation string) []model.Signal {
	correlation := r.correlation()
	if correlation == "" || !arm.Is(resource) {
		return nil
	}
	operation = strings.ToLower(operation)
	// In the portal's download an operation has only its display name, such as "'deny' Policy action."
	name := strings.ToLower(r.label(operationName))
	if effect, found := strings.CutSuffix(strings.TrimSuffix(name, "."), " policy action"); found && operation == "" {
		operation = "microsoft.authorization/policies/" + strings.Trim(effect, "'") + "/action"
	}
	if effect, found := strings.CutPrefix(operation, "microsoft.authorization/policies/"); found {
		return r.policySignals(resource, strings.TrimSuffix(effect, "/action"))
	}
	if operation != "microsoft.resources/deployments/write" || r.status() == model.Accepted {
		return nil
	}
	return []model.Signal{{
		Kind: model.CauseDeployment, Action: model.Deployed, Resource: strings.ToLower(arm.Subscription(resource)),
		Correlation: correlation, Name: brief(arm.Name(resource)), Caller: r.caller(),
	}}
}

// policySignals returns one signal for each assignment, or one with no name where the row lists none.
func (r *row) policySignals(resource, effect string) []model.Signal {
	_, followed := model.KindOf(resource, arm.Type(resource)+"/write")
	if policyEffects[effect] == "" || !followed || strings.EqualFold(r.text(complianceCheck), "true") {
		return nil
	}
	signal := model.Signal{
		Kind: model.CausePolicy, Action: policyEffects[effect], Resource: strings.ToLower(resource), Correlation: r.correlation(),
		Group: arm.Name(r.label(policyDeployment)),
	}
	if signal.Action == model.PolicyDeployed && signal.Group == "" {
		return nil
	}
	var policies []struct{ PolicyAssignmentID, PolicyAssignmentName, PolicyAssignmentDisplayName, PolicyDefinitionEffect string }
	if json.Unmarshal(r.plain(r.values[policyList]), &policies, anySpelling) != nil {
		policies = nil
	}
	var signals []model.Signal
	for _, p := range policies {
		if p.PolicyDefinitionEffect != "" && !strings.EqualFold(p.PolicyDefinitionEffect, effect) {
			continue
		}
		named := signal
		named.Name = cmp.Or(p.PolicyAssignmentName, arm.Name(strings.TrimSuffix(p.PolicyAssignmentID, "/")))
		if title := p.PolicyAssignmentDisplayName; title != "" && title != named.Name {
			named.Name += " (" + title + ")"
		}
		named.Name = brief(model.ValidText(named.Name))
		signals = append(signals, named)
	}
	if len(signals) == 0 {
		return []model.Signal{signal}
	}
	return signals
}
