package findings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"aksdrift/internal/lists"

	"go.yaml.in/yaml/v3"
)

// Priorities are the ranks that the autoscaler's priority expander gives to scale sets. The zero value has none.
type Priorities struct {
	// patterns come highest rank first.
	patterns []rankedPattern
	// size is that of all patterns, as sizeOf gives it.
	size int
}

type rankedPattern struct {
	rank    int
	pattern *regexp.Regexp
}

const (
	configMapName = "cluster-autoscaler-priority-expander"

	// A short pattern such as [a-z]{1000} can take much memory, so the limit is on the patterns as compiled.
	mostPatterns    = 1000
	longestPattern  = 1000
	largestPatterns = 100_000
)

// unranked is below every rank: the expander picks such a scale set only when no other fits.
const unranked = math.MinInt

// ParsePriorities reads the cluster-autoscaler-priority-expander ConfigMap, alone or among other manifests, or its
// bare priorities.
func ParsePriorities(text []byte) (p Priorities, err error) {
	table := configMapIn(text)
	if table == nil {
		table, err = parseMapping(string(text))
		if err != nil {
			return Priorities{}, err
		}
	}
	if data := member(table, "data"); data != nil || member(table, "kind") != nil {
		embedded := member(data, "priorities")
		if embedded == nil {
			return Priorities{}, fmt.Errorf("line %d: the ConfigMap has no data.priorities", cmp.Or(data, table).Line)
		}
		table, err = embeddedMapping(embedded)
		if err != nil {
			return Priorities{}, err
		}
	}
	for pair := range slices.Chunk(table.Content, 2) {
		if err := p.addRank(pair[0], pair[1]); err != nil {
			return Priorities{}, err
		}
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
		if items := member(lists.Last(objects), "items"); items != nil {
			objects = items.Content
		}
		for _, object := range objects {
			name := member(member(object, "metadata"), "name")
			if name != nil && name.Value == configMapName && member(object, "data") != nil {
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

func (p *Priorities) addRank(key, list *yaml.Node) error {
	rank, err := strconv.Atoi(key.Value)
	if err != nil {
		return fmt.Errorf("line %d: priority %q is no whole number", key.Line, key.Value)
	}
	if list.Kind != yaml.SequenceNode {
		return fmt.Errorf("line %d: priority %d needs a list of patterns", key.Line, rank)
	}
	for _, item := range list.Content {
		if item.Kind != yaml.ScalarNode {
			return fmt.Errorf("line %d: a pattern must be text", item.Line)
		}
		if err := p.addPattern(rank, item.Value); err != nil {
			return fmt.Errorf("line %d: %w", item.Line, err)
		}
	}
	return nil
}

func (p *Priorities) addPattern(rank int, text string) error {
	if len(p.patterns) == mostPatterns {
		return fmt.Errorf("the list is over the limit of %d patterns", mostPatterns)
	}
	if len(text) > longestPattern {
		return fmt.Errorf("the pattern is over the limit of %d bytes", longestPattern)
	}
	parsed, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return err
	}
	p.size += sizeOf(parsed)
	if p.size > largestPatterns {
		return fmt.Errorf("with their repeats written out, the patterns are over the limit of %d characters", largestPatterns)
	}
	pattern, err := regexp.Compile(text)
	p.patterns = append(p.patterns, rankedPattern{rank, pattern})
	return err
}

// sizeOf returns about how long a pattern is with its repeats written out. The parser allows 1,000 repeats in all.
func sizeOf(pattern *syntax.Regexp) int {
	size := max(len(pattern.Rune), 1)
	for _, part := range pattern.Sub {
		size += sizeOf(part)
	}
	if pattern.Op == syntax.OpRepeat {
		size *= max(pattern.Min, pattern.Max, 1)
	}
	return size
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
