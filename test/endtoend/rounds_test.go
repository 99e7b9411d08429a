// Package endtoend tests the built program from the stand-in for Azure to the timeline, and under faults, on both stores.
package endtoend

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"aksdrift/audit"
	"aksdrift/collector"
	"aksdrift/internal/arm"
	"aksdrift/model"
	"aksdrift/reports/query"
	"aksdrift/storage"
	"aksdrift/test/pgtest"
	"aksdrift/test/standin"
)

var start = time.Date(2026, 3, 16, 8, 0, 0, 0, time.UTC)

// rounds are what happens to the synthetic cluster before each collection, at a given time.
var rounds = []func(w *standin.World, at time.Time){
	func(w *standin.World, at time.Time) {
		w.AddShop()
		w.Rows = standin.Write(at, standin.LoadBalancer, standin.LoadBalancerState(80))
	},
	func(w *standin.World, at time.Time) {
		relabel := standin.Write(at, standin.Pool, "")
		w.Rows = slices.Concat(w.Rows, relabel, standin.Write(at.Add(time.Minute), standin.LoadBalancer, standin.LoadBalancerState(80)))
		w.Resources[standin.Cluster] = standin.ClusterState("checkout")
		w.Changes = append(w.Changes, standin.Change{
			Time: at.Add(20 * time.Second), Resource: standin.Cluster, Correlation: relabel[0].Correlation,
			Path: "properties.agentPoolProfiles[0].nodeLabels.team", Previous: "cart", New: "checkout",
		})
	},
	func(w *standin.World, at time.Time) {
		w.Rows = append(w.Rows, standin.Write(at, standin.LoadBalancer, standin.LoadBalancerState(443))...)
		w.Resources[standin.LoadBalancer] = standin.LoadBalancerState(443)
	},
}

// storm throttles every third request and forbids the workspace. In the first round a page of the log fails, and
// in the second the rows that open writes come after the collection.
func storm(w *standin.World, round int) {
	requests := map[standin.Service]int{}
	w.Fault = func(out http.ResponseWriter, r standin.Request) bool {
		switch requests[r.Service]++; {
		case requests[r.Service]%3 == 1:
			out.Header().Set("Retry-After", "120")
			return standin.Refuse(out, http.StatusTooManyRequests, "TooManyRequests")
		case r.Service == standin.LogAnalytics:
			return standin.Refuse(out, http.StatusForbidden, "InsufficientAccessError")
		case round == 0 && r.Service == standin.ActivityLog && r.Skip > 0:
			out.Header().Set("Retry-After-Ms", "1")
			return standin.Refuse(out, http.StatusBadGateway, "BadGateway")
		}
		return false
	}
	for i, row := range w.Rows {
		if round == 1 && row.Status == "Started" && row.Time.After(start) {
			w.Rows[i].Delay = time.Hour
		}
	}
}

// collectRounds returns the final timeline, and how many sources failed in each round.
func collectRounds(t *testing.T, location string, weather func(*standin.World, int)) (timeline []entry, failed []int) {
	ctx, azure := t.Context(), standin.New(t)
	store, err := storage.Open(ctx, location, storage.Options{Write: true})
	must(t, err)
	defer store.Close()
	for round, happen := range rounds {
		azure.Edit(func(w *standin.World) {
			w.Now, w.PageSize = start.Add(time.Duration(round)*3*time.Hour), 2
			happen(w, w.Now.Add(-40*time.Minute))
			weather(w, round)
		})
		l := audit.New(store)
		outcome, err := collector.Collect(ctx, collector.Options{
			Subscriptions: []string{standin.Subscription}, Workspaces: []string{standin.Workspace}, Since: start.Add(-12 * time.Hour),
			ARMEndpoint: azure.URL, LogsEndpoint: azure.URL, Credential: azure, Transport: azure.Client(), Now: azure.Now,
			Sleep: func(context.Context, time.Duration) error { return nil },
		}, l)
		must(t, err)
		_, err = l.Judge(ctx)
		must(t, err)
		failed = append(failed, len(slices.DeleteFunc(outcome.Readings, func(r collector.Reading) bool { return r.Err == nil })))
	}
	reader := query.Reader{Store: store, Now: azure.Now}
	view, err := reader.Timeline(ctx,
		query.Filter{Scope: query.Scope{Period: model.Interval{From: model.Beginning, To: model.End}}})
	must(t, err)
	text, err := json.Marshal(view.Entries)
	must(t, err)
	must(t, json.Unmarshal(text, &timeline))
	return timeline, failed
}

// entry is an entry of the timeline, as JSON has it.
type entry map[string]any

func summarise(timeline []entry) []string {
	var lines []string
	for _, e := range timeline {
		lines = append(lines, fmt.Sprint(e["kind"], " ", arm.Short(fmt.Sprint(e["resource"])), " ", e["verdict"]))
	}
	return lines
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("(-want +got)\n%s", difference)
	}
}

func TestStormyRunsEndWithTheTimelineOfCalmOnes(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		calm, failed := collectRounds(t, newStore(), func(*standin.World, int) {})
		same(t, failed, []int{0, 0, 0})
		same(t, summarise(calm), []string{
			"write kubernetes baseline", "observed shop baseline",
			"write shop/system changed", "write kubernetes no-op", "write kubernetes changed",
		})
		stormy, failed := collectRounds(t, newStore(), storm)
		same(t, failed, []int{2, 1, 1})
		same(t, stormy, calm)
	})
}
