package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"aksdrift/audit/analysis/findings"
	"aksdrift/internal/lists"
	"aksdrift/reports/config"
)

func blocks(t *testing.T, page, language string) []string {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		found = append(found, match[1])
	}
	if len(found) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return found
}

func shellWords(line string) []string {
	return lists.Map(regexp.MustCompile(`'[^']*'|\S+`).FindAllString(line, -1), func(word string) string {
		return strings.Trim(word, "'")
	})
}

// In a console block each line after $ is run, and must print what follows it. A line of ... stands for any lines.
func TestTheManualShowsRealOutput(t *testing.T) {
	t.Chdir("../..")
	t.Setenv("COLUMNS", "80")
	for _, page := range []string{"README.md", "docs/incident.md", "docs/review.md"} {
		t.Setenv("AKSDRIFT_DB", filepath.Join(t.TempDir(), "store.db"))
		for _, block := range blocks(t, page, "console") {
			for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
				command, shown, _ := strings.Cut(step, "\n")
				_, args, _ := strings.Cut(command, "aksdrift ")
				var output strings.Builder
				args, _, wantsStatus := strings.Cut(args, "; echo $?")
				status := run(t.Context(), shellWords(args), strings.NewReader(""), &output, &output)
				if wantsStatus {
					fmt.Fprintln(&output, status)
				}
				pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)+"\n"), `\.\.\.`+"\n", `(?:.*\n)*`)
				if !regexp.MustCompile(`\A` + pattern + `\z`).MatchString(output.String()) {
					t.Errorf("%s: %s prints:\n%s", page, command, &output)
				}
			}
		}
	}
}

func TestTheManualsConfigFileParses(t *testing.T) {
	file, err := config.Parse([]byte(blocks(t, "../../docs/configuration.md", "yaml")[0]), findings.Names())
	if err != nil || len(file.Ignore) != 2 {
		t.Errorf("got %d rules and the error %v", len(file.Ignore), err)
	}
}
