package synthetic_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aksdrift/audit/judge"
	"aksdrift/collector"
	"aksdrift/model"
	"aksdrift/test/synthetic"
)

func TestExamplesAreWhatTheGeneratorWrites(t *testing.T) {
	for name, want := range synthetic.Week() {
		got, err := os.ReadFile(filepath.Join("../../examples", name))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("examples/%s is stale (%v): run go run ./test/synthetic/cmd/examples", name, err)
		}
	}
}

func written(t *testing.T, fleet synthetic.Fleet) []byte {
	t.Helper()
	var out bytes.Buffer
	if size, err := fleet.WriteTo(&out); err != nil || size != int64(out.Len()) {
		t.Fatalf("WriteTo = %d, %v for %d bytes", size, err, out.Len())
	}
	return out.Bytes()
}

// verdicts counts what the real importer and judge make of a fleet.
func verdicts(t *testing.T, text []byte) map[model.Verdict]int {
	t.Helper()
	histories := map[string][]model.Event{}
	options := collector.ImportOptions{Stdin: bytes.NewReader(text), DateOrder: "mdy", Reject: func(err error) { t.Error(err) }}
	_, err := collector.Import(t.Context(), []string{"-"}, options, func(_ context.Context, batch model.Batch) error {
		for _, e := range batch.Events {
			histories[model.HistoryOf(e.Resource)] = append(histories[model.HistoryOf(e.Resource)], e)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	counts := map[model.Verdict]int{}
	for key, events := range histories {
		judgement, err := judge.Run(model.Evidence{Key: key, Events: events}, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range judgement.Entries {
			counts[e.Verdict]++
		}
	}
	return counts
}

func TestFleetHoldsTheEditsThatItReports(t *testing.T) {
	for _, form := range []string{synthetic.FormLines, synthetic.FormArray, synthetic.FormCSV} {
		t.Run(form, func(t *testing.T) {
			fleet := synthetic.Fleet{Clusters: 3, Writes: 200, Services: 2, Seed: 7, Form: form}
			got, edits := verdicts(t, written(t, fleet)), fleet.Edits()
			if edits == 0 || got[model.Changed] != edits || got[model.Baseline] != 3 || got[model.NoOp] != 197-edits {
				t.Errorf("verdicts = %v, want 3 baselines, %d changed and the rest no-ops", got, edits)
			}
		})
	}
}

func TestFleetDependsOnItsSeedAlone(t *testing.T) {
	fleet := synthetic.Fleet{Clusters: 2, Writes: 20, Services: 1}
	first := written(t, fleet)
	if !bytes.Equal(first, written(t, fleet)) {
		t.Error("one seed gave two fleets")
	}
	fleet.Seed++
	if bytes.Equal(first, written(t, fleet)) {
		t.Error("two seeds gave one fleet")
	}
}

func TestFleetReportsWhatStopsIt(t *testing.T) {
	for _, fleet := range []synthetic.Fleet{{Form: "xml"}, {Clusters: -1}} {
		if _, err := fleet.WriteTo(io.Discard); err == nil {
			t.Errorf("%+v was written", fleet)
		}
	}
	reader, writer := io.Pipe()
	reader.Close()
	if _, err := (synthetic.Fleet{}).WriteTo(writer); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("error = %v, want the writer's", err)
	}
}

func TestABusyFleetsPartsMakeUpTheWhole(t *testing.T) {
	part := func(from, to time.Duration) string {
		var out strings.Builder
		if _, err := (synthetic.BusyFleet{Clusters: 1, From: from, To: to}).WriteTo(&out); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	whole := part(0, 15*time.Hour)
	if part(0, time.Hour)+part(time.Hour, 15*time.Hour) != whole {
		t.Error("the first hour and the rest differ from the whole")
	}
	want := synthetic.BusyFleet{Clusters: 1, To: 15 * time.Hour}.Edits()
	if got := strings.Count(whole, ".maxCount"); got != 1 || want != 1 {
		t.Errorf("%d records of an edit, and Edits() = %d; want 1 of each", got, want)
	}
}
