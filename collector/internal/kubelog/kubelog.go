// Package kubelog turns the rows of AKS's control-plane logs into signals: Kubernetes audit events, and the lines of
// the cluster autoscaler, the cloud controller and Karpenter. What it does not understand is no error and no signal.
package kubelog

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"aksdrift/model"
)

// The categories of a cluster's diagnostic setting that are read.
const (
	Audit           = "kube-audit"
	AuditAdmin      = "kube-audit-admin"
	Autoscaler      = "cluster-autoscaler"
	CloudController = "cloud-controller-manager"
	Karpenter       = "karpenter-events"
	// ControllerManager ran the Service controller before Kubernetes 1.22.
	ControllerManager = "kube-controller-manager"
)

// LineCategories are the categories that ReadLine understands.
var LineCategories = []string{Autoscaler, CloudController, ControllerManager, Karpenter}

// maxText bounds each name and value that is kept. Kubernetes' own names are shorter.
const maxText = 512

// Row is a row that may matter. It keeps no reference to the bytes that it was read from.
type Row interface {
	// Evidence returns what the row tells of the cluster with this ID, given the time that Azure put on it.
	Evidence(cluster string, logged model.Time) ([]model.Signal, []model.Event)
}

// ReadLine reads a line of the log of this category, and returns nil for one that tells nothing.
func ReadLine(category string, text []byte) Row {
	var signals []model.Signal
	switch category {
	case Autoscaler:
		signals = autoscalerSignals(text)
	case CloudController, ControllerManager:
		signals = controllerSignals(text)
	case Karpenter:
		signals = karpenterSignals(text)
	}
	if len(signals) == 0 {
		return nil
	}
	return line{signals: signals, header: klogHeader(text)}
}

// line is a controller's log line.
type line struct {
	signals []model.Signal
	header  string
}

func (l line) Evidence(cluster string, logged model.Time) ([]model.Signal, []model.Event) {
	return placed(l.signals, cluster, klogTime(l.header, logged)), nil
}

// placed fills in where and when. The ID is lower-cased, so that a row is the same signal in every form.
func placed(signals []model.Signal, cluster string, at model.Time) []model.Signal {
	for i := range signals {
		signals[i].Resource = strings.ToLower(cluster)
		signals[i].Time = at
	}
	return signals
}

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// kept returns a bounded copy of text that both stores accept.
func kept(text string) string {
	text = strings.ReplaceAll(text[:min(len(text), maxText)], "\x00", "")
	return strings.Clone(strings.ToValidUTF8(text, ""))
}
