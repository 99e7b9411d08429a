package reports

import (
	"bufio"
	"cmp"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"aksdrift/internal/lists"
)

// terminal draws a document as wrapped text. A word is never broken, so that paths and IDs can be searched for.
type terminal struct {
	out    *bufio.Writer
	width  int
	colour bool
}

var colours = map[tone]string{
	strong: "1", dim: "2", removed: "31", added: "32", critical: "1;31", warning: "1;33", notable: "1;36", quiet: "2",
}

// write leaves errors to the writer, which keeps the first for Flush.
func (t *terminal) write(text string) { _, _ = t.out.WriteString(text) }

func (t *terminal) document(d *document) {
	title := toned(strong, d.Title)
	if d.Lead != nil {
		t.wrap(d.Lead, 0, 0)
		title.Tone = dim
	}
	if d.Title != "" {
		t.wrap(line{title}, 0, 0)
	}
	var last block
	for _, b := range d.Blocks {
		underHeading := last.Heading != "" && b.Subheading == "" || last.Subheading != ""
		inList := b.Item != nil && last.Item != nil || b.Alert != nil && last.Alert != nil
		if b.Chart == nil && !underHeading && !inList {
			t.write("\n")
		}
		t.block(b)
		if b.Chart == nil {
			last = b
		}
	}
}

func (t *terminal) block(b block) {
	switch {
	case b.Heading != "":
		t.wrap(line{toned(strong, strings.ToUpper(b.Heading))}, 0, 0)
	case b.Subheading != "":
		t.wrap(line{toned(strong, b.Subheading)}, 0, 0)
	case b.Text != nil:
		t.wrap(b.Text, 0, 0)
	case b.Alert != nil:
		t.wrap(append(line{toned(warning, "! ")}, b.Alert...), 0, 2)
	case b.Item != nil:
		t.item(*b.Item, 2)
	case b.Table != nil:
		t.table(b.Table)
	default:
		t.changes(b.Sides, 2)
	}
}

func (t *terminal) item(it item, indent int) {
	t.wrap(it.Head, indent, indent+2)
	t.changes(it.Changes, indent+4)
	for _, l := range it.Body {
		t.wrap(l, indent+4, indent+4)
	}
	for _, command := range it.Commands {
		t.write(strings.Repeat(" ", indent+4) + "$ " + Printable(command) + "\n")
	}
	for _, child := range it.Children {
		child.Head = append(line{toned(dim, "└ ")}, child.Head...)
		t.item(child, indent+2)
	}
}

func (t *terminal) changes(rows []changeRow, indent int) {
	for _, row := range rows {
		path, values := line{plain(row.Path + ":")}, row.values()
		if whole := slices.Concat(path, line{plain(" ")}, values); indent+width(whole) <= t.width {
			t.wrap(whole, indent, indent)
			continue
		}
		t.wrap(path, indent, indent+2)
		t.wrap(values, indent+2, indent+2)
	}
}

// values words a change's two sides on one line.
func (row changeRow) values() line {
	var l line
	switch {
	case len(row.Between) > 0:
		l = line{toned(removed, cmp.Or(row.Before, "unset"))}
		for _, value := range row.Between {
			l = append(l, plain(" → "), toned(code, cmp.Or(value, "unset")))
		}
		l = append(l, plain(" → "), toned(added, cmp.Or(row.After, "unset")))
	case row.Before == "" && row.After == "":
		l = line{plain("differs")}
	case row.Before == "":
		l = line{plain("added "), toned(added, row.After)}
	case row.After == "":
		l = line{plain("removed "), toned(removed, row.Before)}
	default:
		l = line{toned(removed, row.Before), plain(" → "), toned(added, row.After)}
	}
	if row.Note != "" {
		l = append(l, toned(dim, " ("+row.Note+")"))
	}
	return l
}

func width(l line) int { return uniseg.StringWidth(Printable(l.String())) }

// table gives each column its full width, and wraps only the last.
func (t *terminal) table(tb *table) {
	head := lists.Map(tb.Head, func(name string) line { return line{toned(dim, name)} })
	rows := tb.Rows
	if strings.Join(tb.Head, "") != "" {
		rows = append([][]line{head}, rows...)
	}
	widths := make([]int, len(head))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		var l line
		hanging := 2
		for i, cell := range row {
			padding := strings.Repeat(" ", widths[i]-width(cell))
			hanging = 2 + width(l)
			if tb.Numeric[i] {
				l = append(append(append(l, plain(padding)), cell...), plain("  "))
			} else {
				l = append(append(l, cell...), plain(padding+"  "))
			}
		}
		t.wrap(l, 2, min(hanging, t.width*2/3))
	}
}

// wrap writes a line from one column, and what does not fit from another.
func (t *terminal) wrap(l line, indent, hanging int) {
	t.write(strings.Repeat(" ", indent))
	column := indent
	spaces := 0 // that are owed before the next word
	begun := false
	for _, s := range l {
		text := Printable(s.Text)
		size := uniseg.StringWidth(strings.TrimRight(text, " "))
		// A short span, such as who did it, moves to the next line whole.
		short := size > 0 && size <= t.width/2 && hanging+size <= t.width
		if begun && short && column+spaces+size > t.width && (spaces > 0 || strings.HasPrefix(text, " ")) {
			t.write("\n")
			column, spaces = 0, hanging
			text = strings.TrimLeft(text, " ")
		}
		for i, word := range strings.Split(text, " ") {
			if i > 0 {
				spaces++
			}
			if word == "" {
				continue
			}
			size := uniseg.StringWidth(word)
			if column > 0 && begun && spaces > 0 && column+spaces+size > t.width {
				t.write("\n")
				column, spaces = 0, hanging
			}
			t.write(strings.Repeat(" ", spaces) + t.coloured(word, s.Tone))
			column, spaces = column+spaces+size, 0
			begun = true
		}
	}
	t.write("\n")
}

func (t *terminal) coloured(word string, as tone) string {
	if colour := colours[as]; t.colour && colour != "" {
		return "\x1b[" + colour + "m" + word + "\x1b[0m"
	}
	return word
}
