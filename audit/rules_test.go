package audit_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"aksdrift/model"
)

// ruleData matches the files that decide verdicts, marks, causes and findings.
var ruleData = []string{
	"diffing/catalog/*.tsv",
	"internal/arm/types/*.yaml",
	"audit/analysis/causes/*.yaml",
	"audit/analysis/findings/rules/*.yaml",
}

// digestsOfRules holds, for each version of the rules, the digest of those files and of what the example week comes to.
var digestsOfRules = map[int]struct{ data, results string }{
	2: {"be9056b677a5b0a3", "bc34ff28fdadf61f"},
	3: {"ff48e7671a93dfa5", "0c58fa8b9e412210"},
}

// A store is judged again only when the version rises, so other rules under an old version would leave old verdicts standing.
func TestRulesVersionRisesWithTheirDataAndResults(t *testing.T) {
	want := digestsOfRules[model.Rules]
	const remedy = "raise model.Rules if version %d is released, and give its line in digestsOfRules %q"
	if got := digestOf(t, writeRuleData); got != want.data {
		t.Errorf("the rules' data has changed: "+remedy, model.Rules, got)
	}
	if got := digestOf(t, writeExampleResults); got != want.results {
		t.Errorf("the example week has other entries, marks, causes or findings: "+remedy, model.Rules, got)
	}
}

func digestOf(t *testing.T, write func(*testing.T, io.Writer)) string {
	digest := sha256.New()
	write(t, digest)
	return fmt.Sprintf("%x", digest.Sum(nil)[:8])
}

func writeRuleData(t *testing.T, w io.Writer) {
	for _, pattern := range ruleData {
		files, err := filepath.Glob(filepath.Join("..", pattern))
		if err != nil || len(files) == 0 {
			t.Fatalf("%s matches no file: %v", pattern, err)
		}
		for _, file := range files {
			data, err := os.ReadFile(file)
			must(t, err)
			fmt.Fprintf(w, "%s %d\n%s", filepath.Base(file), len(data), data)
		}
	}
}

// writeExampleResults names each field, so that a new key in the JSON output is no new result.
func writeExampleResults(t *testing.T, w io.Writer) {
	b := open(t, t.TempDir()+"/store.db").add(examples(t))
	for _, e := range b.entries() {
		fmt.Fprintln(w, e.ID, e.Time, e.Verdict, e.Reason, e.Actor.Name, e.Candidates, e.Suppressed, e.Unknown)
		fmt.Fprintln(w, e.RoutineKind, e.CausedBy)
		for _, c := range e.Changes {
			fmt.Fprintln(w, c.Path, c.Before, c.After, c.Shared, c.Routine, c.Service)
		}
		for _, c := range e.Causes {
			fmt.Fprintln(w, c.Kind, c.Basis, c.Time, c.Summary)
		}
	}
	for _, f := range b.report().Findings {
		fmt.Fprintln(w, f.ID, f.Rule, f.Severity, f.Status, f.Count, f.Entries, f.Message, f.Next, f.Command)
	}
}
