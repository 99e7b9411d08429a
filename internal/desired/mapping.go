package desired

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"aksdrift/diffing"
)

//go:embed mappings/*.yaml
var mappingFiles embed.FS

// embedded returns a loader of one file in mappings/. It stops on a fault in the file, which tests load.
func embedded[T any](name string) func() T {
	return sync.OnceValue(func() T {
		var content T
		data, err := mappingFiles.ReadFile("mappings/" + name)
		if err == nil {
			decoder := yaml.NewDecoder(bytes.NewReader(data))
			decoder.KnownFields(true)
			err = decoder.Decode(&content)
		}
		if err != nil {
			panic(fmt.Errorf("mappings/%s: %w", name, err))
		}
		return content
	})
}

// rule maps one field of a tool to Azure; mappings/README.md explains its parts.
type rule struct {
	To     string             `yaml:"to"`
	As     string             `yaml:"as"`
	Holds  string             `yaml:"holds"`
	Fields map[string]rule    `yaml:"fields"`
	Same   []string           `yaml:"same"`
	Ignore []string           `yaml:"ignore"`
	Each   bool               `yaml:"each"`
	With   map[string]literal `yaml:"with"`

	Cleared    *literal `yaml:"cleared"`
	Omitted    *literal `yaml:"omitted"`
	OnlyIf     []string `yaml:"onlyIf"`
	ZeroIf     []string `yaml:"zeroIf"`
	ZeroUnless []string `yaml:"zeroUnless"`
}

// UnmarshalYAML lets a bare path stand for a rule with nothing else.
func (r *rule) UnmarshalYAML(unmarshal func(any) error) error {
	if unmarshal(&r.To) == nil {
		return nil
	}
	type parts rule
	return unmarshal((*parts)(r))
}

// literal is a value in a mapping.
type literal struct{ value any }

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *literal) UnmarshalYAML(n *yaml.Node) error {
	c := yamlConverter{budget: aliasAllowance}
	l.value = c.convert(n, 0)
	return c.err
}

func (r rule) isBlock() bool { return r.Fields != nil || r.Same != nil }

// field returns the rule for a member of the block.
func (r rule) field(name string) (rule, bool) {
	if slices.Contains(r.Same, name) {
		return rule{To: camelCase(name)}, true
	}
	field, ok := r.Fields[name]
	return field, ok
}

func camelCase(name string) string {
	words := strings.Split(name, "_")
	for i, word := range words[1:] {
		words[i+1] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

// mapper applies rules to one resource of a tool.
type mapper struct {
	// unset reports whether a value is the tool's way of saying nothing.
	unset   func(value any) bool
	skipped []diffing.Reason
}

// target is an object under construction. Fallbacks are filled in last, so that any other field outranks them.
type target struct {
	body      object
	fallbacks []func()
}

// apply returns what a block, which the file calls name, asks of Azure.
func (m *mapper) apply(r rule, name string, block object) object {
	t := &target{body: object{}}
	r.To = ""
	m.block(t, r, name, block)
	for _, fill := range t.fallbacks {
		fill()
	}
	return t.body
}

func (m *mapper) block(t *target, r rule, name string, block object) {
	for path, constant := range r.With {
		t.body.fill(join(r.To, path), named{name, constant.value})
	}
	for member, field := range r.Fields {
		if field.Omitted != nil && block[member] == nil {
			t.body.fill(join(r.To, field.To), named{name + "." + member, field.Omitted.value})
		}
	}
	for _, member := range block.names() {
		field, mapped := r.field(member)
		switch {
		case slices.Contains(r.Ignore, member):
		case mapped:
			field.To = join(r.To, field.To)
			m.field(t, field, name+"."+member, block[member], block)
		case !m.unset(block[member]):
			m.skipped = append(m.skipped, diffing.Reason{Path: diffing.Path(name + "." + member), Reason: reasonUnmapped})
		}
	}
}

func (m *mapper) field(t *target, r rule, name string, value any, siblings object) {
	anyTrue := func(names []string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return siblings[name] == true })
	}
	zeroCounts := asText(value) == "0" && (anyTrue(r.ZeroIf) || r.ZeroUnless != nil && !anyTrue(r.ZeroUnless))
	items, isList := value.([]any)
	gap, isGap := value.(unchecked)
	switch {
	case r.OnlyIf != nil && !anyTrue(r.OnlyIf):
	case m.unset(value) && !zeroCounts:
		t.fallbacks = append(t.fallbacks, func() { r.clear(t.body, name) })
	case isGap && r.isBlock() && !r.Each:
		m.skipped = append(m.skipped, diffing.Reason{Path: diffing.Path(name), Reason: gap.reason})
	case isGap:
		t.body.fill(r.To, named{name, gap})
	case r.Each && isList:
		t.body.fill(r.To, m.each(r, name, items))
	case r.isBlock() && isList && len(items) > 0:
		m.block(t, r, name, asObject(items[0]))
	case r.isBlock():
		m.skipped = append(m.skipped, diffing.Reason{Path: diffing.Path(name), Reason: reasonUnmapped})
	default:
		t.body.fill(r.To, named{name, r.convert(value)})
	}
}

func (m *mapper) each(r rule, name string, blocks []any) []any {
	out := slices.Clone(blocks)
	for i, block := range blocks {
		if block, ok := block.(object); ok {
			key := block.text("name")
			if key == "" {
				key = strconv.Itoa(i)
			}
			out[i] = m.apply(r, string(diffing.Path(name).Item(key)), block)
		}
	}
	return out
}

// clear declares what applying an unset field would do.
func (r rule) clear(body object, name string) {
	switch {
	case r.Cleared == nil:
	case r.isBlock():
		for path, value := range asObject(r.Cleared.value) {
			body.fill(join(r.To, path), named{name, value})
		}
	default:
		body.fill(r.To, named{name, r.Cleared.value})
	}
}

func (r rule) convert(value any) any {
	if r.Holds != "" {
		return membership{r.Holds, value == true}
	}
	if r.As != "" {
		return conversions[r.As](value)
	}
	return value
}

// conversions are what a rule's "as" may name.
var conversions = map[string]func(value any) any{
	"text":     func(value any) any { return asText(value) },
	"inverted": func(value any) any { return value != true },
	"list":     func(value any) any { return []any{value} },
	"ids":      func(value any) any { return wrapEach("id", value) },
	"keys":     func(value any) any { return wrapEach("keyData", []any{value}) },
	"identities": func(value any) any {
		ids, _ := value.([]any)
		return identities(ids)
	},
}

func wrapEach(member string, list any) []any {
	items, _ := list.([]any)
	out := make([]any, len(items))
	for i, item := range items {
		out[i] = object{member: item}
	}
	return out
}

func join(outer, inner string) string { return strings.Trim(outer+"."+inner, ".") }
