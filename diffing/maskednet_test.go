package diffing_test

import (
	"testing"

	"aksdrift/diffing"
)

func TestTwoChangesOfASecretDoNotUndoEachOther(t *testing.T) {
	var state *diffing.State
	_, result := state.Apply(clusterID, edits("properties.servicePrincipalProfile.secret", "one", "two"), 1)
	net, undone := diffing.Net(clusterID, append(result.Changes, result.Changes...))
	if len(net) != 1 || len(undone) > 0 {
		t.Errorf("they add up to %v, and undo %v", net, undone)
	}
}
