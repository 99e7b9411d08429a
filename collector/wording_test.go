package collector_test

import (
	"cmp"
	"context"
	"strings"
	"testing"

	"aksdrift/collector"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/test/scenario"
)

func importedEvent(t *testing.T, row string) (event model.Event) {
	t.Helper()
	_, err := collector.Import(t.Context(), []string{"-"}, collector.ImportOptions{Stdin: strings.NewReader(row)},
		func(_ context.Context, b model.Batch) error {
			event = cmp.Or(lists.Last(b.Events), event)
			return nil
		})
	if err != nil {
		t.Fatal(err)
	}
	return event
}

func TestThePortalsNameOfAnActionIsReadAsThatAction(t *testing.T) {
	const compute = scenario.NodeGroup + "/providers/Microsoft.Compute/"
	for _, c := range []struct{ resource, shown, want string }{
		{"virtualMachines/n", "Power Off Virtual Machine", "powerOff/action"},
		{"virtualMachines/n", "Run Command on Virtual Machine", "runCommand/action"},
		{"virtualMachineScaleSets/s/virtualMachines/0", "Reimage all Disks for a node", "reimageAll/action"},
		{"virtualMachineScaleSets/s/virtualMachines/0", "Reimage a node", "reimage/action"},
		{"virtualMachines/n", "Started Polishing", "StartedPolishing/action"},
	} {
		got := importedEvent(t, "Operation name,Status,Time,Resource\n"+c.shown+",Succeeded,2026-03-16T09:00:00Z,"+compute+c.resource)
		if !strings.HasSuffix(got.Operation, "/"+c.want) {
			t.Errorf("%q is read as %q, not as %s", c.shown, got.Operation, c.want)
		}
	}
}

func TestAHealthEventIsToldByItsStatus(t *testing.T) {
	for status, want := range map[string]string{"Available": "Now available, after: Down", "Unavailable": "Down"} {
		got := importedEvent(t, `{"time":"2026-03-16T09:00:00Z","resourceId":"`+scenario.Balancer+`",
			"operationName":"Microsoft.Resourcehealth/healthevent/Updated/action",
			"properties":{"eventProperties":{"title":"Down","currentHealthStatus":"`+status+`"}}}`)
		if got.Message != want {
			t.Errorf("with the status %s: got %q, want %q", status, got.Message, want)
		}
	}
}
