package standin

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"aksdrift/internal/arm"
)

// LogLine is a row of a cluster's control-plane logs: a Kubernetes audit event as JSON, or a controller's line.
type LogLine struct {
	Time time.Time
	// Delay is how long after Time the workspace takes it in.
	Delay             time.Duration
	Cluster, Category string
	Text              string
}

// SendLogs gives a cluster a diagnostic setting that sends these categories to the workspace, into tables of their own
// or into AzureDiagnostics.
func (w *World) SendLogs(cluster string, ownTables bool, categories ...string) {
	var logs []object
	for _, category := range categories {
		logs = append(logs, object{"category": category, "enabled": true})
	}
	properties := object{"workspaceId": workspaceResource, "logs": logs}
	if ownTables {
		properties["logAnalyticsDestinationType"] = "Dedicated"
	}
	id := cluster + "/providers/Microsoft.Insights/diagnosticSettings/logs"
	w.Resources[id] = encode(object{"id": id, "name": "logs", "properties": properties})
}

var clusterTable = regexp.MustCompile(`^(?:let \w+ = )?(AKS\w+|AzureDiagnostics)\n`)

func (e exchange) isBasic(table string) bool {
	return slices.ContainsFunc(e.BasicTables, func(basic string) bool { return strings.EqualFold(basic, table) })
}

func (e exchange) tablePlan() {
	plan := "Analytics"
	if e.isBasic(arm.Name(e.Path)) {
		plan = "Basic"
	}
	reply(e.out, object{"properties": object{"plan": plan}})
}

// clusterLog answers in the columns that the collector's queries end in. It filters only by time, cluster and kind of log.
func (e exchange) clusterLog() {
	switch {
	case e.LogsForbidden:
		Refuse(e.out, http.StatusForbidden, "InsufficientAccessError")
		return
	case e.isBasic(clusterTable.FindStringSubmatch(e.Query)[1]):
		RefuseWithin(e.out, http.StatusBadRequest, "BadArgumentError", "UnsupportedApiQueryValidationError")
		return
	}
	wantsAudit := strings.HasPrefix(e.Query, "AKSAudit") || strings.Contains(e.Query, `"kube-audit"`)
	names := LineColumns
	if wantsAudit {
		names = AuditColumns
	}
	rows, first := [][]any{}, firstRows{}
	for _, line := range e.LogLines {
		if e.selects(line) && strings.HasPrefix(line.Category, "kube-audit") == wantsAudit {
			rows = append(rows, line.cells(wantsAudit))
			first.add(line.Cluster, map[bool]string{false: line.Category}[wantsAudit], line.Time)
		}
	}
	switch {
	case strings.Contains(e.Query, "summarize"):
		e.table(first.cells())
	case e.LogsSizeLimit > 0 && len(rows) > e.LogsSizeLimit:
		RefuseWithin(e.out, http.StatusBadRequest, "BadArgumentError", "ResponseSizeError")
	default:
		e.table(names, rows)
	}
}

func (e exchange) selects(line LogLine) bool {
	at, arrival := line.Time, line.Time.Add(line.Delay)
	if strings.Contains(e.Query, "ingestion_time()") {
		at = arrival
	}
	asked := strings.Contains(strings.ToLower(e.Query), `"`+strings.ToLower(line.Cluster)+`"`)
	return asked && e.within(at) && !arrival.After(e.now()) && !e.LogsProtected
}

// firstRows has the earliest time by resource and category.
type firstRows map[[2]string]time.Time

func (f firstRows) add(resource, category string, at time.Time) {
	key := [2]string{strings.ToLower(resource), category}
	if known, found := f[key]; !found || at.Before(known) {
		f[key] = at
	}
}

func (f firstRows) cells() (names []string, rows [][]any) {
	rows = [][]any{}
	for key, at := range f {
		rows = append(rows, []any{key[0], key[1], at})
	}
	return []string{"_ResourceId", "Category", "TimeGenerated"}, rows
}

func (e exchange) table(names []string, rows [][]any) {
	var columns []object
	for _, name := range names {
		columns = append(columns, object{"name": name, "type": "string"})
	}
	reply(e.out, object{"tables": []object{{"name": "PrimaryResult", "columns": columns, "rows": rows}}})
}

// The columns of the answers on the audit log, and on the controllers' logs.
var (
	AuditColumns = []string{
		"_ResourceId", "StageReceivedTime", "AuditId", "Verb", "RequestUri", "UserAgent", "ObjectRef", "User", "Code",
		"Request", "Response",
	}
	LineColumns = []string{"TimeGenerated", "_ResourceId", "Category", "Message"}
)

func (l LogLine) cells(isAudit bool) []any {
	cluster := strings.ToLower(l.Cluster)
	if !isAudit {
		return []any{l.Time, cluster, l.Category, l.Text}
	}
	var event struct {
		AuditID, Verb, RequestURI, UserAgent     string
		User                                     struct{ Username string }
		ResponseStatus                           struct{ Code int }
		ObjectRef, RequestObject, ResponseObject json.RawMessage
	}
	if err := json.Unmarshal([]byte(l.Text), &event); err != nil {
		panic(err) // a test's event is not JSON
	}
	return []any{
		cluster, l.Time, event.AuditID, event.Verb, event.RequestURI, event.UserAgent, string(event.ObjectRef), event.User.Username,
		event.ResponseStatus.Code, string(event.RequestObject), string(event.ResponseObject),
	}
}
