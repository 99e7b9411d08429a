package collector_test

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"aksdrift/collector"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/test/standin"
)

// kubeEvent is a synthetic audit event by Dana. object is "resource/name" in the namespace shop.
type kubeEvent struct {
	verb, object, query, group string
	code                       int
	request, response          string
}

const webService = `{"kind":"Service","metadata":{"name":"web","uid":"0123abcd-0000-4000-8000-000000000001",` +
	`"annotations":{"meta.helm.sh/release-name":"web","kubectl.kubernetes.io/last-applied-configuration":"hunter2"}},` +
	`"spec":{"type":"LoadBalancer","ports":[{"port":443,"protocol":"TCP","appProtocol":"http"}]}}`

var helmUpgrade = kubeEvent{
	verb: "patch", object: "services/web", query: "?fieldManager=helm", code: 200,
	request: `{"spec":{"ports":[{"port":443,"appProtocol":"http"}]}}`, response: webService,
}

func (e kubeEvent) reference() string {
	resource, name, _ := strings.Cut(e.object, "/")
	namespace := "shop"
	if resource == "configmaps" {
		namespace = "kube-system"
	}
	return fmt.Sprintf(`{"resource":%q,"namespace":%q,"name":%q,"apiGroup":%q}`, resource, namespace, name, e.group)
}

func (e kubeEvent) text() string {
	bodies := ""
	if e.request != "" {
		bodies += `"requestObject":` + e.request + ","
	}
	if e.response != "" {
		bodies += `"responseObject":` + e.response + ","
	}
	return fmt.Sprintf(`{"kind":"Event","auditID":"id-1","stage":"ResponseComplete","requestURI":"/api/v1/%s%s","verb":%q,`+
		`"user":{"username":"dana@example.com"},"userAgent":"Helm/3.19.0","objectRef":%s,`+
		`"responseStatus":{"code":%d},%s"stageTimestamp":%q}`,
		e.object, e.query, e.verb, e.reference(), e.code, bodies, monday.Format(time.RFC3339))
}

func quoted(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func logRecord(category, line string) string {
	return fmt.Sprintf(`{"category":%q,"operationName":"Microsoft.ContainerService/managedClusters/diagnosticLogs/Read",`+
		`"properties":{"log":%s},"resourceId":%q,"time":%q}`+"\n",
		category, quoted(line+"\n"), strings.ToUpper(standin.Cluster), monday.Format(time.RFC3339))
}

func queryResult(columns, cells []string) string {
	described := lists.Map(columns, func(name string) map[string]string { return map[string]string{"name": name} })
	return `{"tables":[{"columns":` + quoted(described) + `,"rows":[` + quoted(cells) + `]}]}`
}

func csvTable(rows ...[]string) string {
	var text strings.Builder
	_ = csv.NewWriter(&text).WriteAll(rows) // a builder cannot fail
	return text.String()
}

func signalsIn(t *testing.T, text string) (model.Batch, collector.Tally) {
	t.Helper()
	var all model.Batch
	tally, err := collector.Import(t.Context(), []string{"-"}, collector.ImportOptions{Stdin: strings.NewReader(text)},
		func(_ context.Context, batch model.Batch) error {
			all = joined(all, batch)
			return nil
		})
	if err != nil {
		t.Fatal(err)
	}
	return all, tally
}

func TestAuditEventIsTheSameSignalInEveryForm(t *testing.T) {
	e, at := helmUpgrade, monday.Format(time.RFC3339)
	columns := []string{
		"TimeGenerated", "Stage", "Verb", "RequestUri", "UserAgent", "User", "ObjectRef", "ResponseStatus", "RequestObject",
		"ResponseObject", "_ResourceId",
	}
	cells := []string{
		at, "ResponseComplete", e.verb, "/api" + e.query, "Helm/3.19.0", `{"username":"dana@example.com"}`, e.reference(),
		`{"code":200}`,
		e.request, e.response, standin.Cluster,
	}
	legacyColumns := []string{"TimeGenerated", "Category", "log_s", "_ResourceId"}
	legacyCells := []string{at, "kube-audit", e.text(), standin.Cluster}
	for name, text := range map[string]string{
		"storage blob": logRecord("kube-audit", e.text()),
		"Event Hubs":   `{"records":[` + logRecord("kube-audit-admin", e.text()) + `]}`,
		"query":        queryResult(columns, cells),
		"CSV":          csvTable(columns, cells),
		"legacy query": queryResult(legacyColumns, legacyCells),
		"legacy CSV":   csvTable(legacyColumns, legacyCells),
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := signalsIn(t, text)
			if len(got.Signals) != 1 || strings.Contains(quoted(got), "hunter2") {
				t.Fatalf("got %s", quoted(got))
			}
			got.Signals[0].Service.Annotations = ""
			same(t, got.Signals[0], model.Signal{
				Time: model.TimeOf(monday), Resource: strings.ToLower(standin.Cluster), Kind: model.CauseKubernetes,
				Action: model.ServiceUpdated, Name: "shop/web", Caller: model.Caller{ID: "dana@example.com", Client: "Helm"},
				Service: &model.ServiceWrite{
					UID: "0123abcd-0000-4000-8000-000000000001", Release: "release web", Patch: true,
					Patched: []string{"spec.ports", "spec.ports.appProtocol"},
					Fields: map[string]string{
						"spec.type": "LoadBalancer", "spec.ports[TCP-443].port": "443", "spec.ports[TCP-443].appProtocol": "http",
					},
				},
			})
			// A cluster's log says nothing of how much of the Activity Log is known.
			same(t, lists.Map(got.Coverage, func(c model.Coverage) string { return string(c.Feed) + " " + c.Resource }),
				[]string{"file-kube-audit " + strings.ToLower(standin.Cluster)})
		})
	}
}

func TestWhatControlPlaneRowsTell(t *testing.T) {
	const (
		pending = `{"status":{"conditions":[{"type":"PodScheduled","status":"False","reason":"Unschedulable"}]}}`
		pod     = `{"spec":{"containers":[{"env":[{"name":"PASSWORD","value":"hunter2"}]}]}}`
		drifted = `{"metadata":{"labels":{"karpenter.sh/nodepool":"general"}},"status":{"conditions":[` +
			`{"type":"DisruptionReason","status":"True","reason":"Drifted"},{"type":"Drifted","status":"True","reason":"ImageDrift"}]}}`
		priorities = "configmaps/cluster-autoscaler-priority-expander"
	)
	event := func(e kubeEvent) string { return logRecord("kube-audit", e.text()) }
	line := func(text string) string {
		return logRecord("cluster-autoscaler", "I0316 00:00:00.000000       1 orchestrator.go:1] "+text)
	}
	for name, c := range map[string]struct{ row, want string }{
		"read": {event(kubeEvent{verb: "get", object: "services/web", code: 200, response: webService}), ""},
		"write on one line with a read": {
			strings.TrimSpace(event(kubeEvent{verb: "get", object: "nodes/n", code: 200})) + event(helmUpgrade),
			"service-updated shop/web",
		},
		"refusal": {event(kubeEvent{verb: "patch", object: "services/web", code: 403}), ""},
		"dry run": {
			event(kubeEvent{verb: "patch", object: "services/web", query: "?dryRun=All", code: 200, response: webService}), "",
		},
		"dry-run delete": {
			event(kubeEvent{verb: "delete", object: "services/web", code: 200, request: `{"dryRun":["All"]}`,
				response: webService}), "",
		},
		"delete": {
			event(kubeEvent{verb: "delete", object: "services/web", code: 200, response: webService}), "service-deleted shop/web",
		},
		"delete of several": {
			event(kubeEvent{verb: "deletecollection", object: "services", code: 200, response: `{"items":[` + webService + `]}`}),
			"service-deleted shop/web",
		},
		"body left out": {
			event(kubeEvent{verb: "update", object: "services/web", code: 200, response: `"skipped-too-big-size-object"`}),
			"service-updated shop/web",
		},
		"Knative's Service": {event(kubeEvent{verb: "create", object: "services/web", group: "serving.knative.dev", code: 201}), ""},
		"Secret":            {event(kubeEvent{verb: "create", object: "secrets/db", code: 201, request: `{"data":"hunter2"}`}), ""},
		"pending pod": {
			event(kubeEvent{verb: "patch", object: "pods/web-1", code: 200, request: pending, response: pod}), "pod-pending shop/web-1",
		},
		"drifted NodeClaim": {
			event(kubeEvent{verb: "patch", object: "nodeclaims/a", group: "karpenter.sh", code: 200, response: drifted}),
			"claim-disrupted shop/a general Drifted/ImageDrift",
		},
		"priority list":   {event(kubeEvent{verb: "patch", object: priorities, code: 200}), "configMaps/write"},
		"other ConfigMap": {event(kubeEvent{verb: "patch", object: "configmaps/cluster-autoscaler-status", code: 200}), ""},
		"NodePool": {
			event(kubeEvent{verb: "delete", object: "nodepools/general", group: "karpenter.sh", code: 200}),
			"karpenterNodePools/delete",
		},
		"affinity up to 1.31": {
			line("Pod web-1 can't be scheduled on aks-a-1-vmss, predicate checking error: no; predicateName=NodeAffinity; reasons: no"),
			"group-passed-over web-1 aks-a-1-vmss NodeAffinity",
		},
		"taint from 1.32": {
			line(`Pod shop/web-1 can't be scheduled on aks-a-1-vmss, predicate checking error: ` +
				`x: predicate "TaintToleration" didn't pass`),
			"group-passed-over shop/web-1 aks-a-1-vmss TaintToleration",
		},
		"empty node":   {line(`Scale-down: removing empty node "aks-a-1-vmss000002"`), "scaled-down aks-a-1-vmss000002 Empty"},
		"unknown line": {line("Starting main loop"), ""},
		"restart":      {logRecord("cloud-controller-manager", "Starting service controller"), "controller-started"},
		"Karpenter's line": {
			logRecord("karpenter-events", `{"message":"disrupting nodeclaim(s) via delete, terminating 1 nodes (0 pods) `+
				`aks-general-abcde/Standard_D2_v5/spot","reconcileID":"r","reason":"empty"}`),
			"claim-disrupted general-abcde empty",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, tally := signalsIn(t, c.row)
			var words []string
			for _, s := range got.Signals {
				words = append(words, strings.Fields(fmt.Sprint(s.Action, " ", s.Name, " ", s.Group, " ", s.Reason))...)
			}
			for _, e := range got.Events {
				words = append(words, strings.TrimPrefix(e.Operation, "Microsoft.ContainerService/managedClusters/"))
			}
			same(t, strings.Join(words, " "), c.want)
			same(t, tally.Rejected, 0)
			same(t, strings.Contains(quoted(got), "hunter2"), false)
		})
	}
}

func TestControlPlaneRowsThatCannotBeUsedAreRejected(t *testing.T) {
	for _, row := range []string{logRecord("kube-audit", helmUpgrade.text()[:400]), helmUpgrade.text()} {
		_, tally := signalsIn(t, row)
		same(t, tally.Rejected, 1)
	}
}

func TestDeploymentsAndPoliciesAreSignals(t *testing.T) {
	row := func(resource, operation, properties string) string {
		return fmt.Sprintf(`{"time":"2026-03-16T00:00:00Z","resourceId":%q,"operationName":%q,`+
			`"correlationId":"c1","properties":%s}`+"\n",
			resource, operation, properties)
	}
	policy := func(effect, check string) string {
		return row(standin.Cluster, "Microsoft.Authorization/policies/"+effect+"/action",
			`{"isComplianceCheck":"`+check+`","policies":`+
				quoted(`[{"policyAssignmentId":"/providers/Microsoft.Authorization/policyAssignments/`+effect+`-tags/"}]`)+"}")
	}
	got, _ := signalsIn(t, policy("deny", "False")+policy("audit", "False")+policy("modify", "True")+
		row(subscription+"/resourceGroups/g/providers/Microsoft.Resources/deployments/v7",
			"Microsoft.Resources/deployments/write", "{}"))
	same(t, lists.Map(got.Signals, func(s model.Signal) string { return string(s.Action) + " " + s.Name }),
		[]string{"policy-denied deny-tags", "deployed v7"})
	same(t, len(got.Events), 0)
}

// loggingSite has two clusters that send their logs to the workspace.
func loggingSite(t *testing.T) *site {
	s := newSite(t)
	s.options.NoClusterLogs = false
	s.options.Workspaces = nil
	s.Edit(func(w *standin.World) {
		second := standin.Cluster + "2"
		w.Resources[second] = strings.ReplaceAll(w.Resources[standin.Cluster], standin.Cluster, second)
		for _, cluster := range []string{standin.Cluster, second} {
			w.SendLogs(cluster, true, "kube-audit", "kube-audit-admin", "cluster-autoscaler")
			w.LogLines = append(w.LogLines,
				standin.LogLine{Time: monday, Cluster: cluster, Category: "kube-audit-admin", Text: helmUpgrade.text()},
				standin.LogLine{Time: monday.Add(-time.Hour), Cluster: cluster, Category: "cluster-autoscaler",
					Text: "No expansion options"})
		}
	})
	return s
}

func (s *site) tablesQueried() []string {
	reads := lists.Filter(s.Requests(standin.LogAnalytics), func(r standin.Request) bool {
		return !strings.Contains(r.Query, "summarize")
	})
	return lists.Map(reads, func(r standin.Request) string {
		table, _, _ := strings.Cut(strings.TrimPrefix(r.Query, "let Lines = "), "\n")
		return table
	})
}

func TestCollectReadsEachTableOnceForAllClusters(t *testing.T) {
	s := loggingSite(t)
	mentions(t, s.collect())
	mentions(t, s.warnings)
	same(t, slices.Sorted(slices.Values(s.tablesQueried())), []string{"AKSAuditAdmin", "AKSControlPlane"})
	same(t, len(s.store.Signals), 4)
	same(t, s.coveredFrom(model.FeedKubeAudit, standin.Cluster, model.AnyType), monday)

	s.pass(time.Hour)
	mentions(t, s.collect())
	same(t, len(s.store.Signals), 4) // the next run goes on from where this one ended
}

func TestControlPlaneLogsThatAreNotReadAreANote(t *testing.T) {
	for name, c := range map[string]struct {
		edit           func(*standin.World)
		notes, queried []string
	}{
		"Basic plan": {
			func(w *standin.World) { w.BasicTables = []string{"AKSAuditAdmin", "AKSAudit"} },
			[]string{"AKSAuditAdmin in the workspace main): the table is on the Basic", "AKSAudit in the"}, []string{"AKSControlPlane"},
		},
		"Basic plan beside a full audit log": {
			func(w *standin.World) { w.BasicTables = []string{"AKSAuditAdmin"} }, nil, []string{"AKSAudit", "AKSControlPlane"},
		},
		"forbidden": {
			func(w *standin.World) { w.LogsForbidden = true },
			[]string{"is missing on the workspace", "is missing on the workspace"}, nil,
		},
		"turned off": {
			func(w *standin.World) {
				w.SendLogs(standin.Cluster, true)
				w.SendLogs(standin.Cluster+"2", true, "guard")
			},
			[]string{"no Kubernetes audit log reaches a workspace from clusters shop, shop2"}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := loggingSite(t)
			s.Edit(c.edit)
			mentions(t, s.collect())
			mentions(t, s.warnings, c.notes...)
			same(t, slices.Sorted(slices.Values(s.tablesQueried())), c.queried)
			same(t, s.coveredFrom(model.FeedKubeAudit, standin.Cluster, model.AnyType).IsZero(), c.notes != nil)
		})
	}
}

func TestDoctorTellsHowToTurnControlPlaneLogsOn(t *testing.T) {
	s := loggingSite(t)
	checks, err := collector.Doctor(t.Context(), s.options)
	same(t, err, nil)
	fixes := lists.Filter(lists.Map(checks, func(c collector.Check) string { return c.Fix }), func(fix string) bool {
		return strings.Contains(fix, "aksdrift-causes")
	})
	const missing = `--logs '[{"category":"cloud-controller-manager","enabled":true}]'`
	mentions(t, fixes, missing, missing)
}

// BenchmarkImportKubeAudit is to be set beside BenchmarkImport. One event in a hundred matters.
func BenchmarkImportKubeAudit(b *testing.B) {
	lease := `{"kind":"Lease","metadata":{"name":"n","managedFields":[` +
		strings.Repeat(`{"manager":"kubelet","fieldsV1":{"f:spec":{"f:renewTime":{}}}},`, 6) + `{}]},"spec":{"holderIdentity":"n"}}`
	renewal := kubeEvent{verb: "update", object: "leases/n", group: "coordination.k8s.io", code: 200, request: lease,
		response: lease}
	read := kubeEvent{verb: "get", object: "nodes/n", code: 200}
	hundred := strings.Repeat(logRecord("kube-audit", renewal.text()), 75) +
		strings.Repeat(logRecord("kube-audit", read.text()), 24) +
		logRecord("kube-audit", helmUpgrade.text())
	text := strings.Repeat(hundred, 200)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		options := collector.ImportOptions{Stdin: strings.NewReader(text)}
		tally, err := collector.Import(b.Context(), []string{"-"}, options, func(context.Context, model.Batch) error { return nil })
		if err != nil || tally.Signals != 200 {
			b.Fatal(tally, err)
		}
	}
}
