package judge_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"aksdrift/audit/judge"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
	"aksdrift/test/scenario"
)

// rowsAndReads is a history in which each thing happens an hour after the last.
type rowsAndReads struct {
	model.Evidence
	now model.Time
}

func (h *rowsAndReads) row(event model.Event) *rowsAndReads {
	h.now = max(h.now, scenario.Start).Add(time.Hour)
	event.Time, event.Status = h.now, model.Succeeded
	h.Key, h.Events = model.HistoryOf(event.Resource), append(h.Events, event)
	return h
}

func (h *rowsAndReads) read(id, members string) *rowsAndReads {
	h.now = max(h.now, scenario.Start).Add(time.Hour)
	body := new(diffing.Cleaner).Clean(id, []byte(`{"id":"`+id+`",`+members+"}"))
	h.Key = model.HistoryOf(id)
	h.Snapshots = append(h.Snapshots, model.Snapshot{Time: h.now, Reads: []model.Read{{Resource: id, Body: body}}})
	return h
}

func TestEntriesOfDependencies(t *testing.T) {
	const (
		setting = scenario.Cluster + "/providers/Microsoft.Insights/diagnosticSettings/audit"
		role    = scenario.Cluster + "/providers/Microsoft.Authorization/roleAssignments/r"
		flux    = scenario.Cluster + "/providers/Microsoft.KubernetesConfiguration/extensions/flux"
		table   = scenario.NodeGroup + "/providers/Microsoft.Network/routeTables/routes"
		guardOn = `{"category":"guard","enabled":true}`
	)
	logs := func(items string) string { return `"properties":{"logs":[` + items + "]}" }
	removal := func(id string, code int) model.Event {
		return model.Event{Resource: id, Operation: arm.Type(id) + "/delete", Code: code}
	}
	for why, test := range map[string]struct {
		history *rowsAndReads
		want    []string
	}{
		"a deleted setting tells its categories, and one that is off is no news": {
			new(rowsAndReads).read(setting, logs(guardOn)).read(setting, logs(guardOn+`,{"category":"kube-audit","enabled":false}`)).
				row(removal(setting, http.StatusOK)),
			[]string{"observed baseline  []", "write deleted guard []"},
		},
		"a category that goes off is a change": {
			new(rowsAndReads).read(setting, logs(guardOn)).read(setting, logs(`{"category":"guard","enabled":false}`)),
			[]string{"observed baseline  []", "observed changed  [properties.logs[guard].enabled]"},
		},
		"a role assignment is answered 201 each time, and its deletion tells what was granted": {
			new(rowsAndReads).row(model.Event{
				Resource: role, Operation: arm.TypeRoleAssignment + "/write", Code: http.StatusCreated, Detail: "Owner, principal p",
			}).row(removal(role, http.StatusOK)),
			[]string{"write unknown Owner, principal p []", "write deleted Owner, principal p []"},
		},
		"a listed resource is deleted, unless there was none": {
			new(rowsAndReads).row(removal(flux, http.StatusOK)).row(removal(flux, http.StatusNoContent)),
			[]string{"context deleted  []", "context no-op  []"},
		},
		"the tags API deletes no resource, and touches only tags": {
			new(rowsAndReads).read(table, `"tags":{"team":"cart"},"properties":{"disableBgpRoutePropagation":false}`).
				row(model.Event{Resource: table, Operation: "Microsoft.Resources/tags/delete"}).
				read(table, `"properties":{"disableBgpRoutePropagation":true}`),
			[]string{"observed baseline  []", "write changed  [tags.team]", "observed changed  [properties.disableBgpRoutePropagation]"},
		},
	} {
		judgement, err := judge.Run(test.history.Evidence, 0)
		var got []string
		for _, e := range judgement.Entries {
			var paths []diffing.Path
			for _, c := range e.Changes {
				paths = append(paths, c.Path)
			}
			got = append(got, fmt.Sprintf("%s %s %s %v", e.Kind, e.Verdict, e.Detail, paths))
		}
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q and %v, want %q", why, got, err, test.want)
		}
	}
}

func TestAzuresOwnCallersAreNamed(t *testing.T) {
	const assignment = scenario.Subscription + "/providers/Microsoft.Authorization/policyAssignments/inherit-tags"
	for caller, want := range map[model.Caller]string{
		{ID: "AzureContainerService"}:         "AKS service",
		{ID: "AzureContainerServiceOperator"}: "application AzureContainerServiceOperator",
		{ID: "object", Identity: assignment}:  "policy assignment inherit-tags",
	} {
		history := new(rowsAndReads).row(model.Event{Resource: scenario.Cluster, Operation: arm.TypeCluster + "/write", Caller: caller})
		judgement, err := judge.Run(history.Evidence, 0)
		if err != nil || judgement.Entries[0].Actor.Name != want {
			t.Errorf("%+v: got %+v and %v, want %q", caller, judgement.Entries, err, want)
		}
	}
}

func TestPoolOfScaleSet(t *testing.T) {
	const scaleSets = scenario.NodeGroup + "/providers/Microsoft.Compute/virtualMachineScaleSets/"
	for name, want := range map[string]string{
		"aks-spot-12345678-vmss": "spot", "AKSWIN22/virtualMachines/3": "win22", "aksbuildagents": "", "nodes.example.com": "",
	} {
		if got := arm.PoolOfScaleSet(scaleSets + name); got != want {
			t.Errorf("%s runs the pool %q, want %q", name, got, want)
		}
	}
}
