package reports

import (
	"fmt"
	"strings"
	"time"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Digest returns the report as a title and short paragraphs for a chat message, most important first: what is not
// covered, the findings, and with changes set the other changes too.
func (r Report) Digest(changes bool) (title string, paragraphs []string) {
	w := r.words(words{zone: time.UTC, brief: true})
	d := w.begin("aksdrift on", r.Scope)
	title = fmt.Sprintf("%s: %s", d.Title, count(len(r.Findings), "new finding"))
	if changes {
		title = d.Title + ": " + r.attention().String()
		d.items(w.overview(r)...)
	}
	d.items(w.findingItems(r.Findings, r.Since)...)
	if changes {
		r.Full = false
		w.otherChanges(d, r)
	}
	return Printable(title), lists.Map(d.Blocks, paragraph)
}

func paragraph(b block) string {
	lines := []line{b.Alert, b.Text, {plain(b.Heading + b.Subheading)}}
	if it := b.Item; it != nil {
		lines = append(lines, it.Head)
		for _, row := range it.Changes {
			lines = append(lines, append(line{plain(row.Path + ": ")}, row.values()...))
		}
		lines = append(lines, it.Body...)
	}
	texts := lists.Map(lines, func(l line) string { return Printable(l.String()) })
	return strings.Join(lists.Filter(texts, func(text string) bool { return text != "" }), "\n")
}

// Only returns the report with just some of its findings. What the others told is listed among its changes again.
func (r Report) Only(findings []model.Finding) Report {
	shown := map[string]bool{}
	for _, f := range findings {
		shown[f.ID] = true
	}
	unmark := func(e Entry) Entry {
		e.Findings = lists.Filter(e.Findings, func(m FindingMark) bool { return shown[m.ID] })
		return e
	}
	r.Findings, r.Entries, r.Listed = findings, lists.Map(r.Entries, unmark), lists.Map(r.Listed, unmark)
	return r
}
