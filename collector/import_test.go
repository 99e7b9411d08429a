package collector_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"aksdrift/collector"
	"aksdrift/model"
	"aksdrift/test/standin"
)

// All data in these tests is synthetic.

var (
	monday = time.Date(2026, 3, 16, 8, 30, 0, 0, time.UTC)
	write  = standin.Write(monday, standin.LoadBalancer, standin.LoadBalancerState(80))
)

// imported is all that an import gave.
type imported struct {
	model.Batch
	tally             collector.Tally
	batches           []model.Batch
	rejects, warnings []string
}

func importPaths(t testing.TB, options collector.ImportOptions, paths ...string) imported {
	t.Helper()
	var got imported
	options.Reject = func(err error) { got.rejects = append(got.rejects, err.Error()) }
	options.Warn = func(text string) { got.warnings = append(got.warnings, text) }
	var err error
	got.tally, err = collector.Import(t.Context(), paths, options, func(_ context.Context, batch model.Batch) error {
		got.batches = append(got.batches, batch)
		got.Batch = joined(got.Batch, batch)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func joined(a, b model.Batch) model.Batch {
	return model.Batch{
		Events: append(a.Events, b.Events...), Snapshots: append(a.Snapshots, b.Snapshots...),
		Records: append(a.Records, b.Records...), Coverage: append(a.Coverage, b.Coverage...),
		Signals: append(a.Signals, b.Signals...),
	}
}

func importText(t testing.TB, text string) imported {
	t.Helper()
	return importPaths(t, collector.ImportOptions{Stdin: strings.NewReader(text)}, "-")
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("(-want +got)\n%s", difference)
	}
}

// mentions checks that there is one message for each of want, which holds it.
func mentions(t testing.TB, messages []string, want ...string) {
	t.Helper()
	if !slices.EqualFunc(messages, want, strings.Contains) {
		t.Errorf("got %q, want messages with %q", messages, want)
	}
}

func writeFiles(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func TestFolderIsReadWithoutWhatIsNoEvidence(t *testing.T) {
	got := importPaths(t, collector.ImportOptions{}, writeFiles(t, map[string]string{
		"y=2026/m=03/PT1H.json.gz": gzipped(exportLines(write[:1])), "y=2026/m=04/no extension": exportLines(write[1:]),
		"README.md": "{not data}", "desired.yaml": "a: b", ".hidden/PT1H.json": "junk", "notes.txt": "some words\n",
		"damaged.json": "\x00\x01\n",
	}))
	same(t, got.Events, wantedEvents(model.FromExport))
	same(t, got.tally, collector.Tally{Files: 3, Events: 3, Rejected: 1})
	mentions(t, got.rejects, "damaged.json: neither JSON nor a CSV")
}

func manyWrites(n int) []standin.Row {
	var rows []standin.Row
	for i := range n {
		rows = append(rows, standin.Write(monday.Add(time.Duration(i)*time.Minute), standin.LoadBalancer,
			standin.LoadBalancerState(i))...)
	}
	return rows
}

func TestLargeFileComesInOrderWithItsCoverageLast(t *testing.T) {
	rows := manyWrites(3000)
	skipped := standin.Write(monday.Add(-time.Hour), subscription+"/providers/Microsoft.Consumption/budgets/year", "")
	got := importText(t, exportLines(slices.Concat(rows, skipped)))

	same(t, got.tally, collector.Tally{Files: 1, Events: 9000, Skipped: 3})
	if !slices.EqualFunc(got.Events, rows, func(e model.Event, r standin.Row) bool { return e.Time == model.TimeOf(r.Time) }) {
		t.Error("the events are not in the order of the file")
	}
	last := got.batches[len(got.batches)-1]
	if len(got.batches) < 2 || len(got.Coverage) != 1 || len(last.Coverage) != 1 {
		t.Fatalf("%d batches have the coverage %v, and the last %v", len(got.batches), got.Coverage, last.Coverage)
	}
	same(t, last.Coverage[0].Interval, model.Interval{From: model.TimeOf(skipped[0].Time), To: model.TimeOf(rows[8999].Time)})
}

func TestWhatStopsAnImport(t *testing.T) {
	full := errors.New("the disk is full")
	for want, run := range map[string]struct{ path, order string }{
		"the disk is full": {path: "-"}, "no such file": {path: "missing.json"}, "must be mdy or dmy": {"-", "ymd"},
	} {
		options := collector.ImportOptions{Stdin: strings.NewReader(exportLines(manyWrites(2000))), DateOrder: run.order}
		tally, err := collector.Import(t.Context(), []string{run.path}, options,
			func(context.Context, model.Batch) error { return full })
		mentions(t, []string{fmt.Sprint(err)}, want)
		same(t, tally.Events, 0)
	}
}

func TestImportEndsWhileStandardInputBlocks(t *testing.T) {
	stdin, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_, _ = writer.Write([]byte("{"))
		cancel()
	}()
	if _, err := collector.Import(ctx, []string{"-"}, collector.ImportOptions{Stdin: stdin}, nil); !errors.Is(err,
		context.Canceled) {
		t.Errorf("got %v, want the context's end", err)
	}
}

func TestExportLinesGoToTheBatchAndCoverNothing(t *testing.T) {
	record := importText(t, change.Row()).Records
	line, err := json.Marshal(record[0])
	if err != nil {
		t.Fatal(err)
	}
	same(t, importText(t, `{"aksdrift":2,"record":`+string(line)+"}").Batch, model.Batch{Records: record})
}

func TestReadDocument(t *testing.T) {
	document, err := collector.ReadDocument("-", strings.NewReader(gzipped(utf16(`{"name":"é"}`))))
	if string(document) != `{"name":"é"}` || err != nil {
		t.Errorf("got %q, %v", document, err)
	}
	_, err = collector.ReadDocument("-", strings.NewReader(strings.Repeat(" ", 16<<20+1)))
	mentions(t, []string{fmt.Sprint(err)}, "standard input: the document is larger than 16 MB")
}
