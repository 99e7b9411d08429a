package storage_test

import (
	"bytes"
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

// splitExport returns the export of a week with two changes, as its bodies and the rest, and the entries that it gives.
func splitExport(t *testing.T, location string) (bodies, rest model.Batch, entries string) {
	var l scenario.Log
	for day, owner := range []string{"ann", "bob", "cy"} {
		l.Write(time.Duration(day)*72*time.Hour, scenario.Write{Resource: scenario.Cluster,
			Response: scenario.Shop{Owner: owner}.JSON(scenario.Cluster)})
	}
	store, _ := filled(t, location, l.Batch)
	var exported bytes.Buffer
	must(t, store.Export(t.Context(), func(batch model.Batch) error { return export.Write(&exported, batch) }))
	for line := range bytes.Lines(exported.Bytes()) {
		must(t, export.AddLine(&rest, line))
	}
	bodies.Bodies, rest.Bodies = rest.Bodies, nil
	return bodies, rest, listEntries(t, store)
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
		bodies, rest, want := splitExport(t, newStore())
		same(t, 2, strings.Count(want, "tags.owner"))
		afterAll := scenario.Start.Add(30 * 24 * time.Hour)

		store := open(t, newStore(), true)
		importAndPrune(t, store, bodies, afterAll)
		same(t, 0, importAndPrune(t, store, rest, scenario.Start))
		same(t, want, listEntries(t, store))

		// The other way round they are missed, their rows outlive a prune, and they count once they come.
		store = open(t, newStore(), true)
		same(t, 3, importAndPrune(t, store, rest, afterAll))
		same(t, 0, strings.Count(listEntries(t, store), "tags.owner"))
		same(t, 0, importAndPrune(t, store, bodies, scenario.Start))
		same(t, want, listEntries(t, store))
	})
}

func TestABodyThatNothingNamesGoesAfterItsGrace(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		bodies, rest, _ := splitExport(t, newStore())
		location := newStore()
		store := open(t, location, true)
		importAndPrune(t, store, bodies, scenario.Start)
		must(t, pgtest.Exec(location, "UPDATE bodies SET stored_at = stored_at - 8 * 86400000000"))
		must(t, store.Sweep(t.Context()))
		same(t, 3, importAndPrune(t, store, rest, scenario.Start))
	})
}

func TestAnExportsBodiesGoWithTheirRowsOnceAllOfItHasCome(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		bodies, rest, _ := splitExport(t, newStore())
		afterAll := scenario.Start.Add(30 * 24 * time.Hour)
		stored := func(store *storage.Store) (count int) {
			must(t, store.Export(t.Context(), func(batch model.Batch) error {
				count += len(batch.Bodies)
				return nil
			}))
			return count
		}
		store := open(t, newStore(), true)
		firstWrite := len(rest.Events) / 3
		importAndPrune(t, store, model.Batch{Bodies: bodies.Bodies, Events: rest.Events[:firstWrite]}, scenario.Start.Add(48*time.Hour))
		same(t, 3, stored(store))

		store = open(t, newStore(), true)
		rest.Bodies = bodies.Bodies
		importAndPrune(t, store, rest, afterAll)
		same(t, 0, stored(store))
	})
}
