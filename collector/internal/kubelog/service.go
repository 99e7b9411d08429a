package kubelog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

const (
	loadBalancer = "LoadBalancer"
	// cleanupFinalizer is on a Service for as long as the cloud provider may have anything in Azure for it.
	cleanupFinalizer = "service.kubernetes.io/load-balancer-cleanup"
)

// serviceSpec has the fields of a Service that the cloud provider reads.
type serviceSpec struct {
	Type                     string   `json:"type"`
	LoadBalancerIP           string   `json:"loadBalancerIP"`
	LoadBalancerSourceRanges []string `json:"loadBalancerSourceRanges"`
	IPFamilies               []string `json:"ipFamilies"`
	SessionAffinity          string   `json:"sessionAffinity"`
	ExternalTrafficPolicy    string   `json:"externalTrafficPolicy"`
	HealthCheckNodePort      int      `json:"healthCheckNodePort"`
	Ports                    []struct {
		Protocol    string `json:"protocol"`
		Port        int    `json:"port"`
		NodePort    int    `json:"nodePort"`
		AppProtocol string `json:"appProtocol"`
	} `json:"ports"`
}

func (e *Event) serviceSignals() []model.Signal {
	signal := e.signal(model.CauseKubernetes)
	switch {
	case e.Verb == verbDeleteCollection:
		return e.collectionSignals(signal)
	case e.Verb == verbDelete:
		signal.Action = model.ServiceDeleted
	case e.ObjectRef.Subresource != "":
		signal.Action = model.ServiceStatusSet
	case e.creates():
		signal.Action = model.ServiceCreated
	default:
		signal.Action = model.ServiceUpdated
	}
	if e.response.Metadata.UID == "" {
		return []model.Signal{signal}
	}
	if !e.response.usesAzure() && !slices.Contains(e.patch.fields, "spec.type") {
		return nil
	}
	signal.Service = e.serviceWrite(&e.response)
	switch signal.Action {
	case model.ServiceDeleted:
		signal.Service.Unchanged = e.deletedEarlier(&e.response)
	case model.ServiceUpdated:
		signal.Service.Unchanged = e.leftNoStamp() && !e.patch.removes
		if e.patch.partial {
			signal.Service.Patch = true
			signal.Service.Patched = e.patch.fields
		}
	}
	return []model.Signal{signal}
}

// collectionSignals reads a delete of several Services, which only its response names.
func (e *Event) collectionSignals(signal model.Signal) []model.Signal {
	var signals []model.Signal
	for _, service := range e.response.Items {
		if service.usesAzure() {
			signal.Action = model.ServiceDeleted
			signal.Name = e.qualified(service.Metadata.Name)
			signal.Service = e.serviceWrite(&service)
			signal.Service.Unchanged = e.deletedEarlier(&service)
			signals = append(signals, signal)
		}
	}
	return signals
}

func (o *object) usesAzure() bool {
	return o.Spec.Type == loadBalancer || slices.Contains(o.Metadata.Finalizers, cleanupFinalizer)
}

func (e *Event) serviceWrite(service *object) *model.ServiceWrite {
	write := &model.ServiceWrite{
		UID: kept(service.Metadata.UID), Fields: service.serviceFields(), Release: kept(e.release(service)),
		Annotations: digest(service.Metadata.Annotations), Deleting: !service.Metadata.DeletionTimestamp.IsZero(),
	}
	write.Version, _ = strconv.ParseInt(service.Metadata.ResourceVersion, 10, 64) // it need not be a number
	for _, ingress := range service.Status.LoadBalancer.Ingress {
		if ingress.IP != "" {
			write.Addresses = append(write.Addresses, kept(ingress.IP))
		}
	}
	return write
}

func (o *object) serviceFields() map[string]string {
	spec := o.Spec
	fields := map[string]string{
		"spec.type":                     spec.Type,
		"spec.loadBalancerIP":           spec.LoadBalancerIP,
		"spec.loadBalancerSourceRanges": strings.Join(lists.Distinct(spec.LoadBalancerSourceRanges), ", "),
		"spec.ipFamilies":               strings.Join(spec.IPFamilies, ", "),
		"spec.sessionAffinity":          spec.SessionAffinity,
		"spec.externalTrafficPolicy":    spec.ExternalTrafficPolicy,
		"spec.healthCheckNodePort":      number(spec.HealthCheckNodePort),
	}
	for _, port := range spec.Ports {
		item := fmt.Sprintf("%s[%s-%d].", portsField, kept(cmp.Or(port.Protocol, "TCP")), port.Port)
		fields[item+"port"] = number(port.Port)
		fields[item+"nodePort"] = number(port.NodePort)
		fields[item+"appProtocol"] = port.AppProtocol
	}
	for annotation, value := range o.Metadata.Annotations {
		if name, read := azureAnnotation(annotation); read {
			fields[kept(name)] = strings.TrimSpace(value)
		}
	}
	maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
	for name, value := range fields {
		fields[name] = shortened(value)
	}
	return fields
}

// shortened cuts a long value, such as a list of ranges, so that a change near its end still shows.
func shortened(value string) string {
	if len(value) <= maxText {
		return kept(value)
	}
	return fmt.Sprintf("%s… (digest %x)", kept(value), uint32(model.Digest(value)))
}

// azureAnnotation returns the short name of an annotation, and whether the cloud provider reads it.
func azureAnnotation(annotation string) (string, bool) {
	name, found := strings.CutPrefix(annotation, "service.beta.kubernetes.io/")
	read := strings.HasPrefix(name, "azure-") || strings.HasPrefix(name, "port_") || name == "load-balancer-source-ranges"
	return name, found && read
}

// digest tells a change of annotations. It is too short to confirm a guess at their values.
func digest(annotations map[string]string) string {
	var parts []string
	for _, name := range lists.SortedKeys(annotations) {
		parts = append(parts, name, annotations[name])
	}
	return fmt.Sprintf("%04x", uint16(model.Digest(parts...)))
}

func number(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}
