package findings

import (
	"strings"
	"testing"
)

const configMap = "kind: ConfigMap\ndata:\n  priorities: |-\n    10:\n      - .*\n    50:\n      - "

func TestPrioritiesRankByTheHighestMatch(t *testing.T) {
	for _, text := range []string{
		configMap + "spot",
		"10: ['.*']\n50: [spot]",
		`{"data": {"priorities": "10: ['.*']\n50: [spot]"}}`,
	} {
		p, err := ParsePriorities([]byte(text))
		if spot, other := p.rank("aks-spot-1-vmss"), p.rank("aks-gpu-1-vmss"); err != nil || spot != 50 || other != 10 {
			t.Errorf("%q ranks %d and %d (%v), want 50 and 10", text, spot, other, err)
		}
	}
}

func TestBadPrioritiesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		configMap + "spot(":                  "line 7: error parsing regexp",
		"10: [a]\nhigh: [b]":                 `line 2: priority "high"`,
		"10: [a]\n20: b":                     "line 2: priority 20 needs a list",
		"10:\n  - a: b":                      "line 2: a pattern must be text",
		"kind: ConfigMap\ndata:\n  other: x": "line 3: the ConfigMap has no data.priorities",
		"10: [a]\n20: b: c":                  "line 2",
		"":                                   "line 1: expected priorities",
	} {
		if _, err := ParsePriorities([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestTheConfigMapIsFoundAmongOtherManifests(t *testing.T) {
	const configMap = `{kind: ConfigMap, metadata: {name: ` + configMapName + `}, data: {priorities: "10: [spot]"}}`
	for _, text := range []string{
		"---\n---\nkind: Namespace\n---\n" + configMap,
		"kind: List\nitems:\n- kind: ConfigMap\n- " + configMap,
	} {
		if p, err := ParsePriorities([]byte(text)); err != nil || p.rank("aks-spot-1-vmss") != 10 {
			t.Errorf("got %v and %v from:\n%s", p, err, text)
		}
	}
}

func TestPrioritiesPastALimitAreRefused(t *testing.T) {
	for want, list := range map[string]string{
		"limit of 1000 patterns":     strings.Repeat("- a\n", 1001),
		"limit of 1000 bytes":        "- " + strings.Repeat("a", 1001),
		"limit of 100000 characters": strings.Repeat("- '[a-z]{1000}'\n", 900),
	} {
		if _, err := ParsePriorities([]byte("10:\n" + list)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want the %s", err, want)
		}
	}
}
