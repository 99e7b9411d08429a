package collector_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aksdrift/collector"
	"aksdrift/diffing"
	"aksdrift/model"
	"aksdrift/test/standin"
)

var (
	change = standin.Change{
		Time: monday, Resource: standin.Cluster, Path: "properties.agentPoolProfiles[0].nodeLabels.team", Previous: "cart", New: "null",
	}
	snapshotLine = `{"time":"2026-03-16T08:30:00Z","apiVersion":"2024-01-01","resource":` + standin.ClusterState("cart") + "}"
)

const englishHeader = "Correlation id,Operation name,Status,Event category,Level,Time,Subscription," +
	"Event initiated by,Resource type,Resource group,Resource"

func portalRow(operation, status, category, resource string) []string {
	return []string{write[0].Correlation, operation, status, category, "Informational", "2026-03-16T08:30:00.000Z", "Shop",
		"ada@example.com", "", "", resource}
}

func portalCSV(header string, row []string) string {
	return csvText(',', strings.Split(header, ","), row)
}

func TestPortalDownloadNamesOperationsForPeople(t *testing.T) {
	const (
		german = "Korrelations-ID,Vorgangsname,Status,Ereigniskategorie,Ebene,Zeit,Abonnement," +
			"Initiiert von,Ressourcentyp,Ressourcengruppe,Ressource"
		clusters = "Microsoft.ContainerService/managedClusters/"
	)
	scaleSet := strings.Replace(standin.LoadBalancer, "Network/loadBalancers", "Compute/virtualMachineScaleSets", 1)
	for _, test := range []struct {
		why, header string
		row         []string
		want        string
	}{
		{
			"a write", englishHeader, portalRow("Create or Update Agent Pool", "Started", "Administrative", standin.Pool),
			clusters + "agentPools/write started",
		},
		{
			"no-break spaces", englishHeader, portalRow("Delete\u00a0Agent\u00a0Pool", "Started", "Administrative", standin.Pool),
			clusters + "agentPools/delete started",
		},
		{
			"a translated file", german, portalRow("Delete Managed Cluster", "Fehler", "Verwaltung", standin.Cluster),
			clusters + "delete failed",
		},
		{
			"a language that is not known", german, portalRow("Delete Managed Cluster", "Started", "Hallinnollinen", standin.Cluster),
			clusters + "delete started",
		},
		{
			"a translated write", german, portalRow("Lastenausgleich erstellen oder aktualisieren", "Gestartet", "Verwaltung",
				standin.LoadBalancer),
			"Microsoft.Network/loadBalancers/write started",
		},
		{
			"a translated delete", german, portalRow("マネージド クラスターの削除", "成功", "管理", standin.Cluster),
			clusters + "delete succeeded",
		},
		{
			"a translated action", german, portalRow("Cluster beenden", "Gestartet", "Verwaltung", standin.Cluster),
			clusters + "Clusterbeenden/action started",
		},
		{
			"an action", englishHeader, portalRow("Stop Managed Cluster", "Accepted", "Administrative", standin.Cluster),
			clusters + "stop/action accepted",
		},
		{
			"scaling in deletes no scale set", englishHeader,
			portalRow("Delete Virtual Machines in a Virtual Machine Scale Set", "Succeeded", "Administrative", scaleSet),
			"Microsoft.Compute/virtualMachineScaleSets/delete/action succeeded",
		},
		{
			"an unknown name is shown", englishHeader, portalRow("Repair Cluster", "Started", "Administrative", standin.Cluster),
			clusters + "RepairCluster/action started",
		},
		{
			"a listing", englishHeader, portalRow("List clusterUser credential", "Started", "Administrative", standin.Cluster),
			clusters + "listClusterUserCredential/action started",
		},
		{"a policy's verdict", englishHeader, portalRow("'audit' Policy action.", "Succeeded", "Policy", standin.Cluster), ""},
		{"translated advice", german, portalRow("Neue Empfehlung erstellen", "Aktiv", "Empfehlung", standin.Cluster), ""},
		{
			"a category that is not known", german, portalRow("Cluster lo\u0308schen", "Gestartet", "Betrieb", standin.Cluster),
			clusters + "delete started",
		},
		{"advice is no write", englishHeader, portalRow("Create new recommendation", "Active", "Recommendation", standin.Cluster), ""},
	} {
		got, read := importText(t, portalCSV(test.header, test.row)), ""
		for _, event := range got.Events {
			read = event.Operation + " " + string(event.Status)
			same(t, event.Source, model.FromCSV)
		}
		if read != test.want || got.tally.Events+got.tally.Skipped != 1 {
			t.Errorf("%s: got %q and %+v, want %q", test.why, read, got.tally, test.want)
		}
	}
}

func TestTranslatedNameThatIsNotCertainIsRejected(t *testing.T) {
	for want, row := range map[string][]string{
		"the node pool or only some of its nodes": portalRow("Computer löschen", "Gestartet", "Verwaltung", standin.Pool),
		"a language that is not known":            portalRow("Luo tai päivitä", "Aloitettu", "Hallinnollinen", standin.LoadBalancer),
	} {
		mentions(t, importText(t, portalCSV(englishHeader, row)).rejects, want)
	}
}

func TestFileOfChangeRecordsCoversOnlyItsResources(t *testing.T) {
	later := standin.Change{Time: monday.Add(time.Hour), Resource: standin.LoadBalancer, Path: "tags.team", New: "cart"}
	span := model.Interval{From: model.TimeOf(monday), To: model.TimeOf(later.Time)}
	var resources []string
	for _, c := range importText(t, change.Row()+"\n"+later.Row()).Coverage {
		same(t, c.Interval, span)
		resources = append(resources, c.Resource)
	}
	same(t, resources, []string{strings.ToLower(standin.LoadBalancer), strings.ToLower(standin.Cluster)})
}

func TestFailedRowKeepsItsInnermostError(t *testing.T) {
	quota := `{"error":{"code":"QuotaExceeded","message":"No cores\nleft."}}`
	for document, want := range map[string]string{
		quota: "QuotaExceeded: No cores left.",
		`{"status":"Failed","error":{"code":"ResourceOperationFailure","message":"It failed.",` +
			`"details":[{"code":"Conflict","message":` +
			asJSON(quota) + `}]}}`: "QuotaExceeded: No cores left.",
		`{"Code":"BadRequest","Message":"Too old.","details":[]}`: "BadRequest: Too old.",
		"Upgrade failed":          "Upgrade failed",
		strings.Repeat("é ", 900): strings.Repeat("é ", 333) + "…",
	} {
		row := write[2]
		row.Status, row.Substatus, row.Error = "Failed", "Conflict", document
		event := importText(t, row.Export()).Events[0]
		same(t, fmt.Sprintf("%s %d %s", event.Status, event.Code, event.Message), "failed 409 "+want)
	}
}

func TestSecretsAreDropped(t *testing.T) {
	rows := standin.Write(monday, standin.Cluster, `{"properties":{"servicePrincipalProfile":{"clientId":"c","secret":"hunter2"}}}`)
	rows[2].Status, rows[2].Error = "Failed", `{"message":"GET https://blob.example/x?sig=hunter2 failed"}`
	secret := standin.Change{Time: monday, Resource: standin.Cluster, Path: "properties.servicePrincipalProfile.secret",
		New: "hunter2"}
	got := importText(t, exportLines(rows)+secret.Row()+"\n"+`{"category":"hunter2" hunter2}`)
	kept := asJSON(got.Batch) + string(got.Events[0].Request.Data) + strings.Join(got.rejects, "")
	if strings.Contains(kept, "hunter2") || len(got.Records) != 1 {
		t.Errorf("kept: %s", kept)
	}
}

func TestRowWithSectionsAsStringsAndFewFields(t *testing.T) {
	identity := asJSON(map[string]any{
		"authorization": map[string]any{
			"action": "Microsoft.Network/loadBalancers/write", "evidence": map[string]string{"principalType": "ServicePrincipal"},
		},
		"claims": map[string]string{
			"appid": "app", "xms_mirid": standin.Cluster, "http://schemas.microsoft.com/identity/claims/objectidentifier": "object",
		},
	})
	got := importText(t, asJSON(map[string]any{
		"time": "3/16/2026 9:30:00 AM +01:00", "id": standin.LoadBalancer + "/events/1/ticks/2", "identity": identity,
		"operationName": map[string]string{"localizedValue": "Create Load Balancer"},
		"correlationId": "00000000-0000-0000-0000-000000000000",
	}))
	same(t, got.Events, []model.Event{{
		Time: model.TimeOf(monday), Source: model.FromExport, Resource: standin.LoadBalancer,
		Operation: "Microsoft.Network/loadBalancers/write",
		Caller:    model.Caller{ID: "object", AppID: "app", Type: "app", Identity: standin.Cluster},
	}})
}

func TestChangeRecordInEveryForm(t *testing.T) {
	want := []model.Record{{
		Time: model.TimeOf(monday), Resource: standin.Cluster, Type: model.RecordUpdate,
		Edits: []diffing.Edit{{Path: change.Path, Previous: new("cart")}},
	}}
	_, properties, _ := strings.Cut(strings.TrimSuffix(change.Row(), "}"), `"properties":`)
	for name, text := range map[string]string{
		"graph query":     `{"count":1,"data":[` + change.Row() + `],"skip_token":null,"total_records":1}`,
		"bare properties": indented(properties, "    "),
		"CSV":             csvText(',', []string{"ID", "PROPERTIES"}, []string{"x", properties}),
	} {
		t.Run(name, func(t *testing.T) {
			got := importText(t, text)
			same(t, got.Records, want)
			same(t, got.Coverage[0].Feed, model.FeedFileChanges)
		})
	}
	mentions(t, importText(t, strings.Replace(properties, `"changes"`, `"other"`, 1)).rejects, "does not list its changes")
}

func TestSnapshots(t *testing.T) {
	got := importText(t, snapshotLine+"\n"+strings.ReplaceAll(snapshotLine, "managedClusters", "fleets")+"\n"+
		`{"time":"2026-03-16T08:30:00Z","resource":{}}`)
	body := new(diffing.Cleaner).Clean(standin.Cluster, []byte(standin.ClusterState("cart")))
	same(t, got.Snapshots, []model.Snapshot{{
		Time: model.TimeOf(monday), Scope: strings.ToLower(standin.Cluster), APIVersion: "2024-01-01", Complete: true,
		Reads: []model.Read{{Resource: standin.Cluster, Body: body}},
	}})
	same(t, got.tally, collector.Tally{Files: 1, Snapshots: 1, Skipped: 1, Rejected: 1})
	mentions(t, got.rejects, "line 3: the snapshot's resource has no id")
}
