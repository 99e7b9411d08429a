package frame

import (
	"bytes"
	"cmp"
	"errors"
)

const (
	// maxNesting bounds the lists within lists that are searched for records.
	maxNesting = 16
	// nameWindow is how many bytes are searched for a member's name.
	nameWindow = 100
)

var errNoColumns = errors.New("a table has rows and no columns")

// jsonScanner finds records by quotes and brackets alone. Where those are damaged, it goes by the layout in lines.
type jsonScanner struct {
	*source
	held [maxNesting + 1]object
	// opening is how the last record that had a line to itself began, up to the end of its first name.
	opening []byte
	// indent is that of the line numbered indentLine.
	indent, indentLine int
}

func splitJSON(in *source) error {
	s := &jsonScanner{source: in}
	for s.skipBlanks() {
		if s.opening != nil && bytes.Equal(s.peek(len(s.opening)), s.opening) {
			// In JSON lines the newline is all that needs finding.
			record := Record{Line: s.line}
			held := &s.held[0]
			held.reset()
			s.readLine(&held.holder)
			s.send(held.fill(record))
			continue
		}
		s.value(0, Record{Line: s.line})
	}
	return s.failure()
}

// skipBlanks moves to the next value or closing bracket, and reports whether there is one.
func (s *jsonScanner) skipBlanks() bool {
	width := 0
	for ahead := s.window(); len(ahead) > 0; ahead = s.window() {
		for i, c := range ahead {
			switch c {
			case '\n':
				s.line++
				width = 0
			case ' ', '\t', '\r', ',':
				width++
			default:
				if s.indentLine != s.line {
					s.indent, s.indentLine = width, s.line
				}
				s.skip(i)
				return true
			}
		}
		s.skip(len(ahead))
	}
	return false
}

// value emits the records in the next value, and reports whether it came to its proper end.
func (s *jsonScanner) value(nesting int, record Record) bool {
	switch first := s.peek(1)[0]; {
	case first == '[' && record.Table == nil && nesting < maxNesting:
		return s.list(nesting+1, nil)
	case first == '[' && record.Table != nil:
		record.Kind = Cells
		return s.composite(nesting, record)
	case first == '{' || first == '[':
		return s.composite(nesting, record)
	}
	record.Err = ErrNotRecord
	s.send(record)
	if nesting == 0 {
		s.readLine(&holder{overflow: true})
		return true
	}
	return s.skipScalar()
}

func (s *jsonScanner) skipScalar() bool {
	for ahead := s.window(); len(ahead) > 0; ahead = s.window() {
		if end := bytes.IndexAny(ahead, ",]\n"); end >= 0 {
			s.skip(end)
			return ahead[end] != '\n'
		}
		s.skip(len(ahead))
	}
	return false
}

func (s *jsonScanner) list(nesting int, table *Table) bool {
	opened := s.line
	whole := true
	s.skip(1)
	for row := 1; s.skipBlanks(); row++ {
		if s.peek(1)[0] == ']' {
			s.skip(1)
			return true
		}
		line := s.line
		// A list on one line ends where that line is cut.
		whole = s.value(nesting, Record{Line: line, Row: row, Table: table})
		if !whole && line == opened {
			return false
		}
	}
	if whole {
		s.send(Record{Line: opened, Err: errors.New("the list that begins here is cut short")})
	}
	return false
}

// composite emits an object or a row. The records of a wrapper go first, as they are found.
func (s *jsonScanner) composite(nesting int, record Record) bool {
	held := &s.held[nesting]
	indent := s.indent
	*held = object{holder: holder{data: held.data[:0]}}
	var at brackets
	for ahead := s.window(); len(ahead) > 0; ahead = s.window() {
		n, stop := at.scan(ahead)
		held.add(ahead[:n])
		s.skip(n)
		switch stop {
		case atEnd:
			s.finish(nesting, held.fill(record), held.earlyRows)
			return true
		case atNewline:
			s.line++
			// Among JSON lines, a record that has begun in earnest ends with its line.
			among := s.opening != nil && len(bytes.TrimSpace(held.data)) > 1
			if (at.endString() || among) && s.line == record.Line+1 || s.beginsRecord(indent) {
				return s.cut(held.fill(record))
			}
			s.indentLine = s.line
		case atList:
			table, wraps := held.wrapper(nesting)
			if !wraps {
				at.depth++
				held.add([]byte("["))
				s.skip(1)
				continue
			}
			record.Kind = Envelope
			if !s.list(nesting+1, table) {
				return false
			}
			held.add([]byte("[]"))
		case atWindowEnd:
		}
	}
	return s.cut(held.fill(record))
}

func (s *jsonScanner) cut(record Record) bool {
	record.Data = nil
	record.Err = cmp.Or(record.Err, ErrCut)
	s.send(record)
	return false
}

// finish emits a whole record, or its early rows.
func (s *jsonScanner) finish(nesting int, record Record, earlyRows int) {
	switch {
	case record.Err != nil:
	case earlyRows > 0:
		if table := tableOf(record.Data); table.Columns != nil {
			rows := &jsonScanner{source: newSource(bytes.NewReader(record.Data[earlyRows:]), s.emit)}
			rows.line = record.Line + bytes.Count(record.Data[:earlyRows], newline)
			rows.window()
			rows.list(maxNesting, table)
			s.emitErr = rows.emitErr
			return
		}
		record.Data, record.Err = nil, errNoColumns
	case nesting == 0 && record.Kind == Object && record.Line == s.line && bytes.ContainsAny(s.peek(1), "\r\n"):
		if colon := bytes.IndexByte(record.Data, ':'); colon > 0 && colon < nameWindow {
			s.opening = bytes.Clone(record.Data[:colon])
		}
	}
	s.send(record)
}

// beginsRecord reports whether the line ahead opens an object too far left to lie within a record at indent.
func (s *jsonScanner) beginsRecord(indent int) bool {
	ahead := s.peek(min(indent, 100) + 2)
	rest := bytes.TrimLeft(ahead, " \t")
	if len(rest) < 2 || rest[0] != '{' {
		return false
	}
	// Text that is broken into lines and not indented has inner objects at the margin too.
	return indent > 0 || rest[1] == '"' || rest[1] == ' '
}
