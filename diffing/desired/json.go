package desired

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var errTooDeep = fmt.Errorf("nested more than %d levels deep", maxDepth)

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// toJSON writes a value that holds only what JSON can.
func toJSON(value any) []byte {
	data, _ := json.Marshal(value, lenient, json.Deterministic(true), json.FormatNilSliceAsNull(true))
	return data
}

// parseJSON reads one JSON value, or several in a row.
func parseJSON(data []byte) ([]any, error) {
	if err := limitValues(data, ",", "[", "{"); err != nil {
		return nil, err
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(strictJSON(data)), lenient)
	var values []any
	for {
		start := int(decoder.InputOffset())
		text, err := decoder.ReadValue()
		switch syntax, damaged := errors.AsType[*jsontext.SyntacticError](err); {
		case errors.Is(err, io.EOF):
			return values, nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, &syntaxError{lineAt(data, len(bytes.TrimRight(data, " \r\n"))), "the JSON is cut short"}
		case damaged:
			return nil, &syntaxError{lineAt(data, int(syntax.ByteOffset)), "not valid JSON"}
		}
		value, err := fromJSON(jsontext.NewDecoder(bytes.NewBuffer(text), lenient))
		if err != nil {
			return nil, &syntaxError{lineAt(data, start), err.Error()}
		}
		values = append(values, value)
	}
}

// fromJSON reads the next value of valid JSON.
func fromJSON(decoder *jsontext.Decoder) (any, error) {
	if decoder.StackDepth() > maxDepth {
		return nil, errTooDeep
	}
	token, err := decoder.ReadToken()
	switch token.Kind() {
	case '{':
		members := object{}
		items, err := itemsFromJSON(decoder)
		for nameAndValue := range slices.Chunk(items, 2) {
			members[asText(nameAndValue[0])] = nameAndValue[1]
		}
		return members, err
	case '[':
		return itemsFromJSON(decoder)
	case '"':
		return token.String(), nil
	case '0':
		return number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	}
	return nil, err
}

// itemsFromJSON reads the rest of a list, or the names and values of an object in turn.
func itemsFromJSON(decoder *jsontext.Decoder) ([]any, error) {
	items := []any{}
	for decoder.PeekKind() != ']' && decoder.PeekKind() != '}' {
		item, err := fromJSON(decoder)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	_, err := decoder.ReadToken()
	return items, err
}

// strictJSON blanks what templates may hold and JSON may not: comments, and line breaks in expressions.
// Every other byte keeps its offset.
func strictJSON(data []byte) []byte {
	out := bytes.Clone(data)
	for i := 0; i < len(out); i++ {
		switch {
		case out[i] == '"':
			i = blankBreaks(out, i+1)
		case bytes.HasPrefix(out[i:], []byte("//")):
			i = blankUntil(out, i, "\n")
		case bytes.HasPrefix(out[i:], []byte("/*")):
			i = blankUntil(out, i, "*/")
		}
	}
	return out
}

// blankBreaks returns the end of the string whose text starts at i.
func blankBreaks(data []byte, i int) int {
	expression := i < len(data) && data[i] == '['
	for ; i < len(data) && data[i] != '"'; i++ {
		if data[i] == '\\' {
			i++
		} else if expression && data[i] < ' ' {
			data[i] = ' '
		}
	}
	return i
}

// blankUntil returns the last offset of the comment that starts at i.
func blankUntil(data []byte, i int, closer string) int {
	end := len(data)
	if length := bytes.Index(data[i+2:], []byte(closer)); length >= 0 {
		end = i + 2 + length + len(closer)
	}
	for ; i < end; i++ {
		data[i] = ' '
	}
	return end - 1
}
