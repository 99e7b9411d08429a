package main

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aksdrift/test/synthetic"
)

// These are for profiles; test/bench gives the figures in the manual.

func BenchmarkImport(b *testing.B) {
	file := fleetFile(b, synthetic.Fleet{})
	for b.Loop() {
		succeed(b, "import", "--db", filepath.Join(b.TempDir(), "store.db"), file)
	}
}

func BenchmarkReport(b *testing.B) {
	store := filepath.Join(b.TempDir(), "store.db")
	succeed(b, "import", "--db", store, fleetFile(b, synthetic.Fleet{}))
	for b.Loop() {
		succeed(b, "report", "--db", store, "--since", "2026-03-16")
	}
}

func fleetFile(t testing.TB, fleet synthetic.Fleet) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "fleet.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = fleet.WriteTo(file)
	if err := cmp.Or(err, file.Close()); err != nil {
		t.Fatal(err)
	}
	return file.Name()
}

func succeed(t testing.TB, args ...string) {
	t.Helper()
	var problems strings.Builder
	if status := run(t.Context(), args, strings.NewReader(""), io.Discard, &problems); status != 0 {
		t.Fatalf("aksdrift %s: exit status %d: %s", args[0], status, &problems)
	}
}
