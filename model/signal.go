package model

import "strings"

// Signal is evidence that can only be the cause of an entry, such as a deployment or the edit of a Kubernetes Service.
// The judge never sees it. It keeps only what a cause needs: never a Secret, a pod's spec or a whole object.
type Signal struct {
	Time Time `json:"time"`
	// Resource is the ID of the cluster whose log has it, of the resource that Azure Policy acted on, or of the
	// subscription that a deployment ran in.
	Resource string    `json:"resource"`
	Kind     CauseKind `json:"kind"`
	// Correlation is as in Event. In Karpenter's log it is the ID that the lines of one decision share.
	Correlation string       `json:"correlation,omitempty"`
	Action      SignalAction `json:"action"`
	// Name is that of the object, deployment or policy assignment. In a namespace it is "namespace/name".
	Name string `json:"name,omitempty"`
	// Caller made the request. In Kubernetes its ID is the user name and its Client the tool, such as "kubectl edit".
	Caller Caller `json:"caller,omitzero"`
	// Impersonated is the Kubernetes user that the caller acted as.
	Impersonated string `json:"impersonated,omitempty"`
	// Group is a scale set or "pool/size" for the autoscaler, a NodePool for Karpenter, and the deployment that a
	// policy started.
	Group string `json:"group,omitempty"`
	// Count is the size that a scale-up sets, or the number of pods or nodes that a line counts and does not name.
	Count int `json:"count,omitzero"`
	// Reason is a code, such as the scheduler's NodeAffinity or Karpenter's Underutilized.
	Reason string `json:"reason,omitempty"`
	// Service is nil where the log left the body of a Service's write out.
	Service *ServiceWrite `json:"service,omitzero"`
}

// SignalAction tells what a signal reports. The values are stored.
type SignalAction string

// What the Kubernetes audit log and the cloud controller's log report.
const (
	ServiceCreated    SignalAction = "service-created"
	ServiceUpdated    SignalAction = "service-updated"
	ServiceDeleted    SignalAction = "service-deleted"
	ServiceStatusSet  SignalAction = "service-status-set"
	NamespaceDeleted  SignalAction = "namespace-deleted"
	NodeDeleted       SignalAction = "node-deleted"
	ControllerStarted SignalAction = "controller-started"
)

// What the autoscaler and Karpenter report. The scheduler reports PodPending too.
const (
	PodPending         SignalAction = "pod-pending"
	GroupPassedOver    SignalAction = "group-passed-over"
	GroupBackedOff     SignalAction = "group-backed-off" // its Reason is the error code of the scale-up that failed
	GroupRankedHighest SignalAction = "group-ranked-highest"
	GroupBelowMinimum  SignalAction = "group-below-minimum"
	NoGroupFits        SignalAction = "no-group-fits"
	ScaledUp           SignalAction = "scaled-up"
	ScaledDown         SignalAction = "scaled-down"
	ClaimCreated       SignalAction = "claim-created"
	ClaimDisrupted     SignalAction = "claim-disrupted"
	ClaimDeleted       SignalAction = "claim-deleted"
)

// What the Activity Log reports.
const (
	Deployed       SignalAction = "deployed"
	PolicyModified SignalAction = "policy-modified"
	PolicyDenied   SignalAction = "policy-denied"
	PolicyDeployed SignalAction = "policy-deployed"
)

// ServiceWrite is what one write left of a Kubernetes Service, as far as that bears on Azure.
type ServiceWrite struct {
	UID string `json:"uid"`
	// Version is the resourceVersion, which rises with each change, or 0.
	Version int64 `json:"version,omitzero"`
	// Fields are those that the cloud provider reads. A field of the spec goes by its path, such as
	// spec.ports[TCP-443].appProtocol, and an annotation by what follows "service.beta.kubernetes.io/".
	Fields map[string]string `json:"fields,omitempty"`
	// Annotations is a digest of all of them, since a change of any makes the cloud provider apply the Service again.
	Annotations string   `json:"annotations,omitempty"`
	Addresses   []string `json:"addresses,omitempty"`
	// Deleting tells that the Service had been deleted, and waited for the cloud provider to clean up.
	Deleting bool `json:"deleting,omitzero"`

	// Patch tells that the request held only what was to change. Patched then lists the fields that it named, with no
	// port in their paths, and "annotations" if it named any.
	Patch   bool     `json:"patch,omitzero"`
	Patched []string `json:"patched,omitempty"`
	// Unchanged tells that the times within the object show no change by this write.
	Unchanged bool `json:"unchanged,omitzero"`
	// Release is what the caller's tool was applying, such as "release ingress-nginx".
	Release string `json:"release,omitempty"`
}

// Subject names the object whose state the signal holds, or is empty. The last signal of a subject is what the next is
// compared with, however old it is.
func (s Signal) Subject() string {
	switch s.Action {
	case ServiceCreated, ServiceUpdated, ServiceDeleted, ServiceStatusSet:
		return s.Name
	}
	return ""
}

// Actor names the signal's caller.
func (s Signal) Actor() Actor {
	if s.Kind == CauseDeployment || s.Kind == CausePolicy {
		return s.Caller.Actor()
	}
	user := s.Caller.ID
	account, isAccount := strings.CutPrefix(user, "system:serviceaccount:")
	switch {
	case isAccount:
		return Actor{ID: user, Name: "service account " + strings.Replace(account, ":", "/", 1), Kind: ActorApp}
	case user == "aksService":
		return Actor{ID: user, Name: "AKS service", Kind: ActorPlatform}
	case user == "masterclient":
		// Everyone who fetches the cluster's local credentials gets this one name.
		return Actor{ID: user, Name: "someone with the shared certificate masterclient", Kind: ActorUnknown}
	}
	return Caller{ID: user}.Actor()
}
