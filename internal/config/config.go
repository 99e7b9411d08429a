// Package config reads the YAML file of settings and of users' rules.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// File is a config file. docs/configuration.md describes it.
type File struct {
	DB             string   `yaml:"db"`
	DBEntra        string   `yaml:"db-entra"`
	Timezone       string   `yaml:"timezone"`
	Cloud          string   `yaml:"cloud"`
	LogsEndpoint   string   `yaml:"logs-endpoint"`
	ARMEndpoint    string   `yaml:"arm-endpoint"`
	MetricsFile    string   `yaml:"metrics-file"`
	Subscriptions  []string `yaml:"subscriptions"`
	Workspaces     []string `yaml:"workspaces"`
	Clusters       []string `yaml:"clusters"`
	ResourceGroups []string `yaml:"resource-groups"`

	// PriorityExpanders names a ConfigMap file for each cluster.
	PriorityExpanders map[string]string `yaml:"priority-expanders"`
	Opinions          `yaml:",inline"`
}

// Opinions are users' rules. They apply when reading, and never alter what is stored.
type Opinions struct {
	// Actors gives names to actors, by their IDs.
	Actors  map[string]string `yaml:"actors"`
	Ignore  []Rule            `yaml:"ignore"`
	Silence []Rule            `yaml:"silence"`
}

// Settings returns the values that the file gives, by the name of the flag that outranks each.
func (f File) Settings() map[string][]string {
	settings := map[string][]string{
		"subscription": f.Subscriptions, "workspace": f.Workspaces, "cluster": f.Clusters, "resource-group": f.ResourceGroups,
	}
	for flag, value := range map[string]string{
		"db": f.DB, "db-entra": f.DBEntra, "timezone": f.Timezone, "cloud": f.Cloud,
		"logs-endpoint": f.LogsEndpoint, "arm-endpoint": f.ARMEndpoint, "metrics-file": f.MetricsFile,
	} {
		if settings[flag] = nil; value != "" {
			settings[flag] = []string{value}
		}
	}
	return settings
}

// Parse reads a config file. Its errors name the line. A silence must name one of findingRules, if it names a rule.
func Parse(text []byte, findingRules []string) (File, error) {
	var f File
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&f); err != nil && !errors.Is(err, io.EOF) {
		return File{}, plain(err)
	}
	var more yaml.Node
	if err := decoder.Decode(&more); err == nil && more.Content[0].Tag != "!!null" {
		return File{}, fmt.Errorf("line %d: a second YAML document begins; put everything in one", more.Line)
	}
	var problems []error
	for _, r := range f.Ignore {
		problems = append(problems, r.check(nil))
	}
	for _, r := range f.Silence {
		problems = append(problems, r.check(findingRules))
	}
	return f, errors.Join(problems...)
}

var (
	unknownField = regexp.MustCompile(`field (.*) not found in type \S+`)
	// The library quotes the start of the value, which may be a secret, and names Go's types.
	wrongType = regexp.MustCompile(`(?s)cannot unmarshal .* into (\[\]|map|config|string).*`)
	expected  = map[string]string{"[]": "a list", "map": "keys with values", "config": "keys with values", "string": "a single value"}
)

// plain rewords the YAML library's errors for someone who has not read the source.
func plain(err error) error {
	mistakes, ok := errors.AsType[*yaml.TypeError](err)
	if !ok {
		return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	lines := make([]string, len(mistakes.Errors))
	for i, line := range mistakes.Errors {
		lines[i] = unknownField.ReplaceAllString(line, `unknown key "$1"`)
		if match := wrongType.FindStringSubmatch(line); match != nil {
			lines[i] = strings.Replace(line, match[0], "expected "+expected[match[1]], 1)
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}
