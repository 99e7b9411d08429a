package azure

import (
	"fmt"
	"strings"
	"time"

	"aksdrift/collector/kql"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Window is what to read of a source: an interval and, unless Group is empty, the one resource group of that name.
type Window struct {
	model.Interval
	Group string
}

// eventsQuery selects the rows that a workspace took in during w, however late they came.
func eventsQuery(w Window) string {
	return fmt.Sprintf(`AzureActivity
| where TimeGenerated %s
| where ingestion_time() %s%s
| where %s
| project TimeGenerated, OperationNameValue, ActivityStatusValue, ActivityStatus, ActivitySubstatusValue, ActivitySubstatus,
    CategoryValue, CorrelationId, Caller, CallerIpAddress, HTTPRequest,
    Properties, Claims, Authorization, ResourceId, _ResourceId`,
		between(generatedAround(w.Interval)), between(w.Interval), whereGroup("ResourceGroup", w.Group), operationsFilter())
}

// operationsFilter leaves out the two kinds of row that make up most of a log and are never kept: policies' audits,
// and the listing of keys on types that have no such action in the table.
func operationsFilter() string {
	kept := []string{`OperationNameValue !contains "/list"`, `OperationNameValue !endswith "/action"`}
	for _, t := range arm.Types() {
		if t.HasAction(arm.AdminCredentials) || t.HasAction(arm.UserCredentials) {
			kept = append(kept, "OperationNameValue startswith "+kql.String(t.Key()+"/"))
		}
	}
	return `OperationNameValue !startswith "microsoft.authorization/policies/audit"` + "\n| where " + strings.Join(kept, "\n    or ")
}

// generatedAround bounds the TimeGenerated of rows that were taken in during i. A workspace replaces a time
// that is more than two days old or one day ahead.
func generatedAround(i model.Interval) model.Interval {
	const day = 24 * time.Hour
	return model.Interval{From: i.From.Add(-3 * day), To: i.To.Add(day)}
}

// latestQuery selects one of the newest rows of any kind.
const latestQuery = `AzureActivity
| top 1 by TimeGenerated desc
| project TimeGenerated, OperationNameValue, _ResourceId`

const sendersQuery = `AzureActivity
| where isnotempty(SubscriptionId)
| summarize TimeGenerated = min(TimeGenerated) by _ResourceId = strcat("/subscriptions/", tolower(SubscriptionId))`

// changesQuery sorts and keeps id, as all queries of Resource Graph must: it does not page without id, and pages in no
// order skip and repeat rows.
func changesQuery(w Window) string {
	types := lists.Map(append(RecordedTypes(), arm.TypePool), kql.String)
	return fmt.Sprintf(`resourcechanges
| extend changeTime = todatetime(properties.changeAttributes.timestamp)
| where changeTime %s%s
| where tostring(properties.targetResourceType) in~ (%s)
| project id, changeTime, properties
| order by changeTime asc, id asc`, between(w.Interval), whereGroup("resourceGroup", w.Group), strings.Join(types, ", "))
}

// RecordedTypes returns the lower-cased top-level types whose change records are read.
func RecordedTypes() []string {
	return lists.Map(lists.Filter(arm.Types(), func(t *arm.ResourceType) bool { return t.Read.Changes }), (*arm.ResourceType).Key)
}

// selfManagedQuery selects the resources whose tags name a cluster that AKS does not manage.
func selfManagedQuery(subscriptions []string) string {
	return fmt.Sprintf(`resources
| where subscriptionId in~ (%s)
| where %s
| project id
| order by id asc`,
		strings.Join(lists.Map(subscriptions, kql.String), ", "), containsAny("tostring(tags)", arm.SelfManagedTags()))
}

// clusterChangesQuery selects the change records of clusters that lie in one of the subscriptions, or refer to one.
func clusterChangesQuery(subscriptions []string) string {
	return fmt.Sprintf(`resourcechanges
| where tostring(properties.targetResourceType) startswith %s
| where %s
| project id, properties
| order by id asc`, kql.String(arm.TypeCluster), containsAny("tostring(properties)", subscriptions))
}

func between(i model.Interval) string {
	return fmt.Sprintf("between (datetime(%s) .. datetime(%s))", i.From, i.To)
}

func containsAny(expression string, texts []string) string {
	tests := lists.Map(texts, func(text string) string { return expression + " contains " + kql.String(text) })
	return strings.Join(tests, "\n    or ")
}

func whereGroup(column, group string) string {
	if group == "" {
		return ""
	}
	return "\n| where " + column + " =~ " + kql.String(group)
}

// activityFilter is in OData, and in one of the few forms that the Activity Log API takes.
func activityFilter(w Window) string {
	filter := fmt.Sprintf("eventTimestamp ge '%s' and eventTimestamp le '%s'", w.From, w.To)
	if w.Group != "" {
		filter += " and resourceGroupName eq '" + strings.ReplaceAll(w.Group, "'", "''") + "'"
	}
	return filter
}
