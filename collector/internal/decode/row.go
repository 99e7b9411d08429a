package decode

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"aksdrift/collector/internal/frame"
	"aksdrift/model"
)

const maxDepth = 200

var errTooDeep = errors.New("the record is nested deeper than 200 levels")

// value is a field as the record has it.
type value struct {
	data []byte
	// quoted tells that data is a JSON string, still with its quotes and escapes.
	quoted bool
}

type packedSection struct {
	section section
	value   value
}

// row holds the fields of one record, as slices of its bytes: nothing is copied until it is known to be needed.
type row struct {
	values [fieldCount]value
	// packed holds the sections that came as strings.
	packed []packedSection
	// reading is the field being read, which after an error is the one that was cut.
	reading field
	// cutBody is the body in which a packed section broke off, and cutSize the length of that section.
	cutBody field
	cutSize int
	// flattened tells that PowerShell printed the name of a type in place of the properties.
	flattened bool

	input    []byte
	buffer   bytes.Buffer
	tokens   jsontext.Decoder
	name     []byte
	unquoted []byte
}

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

func (r *row) reset() {
	clear(r.values[:])
	r.packed, r.unquoted = r.packed[:0], r.unquoted[:0]
	r.cutBody = unused
	r.flattened = false
}

// open starts tokenising input. The decoder reads a bytes.Buffer in place.
func (r *row) open(input []byte) {
	r.input = input
	r.buffer = *bytes.NewBuffer(input)
	r.tokens.Reset(&r.buffer, lenient...)
}

// rest returns what follows the value that was read.
func (r *row) rest() []byte { return bytes.TrimLeft(r.input[r.tokens.InputOffset():], ", \t\r\n") }

// each calls read with the folded name of every member of the object ahead. read must pass over its value.
func (r *row) each(read func(name []byte) error) error {
	if _, err := r.tokens.ReadToken(); err != nil {
		return err
	}
	if r.tokens.StackDepth() > maxDepth {
		return errTooDeep
	}
	for r.tokens.PeekKind() != '}' {
		name, err := r.tokens.ReadValue()
		if err != nil {
			return err
		}
		r.name = fold(r.name[:0], name)
		if err := read(r.name); err != nil {
			return err
		}
	}
	_, err := r.tokens.ReadToken()
	return err
}

func (r *row) readSection(within section) error {
	return r.each(func(name []byte) error { return r.readMember(members[within][string(name)]) })
}

func (r *row) readMember(to member) error {
	r.reading = to.field
	if r.tokens.PeekKind() == '{' {
		switch {
		case to.section != noSection:
			return r.readSection(to.section)
		case to.field != unused && !structured[to.field]:
			return r.readPair(to)
		}
	}
	data, err := r.readValue()
	if err != nil {
		return err
	}
	r.reading = unused
	r.set(to, value{data, data[0] == '"'})
	return nil
}

// readPair reads {"value", "localizedValue"}, where the second stands in for the first.
func (r *row) readPair(to member) error {
	return r.each(func(name []byte) error {
		if string(name) == "value" || string(name) == "localizedvalue" && !r.has(to.field) {
			return r.readMember(to)
		}
		return r.readMember(member{})
	})
}

func (r *row) readValue() ([]byte, error) {
	if kind := r.tokens.PeekKind(); kind != '{' && kind != '[' {
		return r.tokens.ReadValue()
	}
	start, depth := r.tokens.InputOffset(), r.tokens.StackDepth()
	for {
		if _, err := r.tokens.ReadToken(); err != nil {
			return nil, err
		}
		switch now := r.tokens.StackDepth(); {
		case now > maxDepth:
			return nil, errTooDeep
		case now == depth:
			return bytes.TrimLeft(r.input[start:r.tokens.InputOffset()], ":, \t\r\n"), nil
		}
	}
}

func (r *row) set(to member, v value) {
	switch string(v.data) {
	case "", `""`, "null", "NULL", "None", `"None"`: // the CLI prints Python's None
		return
	}
	if to.section != noSection {
		r.packed = append(r.packed, packedSection{to.section, v})
	} else if to.field != unused {
		r.values[to.field] = v
	}
}

// unpack reads the sections that came as strings. One that is cut gives what it has.
func (r *row) unpack() {
	var whole [sectionCount]bool
	for i := 0; i < len(r.packed) && i < int(2*sectionCount); i++ {
		within := r.packed[i].section
		if whole[within] {
			continue
		}
		text := bytes.TrimSpace(r.plain(r.packed[i].value))
		if !bytes.HasPrefix(text, []byte("{")) {
			r.readListing(within, text)
			continue
		}
		r.open(text)
		whole[within] = r.readSection(within) == nil
		if !whole[within] && (r.reading == requestBody || r.reading == responseBody) {
			r.cutBody, r.cutSize = r.reading, len(text)
		}
	}
}

// readListing reads the "name : value" lines that PowerShell makes of a section.
func (r *row) readListing(within section, text []byte) {
	r.flattened = r.flattened || within == properties && bytes.HasPrefix(text, []byte("System.Collections."))
	for line := range bytes.Lines(text) {
		name, rest, _ := bytes.Cut(line, []byte(": "))
		r.name = fold(r.name[:0], name)
		r.set(member{field: members[within][string(r.name)].field}, value{data: bytes.TrimSpace(rest)})
	}
}

func (r *row) has(f field) bool { return r.values[f].data != nil }

// plain returns v without quotes and escapes.
func (r *row) plain(v value) []byte {
	switch {
	case !v.quoted:
		return v.data
	case bytes.IndexByte(v.data, '\\') < 0:
		return v.data[1 : len(v.data)-1]
	}
	start := len(r.unquoted)
	// The string has been tokenised, so the only fault left is invalid UTF-8, which is replaced.
	r.unquoted, _ = jsontext.AppendUnquote(r.unquoted, v.data)
	return r.unquoted[start:]
}

// text returns the first of fields that the record has.
func (r *row) text(fields ...field) string {
	for _, f := range fields {
		if r.has(f) {
			return model.ValidText(string(bytes.TrimSpace(r.plain(r.values[f]))))
		}
	}
	return ""
}

// syntaxFault words a tokeniser's error without quoting the record, which may hold secrets.
func syntaxFault(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return frame.ErrCut
	case errors.As(err, &syntax):
		return fmt.Errorf("invalid JSON at byte %d of the record: %w", syntax.ByteOffset+1, syntax.Err)
	}
	return err
}
