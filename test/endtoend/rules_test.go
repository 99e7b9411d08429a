package endtoend

import (
	"crypto/sha256"
	"fmt"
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

// ruleDataOfVersion holds the digest of those files for each version of the rules. A released line is never edited.
var ruleDataOfVersion = map[int]string{
	2: "be9056b677a5b0a3",
}

// A store is judged again only when the version rises, so new data under an old version would leave old verdicts standing.
func TestRulesVersionRisesWithTheirData(t *testing.T) {
	digest := sha256.New()
	for _, pattern := range ruleData {
		files, err := filepath.Glob(filepath.Join("..", "..", pattern))
		if err != nil || len(files) == 0 {
			t.Fatalf("%s matches no file: %v", pattern, err)
		}
		for _, file := range files {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			fmt.Fprintf(digest, "%s %d\n%s", filepath.Base(file), len(data), data)
		}
	}
	if got := fmt.Sprintf("%x", digest.Sum(nil)[:8]); got != ruleDataOfVersion[model.Rules] {
		t.Errorf("the rules' data is not that of version %d: raise model.Rules, and add %q for it to ruleDataOfVersion",
			model.Rules, got)
	}
}
