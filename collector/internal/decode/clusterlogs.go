package decode

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"aksdrift/collector/internal/kubelog"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

var errNoCluster = errors.New("the Kubernetes log row names no cluster: export it with the column _ResourceId")

// isClusterLog tells a row of a cluster's control-plane logs, in any of its forms.
func (r *row) isClusterLog() bool {
	return r.has(kubeObjectRef) || r.has(kubeURI) || r.has(kubeLine) ||
		r.has(kubeMessage) && r.has(category) && !r.has(operationName) && !r.has(operationValue)
}

func (d *Decoder) clusterLog() Item {
	r := &d.row
	cluster := r.mostReadable(arm.Is, resourceID, lowerResourceID)
	if cluster == "" {
		return Item{Err: errNoCluster}
	}
	when := kubeTime
	for _, f := range []field{workspaceTime, plainTime} {
		if !r.has(when) {
			when = f
		}
	}
	log := strings.ToLower(r.text(category))
	inColumns := r.has(kubeObjectRef) || r.has(kubeURI)
	isAudit := inColumns || log == kubelog.Audit || log == kubelog.AuditAdmin
	item := d.place(model.FeedFileControlPlane, cluster, when)
	line := r.values[kubeLine]
	if !r.has(kubeLine) {
		line = r.values[kubeMessage]
	}
	switch {
	case item.Err != nil:
	case arm.Type(cluster) != arm.TypeCluster:
		item.Resource = "" // another service's log, which covers nothing
	case inColumns:
		item.Feed = model.FeedFileKubeAudit
		item.ClusterLog, item.Err = r.auditColumns()
	case isAudit:
		item.Feed = model.FeedFileKubeAudit
		if !kubelog.Unwanted(line.data, line.quoted) {
			item.ClusterLog, item.Err = kubelog.ReadEvent(r.plain(line))
		}
	case slices.Contains(kubelog.LineCategories, log):
		item.ClusterLog = kubelog.ReadLine(log, r.plain(line))
	default:
		item.Resource = ""
	}
	return item
}

// auditColumns reads a row of AKSAudit or AKSAuditAdmin.
func (r *row) auditColumns() (kubelog.Row, error) {
	verb := r.text(kubeVerb)
	if kubelog.UnwantedObject(verb, r.plain(r.values[kubeObjectRef]), r.values[kubeRequest].data, false) {
		return nil, nil
	}
	event := &kubelog.Event{
		AuditID: r.label(kubeAuditID), Stage: r.label(kubeStage), Verb: verb, RequestURI: r.text(kubeURI),
		UserAgent: r.label(kubeAgent), RequestObject: r.plain(r.values[kubeRequest]), ResponseObject: r.plain(r.values[kubeResponse]),
	}
	user := r.plain(r.values[kubeUser])
	if !bytes.HasPrefix(user, []byte("{")) { // a query may have kept the name alone
		event.User.Username, user = r.label(kubeUser), nil
	}
	event.ResponseStatus.Code, _ = strconv.Atoi(r.text(kubeCode)) // where a query kept the code alone
	faults := []error{
		kubelog.ReadPart(user, &event.User), kubelog.ReadPart(r.plain(r.values[kubeObjectRef]), &event.ObjectRef),
		kubelog.ReadPart(r.plain(r.values[kubeStatus]), &event.ResponseStatus),
	}
	if err := cmp.Or(faults...); err != nil {
		return nil, err
	}
	if verb == "" || event.ResponseStatus.Code == 0 && !r.has(kubeStage) {
		return nil, errors.New("the Kubernetes audit row does not say what was done: export it with Verb and ResponseStatus")
	}
	return event.Row(), nil
}
