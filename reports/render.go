package reports

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"aksdrift/audit"
)

// Format is a way of writing a view.
type Format string

// The formats. Only a Report can be written as CSV.
const (
	Text     Format = "text"
	Markdown Format = "markdown"
	HTML     Format = "html"
	JSON     Format = "json"
	CSV      Format = "csv"
)

// Options say how to write a view.
type Options struct {
	Format Format
	// Zone is that of the times shown to people; UTC if nil. JSON and CSV are always in UTC.
	Zone *time.Location
	// Width is where text wraps; 80 if zero. Colour adds a terminal's colours to it.
	Width  int
	Colour bool
	// Site makes HTML a page of the web interface, with links and a form, rather than a file that stands alone.
	Site *Site
}

// View is one of this package's views.
type View interface {
	layOut(w words) *document
}

// Write renders a view.
func Write(w io.Writer, view View, options Options) error {
	if options.Format == JSON {
		return WriteJSON(w, view)
	}
	out := bufio.NewWriter(w)
	doc := func() *document { return view.layOut(words{cmp.Or(options.Zone, time.UTC), options.Site}) }
	var err error
	switch report, isReport := view.(Report); {
	case options.Format == Text:
		(&terminal{out: out, width: cmp.Or(options.Width, 80), colour: options.Colour}).document(doc())
	case options.Format == Markdown:
		writeMarkdown(out, doc())
	case options.Format == HTML:
		err = writeHTML(out, doc(), options.Site)
	case options.Format == CSV && isReport:
		err = writeCSV(out, report)
	default:
		err = fmt.Errorf("this cannot be written as %q", options.Format)
	}
	return cmp.Or(err, out.Flush())
}

// WriteJSON writes any value as the commands do: indented, with [] for an empty list.
func WriteJSON(w io.Writer, value any) error {
	if err := json.MarshalWrite(w, value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true)); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// words puts times, names and links as one reader wants them.
type words struct {
	zone *time.Location
	site *Site
}

func (w words) format(t audit.Time, layout string) string { return t.UTC().In(w.zone).Format(layout) }
func (w words) minute(t audit.Time) string                { return w.format(t, "2006-01-02 15:04") }
func (w words) second(t audit.Time) string                { return w.format(t, time.DateTime) }

// between leaves out the second date where it is the first.
func (w words) between(from, to audit.Time) string {
	if w.format(from, time.DateOnly) == w.format(to, time.DateOnly) {
		return w.minute(from) + " to " + w.format(to, "15:04")
	}
	return w.minute(from) + " to " + w.minute(to)
}

const shortID = 8

func (w words) entryLink(id string) span {
	s := toned(dim, id[:min(len(id), shortID)])
	if w.site != nil {
		s.Link = "/entries/" + url.PathEscape(id) + w.site.keeping(nil, "timezone")
	}
	return s
}

func (w words) clusterLink(id, name string) span {
	s := plain(name)
	if w.site != nil && id != "" {
		s.Link = "/timeline" + w.site.keeping(url.Values{"cluster": {id}}, "since", "until", "timezone")
	}
	return s
}

// Message is a view of one sentence, such as a page's error.
type Message struct{ Title, Text string }

func (m Message) layOut(words) *document {
	d := &document{Title: m.Title}
	for text := range strings.Lines(m.Text) {
		d.text(plain(strings.TrimSpace(text)))
	}
	return d
}
