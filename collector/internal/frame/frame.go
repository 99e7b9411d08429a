// Package frame cuts a stream of JSON or CSV into records without decoding them, so that a damaged record costs
// only itself and the others can be decoded in parallel.
package frame

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
)

// MaxRecord is the size in bytes of the largest record.
const MaxRecord = 16 << 20

// Why a record, or a whole stream, cannot be framed.
var (
	ErrTooLarge    = errors.New("the record is larger than 16 MB")
	ErrCut         = errors.New("the record is cut short")
	ErrNotRecord   = errors.New("not a JSON object")
	ErrUnknownForm = errors.New("neither JSON nor a CSV export of the Activity Log, whose header names a time and an operation")
)

// Kind tells how a record's bytes are to be read.
type Kind int

// The kinds of record.
const (
	Object   Kind = iota // a JSON object
	Cells                // a JSON array, the row of a Table
	CSV                  // a row of a Table in CSV
	Envelope             // a JSON object whose list of records has been emptied; it follows those records
)

// Table names the cells of rows.
type Table struct {
	Columns   []string
	Separator rune
}

// Record is one framed record, or with Err set the place of one that could not be framed.
type Record struct {
	Kind  Kind
	Data  []byte
	Table *Table
	// Line is where the record begins, and Row its place in a JSON list or 0. Both count from 1.
	Line, Row int
	Err       error
}

// Place names the record for a message.
func (r Record) Place() string {
	if r.Row == 0 {
		return fmt.Sprintf("line %d", r.Line)
	}
	return fmt.Sprintf("line %d, row %d", r.Line, r.Row)
}

// Emit receives each record, whose Data is valid only during the call. An error stops the framing.
type Emit func(Record) error

// Header returns the names of the columns if cells is the header of a known table, and otherwise nil.
// below holds a few of the rows that follow.
type Header func(cells []string, below [][]string) []string

var (
	beginsJSON = regexp.MustCompile(`^\s*(\{|\[\s*([\[\]{]|$))`)
	holdsJSON  = regexp.MustCompile(`(?m)^(\{\s*"|\[\s*\{)`)
)

// Split tells JSON from CSV by the content of text, and emits its records. It returns ErrUnknownForm, an error
// from emit, or the one that ended the reading.
func Split(text io.Reader, header Header, emit Emit) error {
	in := newSource(text, emit)
	head := in.peek(bufferSize)
	if len(bytes.TrimSpace(head)) > 0 && !beginsJSON.Match(head) {
		if !bytes.Contains(head, newline) && bytes.ContainsRune(head, '\r') {
			// Spreadsheets on macOS can end lines with a carriage return alone.
			return Split(carriageReturns{in}, header, emit)
		}
		if table, offset := findHeader(head, header); table != nil {
			return splitCSV(in, table, offset)
		}
		// Only the first line may be damaged, and it may be longer than what is in view.
		oneLongLine := len(head) == bufferSize && !bytes.Contains(head, newline)
		if !oneLongLine && !holdsJSON.Match(head) {
			return cmp.Or(in.failure(), ErrUnknownForm)
		}
	}
	return splitJSON(in)
}

// SplitJSON emits the records of text, which is known to be JSON.
func SplitJSON(text io.Reader, emit Emit) error { return splitJSON(newSource(text, emit)) }
