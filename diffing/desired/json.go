package desired

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

var errTooDeep = fmt.Errorf("nested more than %d levels deep", maxDepth)

// parseJSON reads one JSON value, or several in a row.
func parseJSON(data []byte) ([]any, error) {
	if err := limitValues(data, ",", "[", "{"); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(strictJSON(data)))
	decoder.UseNumber()
	var values []any
	for {
		var value any
		start := int(decoder.InputOffset())
		err := decoder.Decode(&value)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, &syntaxError{lineAt(data, int(syntax.Offset)-1), "not valid JSON"}
		}
		switch {
		case errors.Is(err, io.EOF):
			return values, nil
		case err != nil:
			return nil, &syntaxError{lineAt(data, len(bytes.TrimRight(data, " \r\n"))), "the JSON is cut short"}
		}
		value, err = fromJSON(value, 0)
		if err != nil {
			return nil, &syntaxError{lineAt(data, start), err.Error()}
		}
		values = append(values, value)
	}
}

func fromJSON(value any, depth int) (_ any, err error) {
	if depth > maxDepth {
		return nil, errTooDeep
	}
	switch value := value.(type) {
	case map[string]any:
		for name, member := range value {
			if value[name], err = fromJSON(member, depth+1); err != nil {
				return nil, err
			}
		}
		return object(value), nil
	case []any:
		for i, item := range value {
			if value[i], err = fromJSON(item, depth+1); err != nil {
				return nil, err
			}
		}
	}
	return value, nil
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
