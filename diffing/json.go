package diffing

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	mask     = "******"
	maxDepth = 200
	// MaxValues bounds the memory of one document, at about 50 MB. A load balancer of 5,000 nodes has a fifth of this.
	MaxValues = 500_000
)

var errTooManyValues = fmt.Errorf("it holds more than %d values, which is the limit", MaxValues)

// lenient reads all that Azure may send.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// parser builds a tree whose strings share one copy of the input.
type parser struct {
	decoder *jsontext.Decoder
	source  string
	stack   []node
	values  int
}

func parseJSON(data []byte) (*node, error) {
	p := parser{decoder: jsontext.NewDecoder(bytes.NewBuffer(data), lenient), source: string(data)}
	root, err := p.value()
	if err != nil {
		return nil, err
	}
	if _, err := p.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("more text follows the document at byte %d", p.decoder.InputOffset())
	}
	return &root, nil
}

func (p *parser) value() (node, error) {
	p.values++
	if p.values > MaxValues {
		return node{}, errTooManyValues
	}
	next := p.decoder.PeekKind()
	if next == '{' || next == '[' {
		return p.container(next == '{')
	}
	text, err := p.literal()
	switch {
	case next == '"' && text == mask:
		return node{kind: kindHidden, text: Masked}, err
	case next == '"':
		return node{kind: kindString, text: text}, err
	case next == '0':
		return node{kind: kindNumber, text: text}, err
	case next == 'n':
		return node{}, err
	}
	return node{kind: kindBool, text: text}, err
}

func (p *parser) literal() (string, error) {
	raw, err := p.decoder.ReadValue()
	if err != nil {
		return "", err
	}
	end := int(p.decoder.InputOffset())
	text := p.source[end-len(raw) : end]
	switch {
	case text[0] != '"':
		return text, nil
	case strings.IndexByte(text, '\\') < 0:
		return text[1 : len(text)-1], nil
	}
	unquoted, _ := jsontext.AppendUnquote(nil, raw) // The only error left is bad UTF-8, which it replaces.
	return string(unquoted), nil
}

func (p *parser) container(object bool) (node, error) {
	if _, err := p.decoder.ReadToken(); err != nil {
		return node{}, err
	}
	if p.decoder.StackDepth() > maxDepth {
		return node{}, fmt.Errorf("nested more than %d levels deep", maxDepth)
	}
	start := len(p.stack)
	for next := p.decoder.PeekKind(); next != '}' && next != ']'; next = p.decoder.PeekKind() {
		var name string
		var err error
		if object {
			if name, err = p.literal(); err != nil {
				return node{}, err
			}
		}
		kid, err := p.value()
		if err != nil {
			return node{}, err
		}
		kid.name = name
		p.stack = append(p.stack, kid)
	}
	out := node{kind: kindArray, kids: slices.Clone(p.stack[start:])}
	if object {
		out.kind = kindObject
	}
	p.stack = p.stack[:start]
	_, err := p.decoder.ReadToken()
	return out, err
}

func appendJSON(out []byte, n *node) []byte {
	switch n.kind {
	case kindNull:
		return append(out, "null"...)
	case kindHidden:
		return appendString(out, mask)
	case kindString:
		return appendString(out, n.text)
	case kindBool, kindNumber:
		return append(out, n.text...)
	case kindObject, kindArray:
	}
	brackets := "[]"
	if n.kind == kindObject {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i := range n.kids {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == kindObject {
			out = append(appendString(out, n.kids[i].name), ':')
		}
		out = appendJSON(out, &n.kids[i])
	}
	return append(out, brackets[1])
}

func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // The only error is bad UTF-8, which it replaces.
	return out
}
