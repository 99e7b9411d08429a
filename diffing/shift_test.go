package diffing_test

import (
	"strings"
	"testing"

	"aksdrift/diffing"
)

// The record leaves out the count at index 1, which the two pools have in common.
func TestAnUnknownItemKeepsItsValuesInAShift(t *testing.T) {
	const pools = "properties.agentPoolProfiles"
	state := parse(t, clusterID, `{"properties":{"agentPoolProfiles":[{"name":"system","count":1}]}}`, diffing.View{})
	next, _ := state.ApplyRecord(clusterID, diffing.Record{Edits: edits(
		pools+"[1].name", "old", "new", pools+"[2].name", "new", "", pools+"[2].count", "3", "",
	)})
	if got := next.Get(pools + "[new]").String(); !strings.Contains(got, `"count":3`) {
		t.Errorf("the pool that moved is %s", got)
	}
}
