package collector_test

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestEveryKindOfEvidenceIsMaskedOnItsWayOut(t *testing.T) {
	const cluster = "/subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/shop"
	const place = `"time":"2026-03-16T10:00:00Z","resource":"` + cluster + `"`
	audited, err := json.Marshal(`{"kind":"Event","apiVersion":"audit.k8s.io/v1","stage":"ResponseComplete","verb":"update",
		"user":{"username":"ann"},"objectRef":{"resource":"services","namespace":"shop","name":"web"},
		"stageTimestamp":"2026-03-16T10:00:00Z","responseStatus":{"code":200},"responseObject":{"kind":"Service",
		"metadata":{"name":"web","uid":"1","annotations":{"service.beta.kubernetes.io/azure-probe-path":"/kept?token=LEAK",
		"service.beta.kubernetes.io/azure-shared-secret":"LEAK"}},"spec":{"type":"LoadBalancer"}}}`)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range []string{
		`{"category":"kube-audit","resourceId":"` + cluster + `","time":"2026-03-16T10:00:00Z","properties":{"log":` +
			string(audited) + `}}`,
		`{"properties":{"targetResourceId":"` + cluster + `","changeType":"Update","changeAttributes":` +
			`{"timestamp":"2026-03-16T10:00:00Z"},"changes":{"properties.kept.env[0].value":{"newValue":"LEAK"}}}}`,
		`{"aksdrift":3,"event":{` + place + `,"message":"kept password=LEAK","detail":"token=LEAK"}}`,
		`{"aksdrift":3,"record":{` + place + `,"edits":[{"path":"properties.kept.password","new":"LEAK"}]}}`,
		`{"aksdrift":3,"signal":{` + place + `,"reason":"kept sig=LEAK"}}`,
	} {
		got, err := json.Marshal(importText(t, line).Batch)
		if err != nil || strings.Contains(string(got), "LEAK") || !strings.Contains(string(got), "kept") {
			t.Errorf("%s\ngives %s (%v)", line, got, err)
		}
	}
}
