package kubelog

import (
	"cmp"
	"strings"

	"aksdrift/model"
)

// contextEvents returns the edit of an object that steers scaling, as a write on a child of the cluster. Unlike other
// Kubernetes writes these are entries, since their effect in Azure may come days later.
func (e *Event) contextEvents(cluster string) []model.Event {
	child := e.childType()
	name := cmp.Or(e.ObjectRef.Name, e.response.Metadata.Name)
	if child == "" || name == "" || e.ObjectRef.Subresource != "" || e.isBookkeeping() {
		return nil
	}
	verb, detail := "write", "edited in Kubernetes"
	switch {
	case e.creates():
		detail = "created in Kubernetes"
	case e.Verb == verbDelete && e.ObjectRef.Resource == configMaps:
		verb, detail = "delete", "deleted in Kubernetes, unless it was a dry run, which the log does not tell"
	case e.Verb == verbDelete:
		verb, detail = "delete", "deleted in Kubernetes"
	}
	return []model.Event{{
		Time: model.TimeOf(e.StageTimestamp), Source: model.FromWorkspace, Status: model.Succeeded,
		Resource:    strings.ToLower(cluster) + "/" + child + "/" + kept(name),
		Operation:   "Microsoft.ContainerService/managedClusters/" + child + "/" + verb,
		Correlation: kept(strings.ToLower(e.AuditID)), Caller: e.azureCaller(), Detail: detail,
	}}
}

func (e *Event) childType() string {
	switch ref := e.ObjectRef; {
	case ref.APIGroup == "" && ref.Resource == configMaps && ref.Namespace == "kube-system" && ref.Name == PriorityList:
		return "configMaps"
	case ref.APIGroup == "karpenter.sh" && ref.Resource == nodePools:
		return "karpenterNodePools"
	case ref.APIGroup == "karpenter.azure.com" && ref.Resource == nodeClasses:
		return "karpenterNodeClasses"
	}
	return ""
}

// isBookkeeping tells Karpenter's own notes on its objects, and a repeated apply that is known to have changed nothing.
func (e *Event) isBookkeeping() bool {
	if e.creates() || e.Verb == verbDelete {
		return false
	}
	applied := e.Verb == verbPatch && !e.patch.partial
	own := e.byControlPlane()
	return own && strings.HasPrefix(e.UserAgent, "karpenter") || (applied || own) && e.leftNoStamp() && !e.patch.removes
}

// azureCaller puts a Kubernetes user in the terms of the Activity Log.
func (e *Event) azureCaller() model.Caller {
	caller := model.Caller{ID: kept(e.User.Username), Client: e.tool()}
	switch caller.ID {
	case "aksService":
		caller.ID = "Microsoft.ContainerService"
	case "masterclient":
		caller.Type = "user"
		caller.Client = strings.TrimSuffix("a shared certificate, "+caller.Client, ", ")
	}
	return caller
}
