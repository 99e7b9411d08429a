package storage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"aksdrift/diffing"
	"aksdrift/model"
	"aksdrift/test/pgtest"
	"aksdrift/test/scenario"
)

func TestRecordsComeBackWholeAndOnceFromTheirBlocks(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		var l scenario.Log
		for i, at := range []time.Duration{0, time.Hour, time.Hour, 6*time.Hour - time.Microsecond, 6 * time.Hour} {
			l.Record(at, scenario.Cluster, fmt.Sprint("write-", i), "tags.a", "", "b", "tags.c", "d\x00", "")
		}
		l.Records[0].Edits = []diffing.Edit{{Path: "tags.long", Previous: new(""), Truncated: true}}
		l.Records[0].Caller = model.Caller{ID: "a", AppID: "b", Type: "app", Identity: "c", Client: "d"}
		location := newStore()
		filled(t, location, model.Batch{Records: l.Records[:4]})
		// The same again, now with what an older aksdrift did not keep.
		l.Records[3].PreviousSnapshot, l.Records[3].NewSnapshot = "before", "after"
		store, _ := filled(t, location, l.Batch)

		all, err := store.Evidence(t.Context(), model.HistoryOf(scenario.Cluster), always.Period)
		must(t, err)
		same(t, l.Records, all.Records)
		some, err := store.Evidence(t.Context(), model.HistoryOf(scenario.Cluster), hours(1, 5))
		must(t, err)
		same(t, l.Records[1:3], some.Records)
	})
}

func TestChangesOfNodesShareATemplateAndReadAsTheyWere(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		member := func(node int) string {
			return fmt.Sprintf("%s/providers/Microsoft.Compute/virtualMachineScaleSets/1/virtualMachines/%d/networkInterfaces/nic",
				scenario.NodeGroup, node)
		}
		var l scenario.Log
		var members, want []string
		for node := range 12 {
			members = append(members, `{"id":"`+member(node)+`"}`)
			l.Read(time.Duration(node)*time.Hour, scenario.Balancer, "",
				`{"id":"`+scenario.Balancer+`","properties":{"backendAddressPools":`+
					`[{"name":"all","properties":{"backendIPConfigurations":[`+strings.Join(members, ",")+`]}}]}}`)
			want = append(want, "properties.backendAddressPools[all].properties.backendIPConfigurations["+member(node)+"]||"+members[node])
		}
		location := newStore()
		filled(t, location, l.Batch)
		same(t, want[1:], table(t, location, "SELECT path, before_value, after_value FROM aksdrift_changes ORDER BY time_us")[1:])
		// Node 1 has the name of its scale set, and so a template of its own.
		same(t, []string{"2"}, table(t, location, "SELECT count(*) FROM change_templates")[1:])
	})
}
