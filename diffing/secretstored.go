package diffing

import (
	"bytes"
	"strings"
)

// Cleaned returns the body as today's rules mask it, which is b itself where they find nothing more. It serves for
// bodies that an earlier release has stored.
func (b *Body) Cleaned() *Body {
	data := new(scrubber).scrubJSON(b.Data)
	if bytes.Equal(data, b.Data) {
		return b
	}
	return NewBody(data, "", 0)
}

// CleanJSON masks the secrets in any JSON, such as a saved State. Every value keeps its position, and data is returned
// as it is where there is nothing to mask.
func CleanJSON(data []byte) []byte { return (&scrubber{keepShape: true}).scrubJSON(data) }

func (s *scrubber) scrubJSON(data []byte) []byte {
	root, err := parseJSON(data)
	if err != nil {
		return data
	}
	s.scrub(plainField, root)
	if s.masked == 0 {
		return data
	}
	return appendJSON(nil, root)
}

// CleanSetting masks the value of a setting that belongs to no resource, such as a Service's annotation.
func CleanSetting(name, text string) string {
	if plainField.secretValue(&node{name: name, kind: kindString, text: text}) {
		return mask
	}
	return cleanSetting(name, text)
}

// Cleaned returns v, the value at a path of a resource, as today's rules mask it.
func (v Value) Cleaned(path Path) Value {
	if v.IsZero() {
		return v
	}
	if item, may := path.argument(); may && v.Text() == item {
		return Value{&node{kind: kindHidden, text: Masked}, v.field}
	}
	// The value is put back under its path, so that the rules see the names above it.
	var root node
	inner, walked, steps := &root, Path(""), path.Steps()
	for i, step := range steps {
		inner.kids = []node{{name: step}}
		if member := walked.Member(step); path.Within(member) {
			if strings.HasSuffix(string(walked), "]") {
				inner.kids = append(inner.kids, keyMember(steps[i-1]))
			}
			inner.kind, walked = kindObject, member
		} else {
			// An item's key is no member's name: an NSG rule called allow-token is no secret.
			inner.kind, walked = kindArray, walked.Item(step)
		}
		inner = &inner.kids[0]
	}
	name := inner.name
	*inner = v.node.clone()
	inner.name = name
	new(scrubber).scrub(plainField, &root)
	clean := &root
	for depth := 0; depth < len(steps) && !clean.hidden(); depth++ {
		clean = &clean.kids[0]
	}
	return Value{clean, v.field}
}

// keyMember returns the member that gave an item its key in a path: its name, or else its position.
func keyMember(key string) node {
	if strings.Trim(key, positionMember+"0123456789") == "" {
		return node{name: positionMember, kind: kindString, text: key}
	}
	return node{name: "name", kind: kindString, text: key}
}

// Cleaned returns p without the secrets in its keys: an item of a list of texts goes by its text.
func (p Path) Cleaned() Path {
	for _, step := range p.Steps() {
		p = Path(strings.Replace(string(p), string(Path("").Item(step)), string(Path("").Item(CleanText(step))), 1))
	}
	return p
}

// WithoutArgument masks the key that p ends in if it may be the secret after a flag, as in settings.args[hunter2].
func (p Path) WithoutArgument() Path {
	if item, may := p.argument(); may {
		return Path(strings.TrimSuffix(string(p), string(Path("").Item(item)))).Item(mask)
	}
	return p
}

func (p Path) argument() (item string, may bool) {
	steps := p.Steps()
	if len(steps) < 2 || !strings.HasSuffix(string(p), "]") {
		return "", false
	}
	aboveList, item := steps[:len(steps)-2], steps[len(steps)-1]
	return item, mayBeArgument(aboveList, item)
}
