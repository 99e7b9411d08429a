package storage_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"aksdrift/audit"
	"aksdrift/collector/export"
	"aksdrift/model"
	"aksdrift/storage"
	"aksdrift/test/pgtest"
	"aksdrift/test/scenario"
)

// exportLines returns the export of a week with two changes, and the entries that it gives.
func exportLines(t *testing.T, location string) (lines [][]byte, entries string) {
	var l scenario.Log
	for day, owner := range []string{"ann", "bob", "cy"} {
		l.Write(time.Duration(day)*72*time.Hour, scenario.Write{Resource: scenario.Cluster,
			Response: scenario.Shop{Owner: owner}.JSON(scenario.Cluster)})
	}
	store, _ := filled(t, location, l.Batch)
	var exported bytes.Buffer
	must(t, export.Write(t.Context(), &exported, store))
	return slices.Collect(bytes.Lines(exported.Bytes())), listEntries(t, store)
}

func batchOf(t *testing.T, lines ...[][]byte) (batch model.Batch) {
	for _, line := range slices.Concat(lines...) {
		must(t, export.AddLine(&batch, line))
	}
	return batch
}

// importAndPrune returns how many bodies were missing.
func importAndPrune(t *testing.T, store *storage.Store, batch model.Batch, pruneBefore model.Time) int {
	l := audit.New(store)
	must(t, l.Add(t.Context(), batch))
	_, err := l.Judge(t.Context())
	must(t, err)
	_, err = l.Prune(t.Context(), pruneBefore, audit.PruneOptions{})
	must(t, err)
	return l.MissingBodies()
}

func TestBodiesAndTheirRowsMayArriveApart(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		lines, want := exportLines(t, newStore())
		bodies, rest := batchOf(t, lines[:3]), batchOf(t, lines[3:])
		same(t, 2, strings.Count(want, "tags.owner"))
		afterAll := scenario.Start.Add(30 * 24 * time.Hour)

		store := open(t, newStore(), true)
		importAndPrune(t, store, bodies, afterAll)
		same(t, 0, importAndPrune(t, store, rest, scenario.Start))
		same(t, want, listEntries(t, store))

		// The other way round they are missed, their rows outlive a prune, and they count once they come. So too in format 2.
		bodies.ExportParts, rest.ExportParts = nil, nil
		store = open(t, newStore(), true)
		same(t, 3, importAndPrune(t, store, rest, afterAll))
		same(t, 0, strings.Count(listEntries(t, store), "tags.owner"))
		same(t, 0, importAndPrune(t, store, bodies, scenario.Start))
		same(t, want, listEntries(t, store))
	})
}

func TestPruneWaitsForEveryLineOfAnExport(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		lines, want := exportLines(t, newStore())
		afterAll := scenario.Start.Add(30 * 24 * time.Hour)
		middle, last := len(lines)/2, len(lines)-1
		for name, parts := range map[string][]model.Batch{
			"in order":           {batchOf(t, lines[:middle]), batchOf(t, lines[middle:])},
			"the end first":      {batchOf(t, lines[middle:]), batchOf(t, lines[:middle])},
			"a hole":             {batchOf(t, lines[:middle], lines[middle+1:]), batchOf(t, lines[middle:middle+1])},
			"all but the last":   {batchOf(t, lines[:last]), batchOf(t, lines[last:])},
			"a part and the all": {batchOf(t, lines[2:middle]), batchOf(t, lines)},
		} {
			location := newStore()
			store := open(t, location, true)
			importAndPrune(t, store, parts[0], afterAll)
			if got := table(t, location, "SELECT count(*) AS n FROM pruned_pasts"); got[1] != "0" {
				t.Errorf("%s: it was pruned before the rest came", name)
			}
			same(t, 0, importAndPrune(t, store, parts[1], afterAll))
			same(t, want, listEntries(t, store))
			same(t, []string{"n", "0"}, table(t, location, "SELECT count(*) AS n FROM bodies"))

			must(t, audit.New(store).Add(t.Context(), parts[0]))
			loose, err := store.LooseParts(t.Context())
			must(t, err)
			same(t, 0, len(loose))
		}
	})
}
