package kubelog

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"aksdrift/model"
)

// PriorityList is the name of the ConfigMap that ranks node pools for the autoscaler's priority expander.
const PriorityList = "cluster-autoscaler-priority-expander"

// The resources of the Kubernetes API that are read.
const (
	services    = "services"
	namespaces  = "namespaces"
	nodes       = "nodes"
	pods        = "pods"
	configMaps  = "configmaps"
	nodeClaims  = "nodeclaims"
	nodePools   = "nodepools"
	nodeClasses = "aksnodeclasses"
)

const (
	verbCreate           = "create"
	verbUpdate           = "update"
	verbPatch            = "patch"
	verbDelete           = "delete"
	verbDeleteCollection = "deletecollection"

	unschedulable = "Unschedulable"
)

var writeVerbs = []string{verbCreate, verbUpdate, verbPatch, verbDelete, verbDeleteCollection}

// ErrDamaged is the fault of an audit event that may matter and is no valid JSON. It never quotes the event.
var ErrDamaged = errors.New("the Kubernetes audit event in the row is damaged or cut short")

// Event is a Kubernetes audit event. Whoever fills one from a table's columns then calls Row.
type Event struct {
	AuditID    string `json:"auditID"`
	Stage      string `json:"stage"`
	Verb       string `json:"verb"`
	RequestURI string `json:"requestURI"`
	UserAgent  string `json:"userAgent"`
	User       struct {
		Username string `json:"username"`
	} `json:"user"`
	ImpersonatedUser struct {
		Username string `json:"username"`
	} `json:"impersonatedUser"`
	ObjectRef struct {
		Resource    string `json:"resource"`
		Subresource string `json:"subresource"`
		APIGroup    string `json:"apiGroup"`
		Namespace   string `json:"namespace"`
		Name        string `json:"name"`
	} `json:"objectRef"`
	ResponseStatus struct {
		Code int `json:"code"`
	} `json:"responseStatus"`
	RequestObject  jsontext.Value `json:"requestObject"`
	ResponseObject jsontext.Value `json:"responseObject"`
	StageTimestamp time.Time      `json:"stageTimestamp"`

	query             url.Values
	request, response object
	patch             patch
}

// ReadEvent reads an audit event as the API server writes it, and returns nil for one that tells nothing.
func ReadEvent(text []byte) (Row, error) {
	var e Event
	if ReadPart(text, &e) != nil {
		return nil, ErrDamaged
	}
	return e.Row(), nil
}

// ReadPart reads JSON into an Event or one of its members.
func ReadPart[T any](text []byte, part *T) error {
	if len(text) > 0 && json.Unmarshal(text, part, lenient) != nil {
		return ErrDamaged
	}
	return nil
}

// Row returns nil for an event that changed nothing: a read, a refusal or a dry run. Of any other it keeps what it needs
// of the bodies, and lets go of them.
func (e *Event) Row() Row {
	_, query, _ := strings.Cut(e.RequestURI, "?")
	e.query, _ = url.ParseQuery(query) // it returns the parameters that it can read
	code := e.ResponseStatus.Code
	succeeded := http.StatusOK <= code && code < http.StatusMultipleChoices
	complete := e.Stage == "" || e.Stage == "ResponseComplete"
	if !succeeded || !complete || !slices.Contains(writeVerbs, e.Verb) || e.query.Get("dryRun") != "" {
		return nil
	}
	e.request = readObject(e.RequestObject)
	if len(e.request.DryRun) > 0 { // a delete says so only in its body
		return nil
	}
	e.response = readObject(e.ResponseObject)
	if e.Verb == verbPatch {
		e.patch = readPatch(e.RequestObject)
	}
	e.RequestObject, e.ResponseObject = nil, nil
	return e
}

// Evidence implements Row.
func (e *Event) Evidence(cluster string, logged model.Time) ([]model.Signal, []model.Event) {
	if e.StageTimestamp.IsZero() {
		e.StageTimestamp = logged.UTC()
	}
	return placed(e.signals(), cluster, model.TimeOf(e.StageTimestamp)), e.contextEvents(cluster)
}

func (e *Event) signals() []model.Signal {
	ref := e.ObjectRef
	if ref.Subresource != "" && ref.Subresource != "status" {
		return nil
	}
	signal := e.signal(model.CauseKubernetes)
	switch {
	case ref.APIGroup == "karpenter.sh" && ref.Resource == nodeClaims:
		return e.claimSignals()
	case ref.APIGroup != "":
		return nil
	case ref.Resource == services:
		return e.serviceSignals()
	case ref.Resource == namespaces && e.Verb == verbDelete && !e.deletedEarlier(&e.response):
		signal.Action = model.NamespaceDeleted
		signal.Name = kept(ref.Name)
	case ref.Resource == nodes && e.Verb == verbDelete && !e.byControlPlane():
		signal.Action = model.NodeDeleted
	case ref.Resource == pods && e.request.condition("PodScheduled", "False").Reason == unschedulable:
		signal = model.Signal{Kind: model.CauseKubernetes, Action: model.PodPending, Name: signal.Name}
	default:
		return nil
	}
	return []model.Signal{signal}
}

// signal begins a signal with the event's object and caller.
func (e *Event) signal(kind model.CauseKind) model.Signal {
	return model.Signal{
		Kind: kind, Name: e.qualified(cmp.Or(e.ObjectRef.Name, e.response.Metadata.Name)),
		Caller: model.Caller{ID: kept(e.User.Username), Client: e.tool()}, Impersonated: kept(e.ImpersonatedUser.Username),
	}
}

func (e *Event) qualified(name string) string {
	if e.ObjectRef.Namespace == "" {
		return kept(name)
	}
	return kept(e.ObjectRef.Namespace + "/" + name)
}

// creates is also true of a server-side apply, which creates by a patch.
func (e *Event) creates() bool {
	return e.ObjectRef.Subresource == "" && (e.Verb == verbCreate || e.ResponseStatus.Code == http.StatusCreated)
}

// byControlPlane tells a write by AKS, by one of Kubernetes' own controllers, or by Karpenter.
func (e *Event) byControlPlane() bool {
	user := e.User.Username
	return user == "aksService" || strings.HasPrefix(user, "system:") && strings.HasPrefix(e.UserAgent, "karpenter") ||
		user == "system:serviceaccount:kube-system:node-controller"
}
