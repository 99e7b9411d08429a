package reports

import (
	"strings"
	"testing"

	"aksdrift/model"
)

func TestAnNSGRuleIsToldByItsEffect(t *testing.T) {
	c := model.Change{Path: "properties.securityRules[web]", Effect: "the Internet can now reach port 443 of 203.0.113.5"}
	if err := c.After.UnmarshalJSON([]byte(`{"name": "web", "properties": {"access": "Allow", "priority": 500}}`)); err != nil {
		t.Fatal(err)
	}
	for _, view := range []struct {
		service         string
		brief, settings bool
	}{{"shop/pay", false, false}, {"", true, false}, {"", false, true}} {
		c.Service = view.service
		text := words{brief: view.brief}.changeRow(c).values().String()
		if !strings.Contains(text, c.Effect) || strings.Contains(text, "priority=500") != view.settings {
			t.Errorf("%+v: %s", view, text)
		}
	}
}
