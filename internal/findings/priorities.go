package findings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Priorities are the ranks that the autoscaler's priority expander gives to scale sets. The zero value has none.
type Priorities struct {
	// patterns come highest rank first.
	patterns []rankedPattern
}

type rankedPattern struct {
	rank    int
	pattern *regexp.Regexp
}

const configMapName = "cluster-autoscaler-priority-expander"

// unranked is below every rank: the expander picks such a scale set only when no other fits.
const unranked = math.MinInt

// ParsePriorities reads the cluster-autoscaler-priority-expander ConfigMap, alone or among other manifests, or its
// bare priorities.
func ParsePriorities(text []byte) (p Priorities, err error) {
	table := configMapIn(text)
	if table == nil {
		if table, err = parseMapping(string(text)); err != nil {
			return Priorities{}, err
		}
	}
	if data := member(table, "data"); data != nil || member(table, "kind") != nil {
		embedded := member(data, "priorities")
		if embedded == nil {
			return Priorities{}, fmt.Errorf("line %d: the ConfigMap has no data.priorities", cmp.Or(data, table).Line)
		}
		if table, err = embeddedMapping(embedded); err != nil {
			return Priorities{}, err
		}
	}
	for pair := range slices.Chunk(table.Content, 2) {
		patterns, err := parseRank(pair[0], pair[1])
		if err != nil {
			return Priorities{}, err
		}
		p.patterns = append(p.patterns, patterns...)
	}
	slices.SortStableFunc(p.patterns, func(a, b rankedPattern) int { return cmp.Compare(b.rank, a.rank) })
	return p, nil
}

// configMapIn looks for the ConfigMap by its name, through YAML documents and the items of lists.
func configMapIn(text []byte) *yaml.Node {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if decoder.Decode(&document) != nil {
			return nil
		}
		objects := document.Content
		if items := member(last(objects), "items"); items != nil {
			objects = items.Content
		}
		for _, object := range objects {
			if name := member(member(object, "metadata"), "name"); name != nil && name.Value == configMapName && member(object, "data") != nil {
				return object
			}
		}
	}
}

func parseMapping(text string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	line := 1 + len(text) - len(strings.TrimLeft(text, "\n"))
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode || len(document.Content[0].Content) == 0 {
		return nil, fmt.Errorf("line %d: expected priorities, such as 10: [\".*spot.*\"]", line)
	}
	return document.Content[0], nil
}

// embeddedMapping parses the YAML that a ConfigMap holds as text, padded so that lines count as in the file.
func embeddedMapping(value *yaml.Node) (*yaml.Node, error) {
	if value.Kind == yaml.MappingNode {
		return value, nil
	}
	padding := value.Line
	if value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) == 0 {
		padding--
	}
	return parseMapping(strings.Repeat("\n", padding) + value.Value)
}

func member(mapping *yaml.Node, name string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == name {
			return pair[1]
		}
	}
	return nil
}

func parseRank(key, list *yaml.Node) ([]rankedPattern, error) {
	rank, err := strconv.Atoi(key.Value)
	if err != nil {
		return nil, fmt.Errorf("line %d: priority %q is no whole number", key.Line, key.Value)
	}
	if list.Kind != yaml.SequenceNode {
		return nil, fmt.Errorf("line %d: priority %d needs a list of patterns", key.Line, rank)
	}
	var patterns []rankedPattern
	for _, item := range list.Content {
		if item.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("line %d: a pattern must be text", item.Line)
		}
		pattern, err := regexp.Compile(item.Value)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", item.Line, err)
		}
		patterns = append(patterns, rankedPattern{rank, pattern})
	}
	return patterns, nil
}

// rank returns the highest rank with a pattern that matches anywhere in a scale set's name.
func (p Priorities) rank(scaleSet string) int {
	for _, ranked := range p.patterns {
		if ranked.pattern.MatchString(scaleSet) {
			return ranked.rank
		}
	}
	return unranked
}
