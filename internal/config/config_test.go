package config_test

import (
	"strings"
	"testing"
	"time"

	"aksdrift/diffing"
	"aksdrift/internal/config"
	"aksdrift/test/scenario"
)

func TestMistakesAreNamedByLine(t *testing.T) {
	for text, want := range map[string]string{
		"db: x\nsubscription: [a]":                          `line 2: unknown key "subscription"`,
		"subscriptions: hunter2":                            "line 1: expected a list",
		"db: [a]":                                           "line 1: expected a single value",
		"db: a\n\tb":                                        "line 2",
		"db: a\n---\ncloud: china":                          "line 2: a second YAML document",
		"ignore:\n  - tags.a":                               "line 2: a rule is keys with values",
		"ignore:\n  - path: tags.a":                         "line 2: the rule needs a reason",
		"ignore:\n  - reason: all":                          "line 2: the rule would match everything",
		"ignore:\n  - reason: r\n    pth: a":                `line 3: unknown key "pth"`,
		"ignore:\n  - reason: r\n    cluster: a\n    path:": "line 4: path needs a single value",
		"ignore:\n  - {reason: r, path: 'a[b'}":             "line 2: the path",
		"ignore:\n  - {reason: r, path: a, expires: soon}":  `line 2: expires is "soon"`,
		"ignore:\n  - {reason: r, rule: flapping}":          "line 2: only a rule under silence",
		"silence:\n  - {reason: r, rule: flaping}":          `line 2: "flaping" is no finding's rule; they are flapping`,
	} {
		if _, err := config.Parse([]byte(text), []string{"flapping"}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestARuleLastsThroughItsLastDay(t *testing.T) {
	file, err := config.Parse([]byte("ignore:\n  - {path: a, reason: r, expires: 2026-03-16}"), nil)
	if err != nil {
		t.Fatal(err)
	}
	next := time.Date(2026, 3, 17, 0, 0, 0, 0, time.UTC)
	if rule := file.Ignore[0]; rule.Expired(next.Add(-time.Second)) || !rule.Expired(next) {
		t.Errorf("it expires at %v", rule.Expires)
	}
}

func TestCovers(t *testing.T) {
	const path diffing.Path = "properties.agentPoolProfiles[spot].nodeLabels[example.com/team]"
	for rule, want := range map[config.Rule]bool{
		{Path: path}: true,
		{Path: "agentPoolProfiles[*].nodeLabels"}:                    true,
		{Path: "agentPoolProfiles[spot].nodeLabels[example.com/te]"}: false,
		{Path: "agentPoolProfiles[system]"}:                          false,
		{Path: "nodeLabels"}:                                         false,
		{Resource: "shop/spot"}:                                      true,
		{Resource: "shop"}:                                           true,
		{Resource: "shop/system"}:                                    false,
		{Cluster: "RG/sh*"}:                                          true,
		{Cluster: "sho"}:                                             false,
	} {
		if got := rule.Covers(scenario.Cluster, scenario.Spot, path); got != want {
			t.Errorf("%s: got %t", rule.Conditions(), got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("actors: {a: b}\nignore:\n  - &r {path: 'a[*]', reason: r, expires: 2026-01-01}\n  - *r\n  -\nsilence: [{rule: flapping, reason: r}]\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := config.Parse([]byte(text), []string{"flapping"})
		for _, rule := range append(file.Ignore, file.Silence...) {
			if err == nil && (rule.Reason == "" || rule.Conditions() == "") {
				t.Fatalf("a rule with no reason or condition was taken: %+v", rule)
			}
		}
	})
}
