package desired

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// parameterSet is the values for one deployment of a template.
type parameterSet struct {
	files  []string
	values object
}

func isParameterFile(doc object) bool {
	return strings.Contains(strings.ToLower(doc.text("$schema")), "deploymentparameters.json") ||
		doc.get("contentVersion") != nil && doc.get("parameters") != nil && !isTemplate(doc)
}

// pairParameters gives each parameter file to the templates that it suits best, by their index in the documents.
func pairParameters(in *input) map[int][]parameterSet {
	sets := map[int][]parameterSet{}
	for _, file := range in.documents {
		if !isParameterFile(file.object) {
			continue
		}
		scores := make([]int, len(in.documents))
		for i, template := range in.documents {
			scores[i] = suitability(file, template)
		}
		best := slices.Max(scores)
		for i, score := range scores {
			if score == best && best > 0 {
				sets[i] = addParameters(sets[i], parameterSet{[]string{file.file}, parameterValues(file.at("parameters"))})
			}
		}
	}
	return sets
}

// suitability ranks a template in the same folder first, and then the one that the file is named after.
func suitability(parameters, template document) int {
	if !isTemplate(template.object) {
		return 0
	}
	defined := template.at("parameters")
	if !slices.ContainsFunc(parameters.at("parameters").names(), func(name string) bool { return defined.member(name) != nil }) {
		return 0
	}
	const longestName = 1000
	score := 1 + longestName*closeness(parameters.file, template.file)
	stem, _, _ := strings.Cut(filepath.Base(template.file), ".")
	if strings.HasPrefix(filepath.Base(parameters.file), stem) {
		score += len(stem)
	}
	return score
}

// addParameters joins files that complete each other. Files that set the same parameter are separate deployments.
func addParameters(sets []parameterSet, set parameterSet) []parameterSet {
	alreadySet := func(name string) bool { return sets[0].values.member(name) != nil }
	if len(sets) != 1 || slices.ContainsFunc(set.values.names(), alreadySet) {
		return append(sets, set)
	}
	maps.Copy(set.values, sets[0].values)
	return []parameterSet{{append(sets[0].files, set.files...), set.values}}
}

// parameterValues returns the values that are set. A null, as the portal writes for each, leaves the default.
func parameterValues(parameters object) object {
	values := object{}
	for name, parameter := range parameters {
		if gap, ok := parameter.(unchecked); ok {
			values[name] = gap
		} else if asObject(parameter).get("reference") != nil {
			values[name] = unchecked{reason: reasonSecret}
		} else if value := asObject(parameter).get("value"); value != nil {
			values[name] = value
		}
	}
	return values
}
