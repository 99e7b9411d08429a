package frame

import (
	"bytes"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// recordLists are the members in which Azure's services and tools wrap records.
var recordLists = []string{"value", "records", "data", "results", "tables", "rows"}

// object is a JSON object as far as it has been scanned. It may turn out to wrap records.
type object struct {
	holder
	hasRows bool
	// earlyRows is the offset of rows that came before their columns, or 0.
	earlyRows int
}

// wrapper reports whether the list after what is held has records, and returns their table if they are rows.
func (o *object) wrapper(nesting int) (*Table, bool) {
	head := o.data
	if o.overflow || nesting == maxNesting || head[0] != '{' || IsExport(head) {
		return nil, false
	}
	name := bytes.TrimSuffix(bytes.TrimRight(head[max(0, len(head)-nameWindow):], ": \t\r\n"), quote)
	member := strings.ToLower(string(name[bytes.LastIndexByte(name, '"')+1:]))
	if member != "rows" {
		return nil, slices.Contains(recordLists, member)
	}
	// Only an object's first list of rows is a table, which keeps the work linear.
	if o.hasRows {
		return nil, false
	}
	o.hasRows = true
	table := tableOf(slices.Concat(head, []byte("[]}")))
	if table.Columns == nil {
		o.earlyRows = len(head)
	}
	return table, table.Columns != nil
}

// IsExport reports whether object is a line of aksdrift's own export.
func IsExport(object []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(object[:min(len(object), nameWindow)], "{ \t\r\n"), []byte(`"aksdrift"`))
}

func tableOf(object []byte) *Table {
	var described struct{ Columns []struct{ Name string } }
	table := &Table{}
	if json.Unmarshal(object, &described, json.MatchCaseInsensitiveNames(true)) == nil {
		for _, column := range described.Columns {
			table.Columns = append(table.Columns, column.Name)
		}
	}
	return table
}
