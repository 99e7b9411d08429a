package storage_test

import (
	"testing"

	"aksdrift/model"
	"aksdrift/test/pgtest"
	"aksdrift/test/scenario"
)

func TestAStoredRecordLearnsThatItIsCut(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		var l scenario.Log
		l.Record(0, scenario.Cluster, "", "tags.a", "", "b")
		location := newStore()
		filled(t, location, l.Batch)
		l.Records[0].Cut = true
		store, _ := filled(t, location, l.Batch)

		all, err := store.Evidence(t.Context(), model.HistoryOf(scenario.Cluster), always.Period)
		must(t, err)
		same(t, l.Records, all.Records)
	})
}
