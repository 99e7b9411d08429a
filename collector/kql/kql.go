// Package kql writes the queries over a cluster's control-plane logs that are both sent and shown.
package kql

import (
	"fmt"
	"strings"
	"time"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

// The tables that a cluster's diagnostic setting can fill. In legacy mode, all logs go to AzureDiagnostics.
const (
	AuditAdmin   = "AKSAuditAdmin"
	Audit        = "AKSAudit"
	ControlPlane = "AKSControlPlane"
	Diagnostics  = "AzureDiagnostics"
)

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)

// String returns text as a literal.
func String(text string) string { return `"` + escapes.Replace(text) + `"` }

// Rows begins a query with a table's rows on some clusters within an interval.
func Rows(table string, clusters []string, i model.Interval) string {
	return fmt.Sprintf("%s\n| where TimeGenerated between (datetime(%s) .. datetime(%s))\n| where _ResourceId in~ (%s)",
		table, i.From, i.To, strings.Join(lists.Map(clusters, String), ", "))
}

// Search selects more of a cluster's log than a collection does, for a person to read.
type Search struct {
	table, filter string
	reach         time.Duration
}

const auditColumns = "\n| project TimeGenerated, User.username, UserAgent, Verb, RequestUri, ResponseStatus.code"

// The searches that explain offers.
var (
	ServiceWrites = Search{AuditAdmin, writesOn(`"services", "namespaces", "nodes"`), 24 * time.Hour}
	NodeWrites    = Search{AuditAdmin, writesOn(`"nodeclaims", "nodepools", "nodes"`), time.Hour}
	AutoscalerLog = Search{ControlPlane, "| where Category == \"cluster-autoscaler\"\n| project TimeGenerated, Message", time.Hour}
)

func writesOn(resources string) string {
	return "| where ObjectRef.resource in (" + resources + ") and isempty(ObjectRef.subresource)" + auditColumns
}

// Before returns the query for the time that leads up to a write.
func (s Search) Before(cluster string, write model.Interval) string {
	write.From = write.From.Add(-s.reach)
	return Rows(s.table, []string{cluster}, write) + "\n" + s.filter
}
