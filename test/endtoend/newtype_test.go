package endtoend

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aksdrift/test/standin"
)

// buildWith builds the program as if the tree had these further files, each given by its place and its source.
func buildWith(t *testing.T, files map[string]string) string {
	replace := map[string]string{}
	for place, source := range files {
		replace[filepath.Join("..", "..", place)] = source
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	must(t, err)
	folder := t.TempDir()
	overlayFile := filepath.Join(folder, "overlay.json")
	must(t, os.WriteFile(overlayFile, overlay, 0o600))
	program := filepath.Join(folder, "aksdrift")
	command := exec.Command("go", "build", "-buildvcs=false", "-overlay", overlayFile, "-o", program, "aksdrift/cmd/aksdrift")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return program
}

// This follows the recipes of docs/architecture.md.
func TestTypeAndRuleAreAddedWithYAMLAlone(t *testing.T) {
	const shield = standin.Cluster + "/providers/Microsoft.Example/shields/north"
	s := newShell(t)
	program := buildWith(t, map[string]string{
		"internal/arm/types/shields.yaml":            "testdata/shields.yaml",
		"audit/analysis/findings/rules/shields.yaml": "testdata/shield-rules.yaml",
	})
	run := func(args ...string) string {
		p := s.prepare(program, args...)
		must(t, p.Start())
		return s.wait(p, 0).stdout.String()
	}
	collect := []string{"collect", "--since", "1h", "--subscription", standin.Subscription}

	s.Edit(func(w *standin.World) { w.Resources[shield] = `{"id":"` + shield + `","properties":{"raised":true}}` })
	run(collect...)
	s.Edit(func(w *standin.World) {
		w.Resources[shield] = `{"id":"` + shield + `","properties":{"raised":false,"colour":"grey"}}`
		row := standin.Write(time.Now(), shield, "")[0]
		row.Status = "Succeeded"
		w.Rows = append(w.Rows, row)
	})
	run(collect...)

	timeline := run("timeline", "--cluster", "shop")
	contains(t, timeline, `storm shield shop/north`, `ada@example.com`, `raised\W+true\W+false`)
	same(t, strings.Contains(timeline, "colour"), false)
	contains(t, run("report", "--cluster", "shop"), `shield-lowered`, `open to the weather`)
}
