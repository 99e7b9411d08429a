package diffing_test

import (
	"fmt"
	"testing"

	"aksdrift/diffing"
)

func TestChangesOfASetAddUpWhateverItsForm(t *testing.T) {
	const rule diffing.Path = "properties.securityRules[web]"
	const list = rule + ".properties.destinationAddressPrefixes"
	var first diffing.Value
	check(t, first.UnmarshalJSON([]byte(`{"name": "web", "properties": {"destinationAddressPrefix": "192.0.2.1"}}`)))
	net, _ := diffing.Net(group+"Microsoft.Network/networkSecurityGroups/a", []diffing.Change{
		{Path: rule, After: first},
		{Path: list.Item("192.0.2.2"), After: diffing.TextValue("192.0.2.2")},
		{Path: list.Item("192.0.2.1"), Before: diffing.TextValue("192.0.2.1")},
	})
	const want = `{"destinationAddressPrefixes":["192.0.2.2"]}`
	if len(net) != 1 || fmt.Sprint(net[0].After.Get("properties")) != want {
		t.Errorf("got %v, want a rule with %s", net, want)
	}
}
