package desired

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"aksdrift/internal/lists"
)

// maxAliasBytes is how many bytes' worth of values aliases may add to a file.
const maxAliasBytes = 4 << 20

// parseYAML reads every document of a file.
func parseYAML(data []byte) ([]any, error) {
	if err := limitValues(data, ",", "[", "{", "\n", ": ", "- ", "? "); err != nil {
		return nil, err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	c := yamlConverter{budget: 4*len(data) + maxAliasBytes}
	var values []any
	for {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, yamlError(data, err)
		}
		for _, content := range root.Content {
			values = append(values, c.convert(content, 0))
		}
		if c.err != nil {
			return nil, c.err
		}
	}
}

var (
	yamlLine      = regexp.MustCompile(`^yaml: line (\d+): `)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

// yamlError keeps the library's words, which are fixed but for an anchor's name: a password may start with *.
func yamlError(data []byte, err error) error {
	message, line := err.Error(), 1
	if anchor := unknownAnchor.FindStringSubmatch(message); anchor != nil {
		return &syntaxError{lineAt(data, bytes.Index(data, []byte("*"+anchor[1]))), "not valid YAML: an alias has no anchor"}
	}
	if found := yamlLine.FindStringSubmatch(message); found != nil {
		line, _ = strconv.Atoi(found[1])
		message = message[len(found[0]):]
	}
	return &syntaxError{line, "not valid YAML: " + strings.TrimPrefix(message, "yaml: ")}
}

// yamlConverter makes JSON values of YAML nodes. The library's own decoding would read the version 1.30 as 1.3, and
// quote values in its errors.
type yamlConverter struct {
	budget int
	err    error
}

func (c *yamlConverter) convert(n *yaml.Node, depth int) any {
	c.budget -= 4 + len(n.Value)
	switch {
	case c.err != nil:
	case depth > maxDepth:
		c.err = &syntaxError{n.Line, errTooDeep.Error()}
	case c.budget < 0:
		c.err = &syntaxError{n.Line, "its aliases expand to too much"}
	case n.Kind == yaml.AliasNode:
		return c.convert(n.Alias, depth+1)
	case n.Kind == yaml.MappingNode:
		return c.mapping(n, depth)
	case n.Kind == yaml.SequenceNode:
		return lists.Map(n.Content, func(item *yaml.Node) any { return c.convert(item, depth+1) })
	default:
		return yamlScalar(n)
	}
	return nil
}

func (c *yamlConverter) mapping(n *yaml.Node, depth int) object {
	out := object{}
	for i := 0; i+1 < len(n.Content); i += 2 {
		key := n.Content[i]
		value := c.convert(n.Content[i+1], depth+1)
		if key.ShortTag() != "!!merge" {
			out[asText(c.convert(key, depth+1))] = value
			continue
		}
		merged, several := value.([]any)
		if !several {
			merged = []any{value}
		}
		for _, other := range merged {
			for name, member := range asObject(other) {
				if _, own := out[name]; !own {
					out[name] = member
				}
			}
		}
	}
	return out
}

func yamlScalar(n *yaml.Node) any {
	switch n.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(n.Value, "true")
	case "!!int", "!!float":
		if literal := jsontext.Value(n.Value); literal.Kind() == '0' && literal.IsValid() {
			return number(n.Value)
		}
	}
	return n.Value
}
