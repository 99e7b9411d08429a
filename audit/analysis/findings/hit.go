package findings

import (
	"cmp"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Hit is one time that a rule fired. Repeats on one resource and path fold into a finding. Hits are stored as JSON.
type Hit struct {
	// Finding is the ID of the finding that it is part of.
	Finding string `json:"finding"`
	// Series is the same for all hits of one rule, resource and path, and is the ID of their first finding.
	Series string `json:"series"`
	// Time is that of the last entry that it cites.
	Time model.Time `json:"time"`
	// Citations prove it, oldest first.
	Citations []Citation `json:"citations"`

	Rule     string         `json:"rule"`
	Severity model.Severity `json:"severity"`
	Resource string         `json:"resource"`
	Path     diffing.Path   `json:"path,omitempty"`
	// Start is the time of the entry that it is about, or of the first of them. It orders the hits of a series.
	Start model.Time `json:"start,omitzero"`
	// ResolvedAt is when the history shows it fixed.
	ResolvedAt model.Time `json:"resolvedAt,omitzero"`
	// Count is the number of repeats that it stands for, if more than one.
	Count int `json:"count,omitzero"`
	// Earlier counts the repeats before Start that it took for the rule to fire. Only a finding's first hit adds them.
	Earlier int `json:"earlier,omitzero"`
	// Recurs tells that the same happened before and was fixed, though no hit of that remains.
	Recurs bool `json:"recurs,omitzero"`
	// Writers are the names of the actors that the evidence blames.
	Writers []string `json:"writers,omitempty"`
	Message string   `json:"message"`
	Next    string   `json:"next,omitempty"`
	Command string   `json:"command,omitempty"`

	// Summary tells that it only stands in for older hits of its finding in the next analysis.
	Summary bool `json:"summary,omitzero"`
	// Because is the end of Message that tells of the causes.
	Because string `json:"because,omitempty"`
	// ScaleSet is the one whose nodes left a backend pool.
	ScaleSet string `json:"scaleSet,omitempty"`
	// Reversal is set where a change was undone.
	Reversal *Reversal `json:"reversal,omitempty"`
}

// Leads reports whether a finding with this message speaks of the hit.
func (h Hit) Leads(message string) bool {
	return h.Message != "" && strings.HasPrefix(message, h.Message)
}

// Citation is an entry that a hit rests on.
type Citation struct {
	Entry string     `json:"entry"`
	Time  model.Time `json:"time"`
	// Paths are those of the entry's changes that the hit tells of. There are none where it tells of the entry itself.
	Paths []diffing.Path `json:"paths,omitempty"`
}

// hitOn starts a hit about the first of some edits, and cites them all.
func hitOn(path diffing.Path, edits ...edit) Hit {
	first := edits[0].Entry
	h := Hit{Resource: first.RootID(), Path: path, Start: first.Time}
	for _, e := range edits {
		h.citeEdit(e)
	}
	return h
}

// hitAt starts a hit about an entry as a whole.
func hitAt(resource string, e *entry) Hit {
	h := Hit{Resource: resource, Start: e.Time}
	h.cite(e)
	if e.Kind != model.KindObserved || e.Deletes() {
		h.blame(e.Actor)
	}
	return h
}

// cite adds an entry to the proof, and returns its citation.
func (h *Hit) cite(e *entry) *Citation {
	h.Time = max(h.Time, e.Time)
	i := len(h.Citations)
	for ; i > 0 && h.Citations[i-1].Time >= e.Time; i-- {
		if h.Citations[i-1].Entry == e.ID {
			return &h.Citations[i-1]
		}
	}
	h.Citations = slices.Insert(h.Citations, i, Citation{Entry: e.ID, Time: e.Time})
	return &h.Citations[i]
}

func (h *Hit) citeEdit(e edit) {
	citation := h.cite(e.Entry)
	if len(e.Entry.Changes) > 0 {
		citation.Paths = append(citation.Paths, e.Path)
	}
	if e.Blamed() {
		h.blame(e.Entry.Actor)
	}
}

func (h *Hit) blame(actor model.Actor) {
	if name := cmp.Or(actor.Name, actor.ID); actor.ID != "" && !slices.Contains(h.Writers, name) {
		h.Writers = append(h.Writers, name)
	}
}

// mostRepeatsCited bounds how many of the first, and of the last, of a day's repeats a hit cites.
const mostRepeatsCited = 10

// hitOfRepeats starts one hit for many entries.
func hitOfRepeats(resource string, repeats []*entry) Hit {
	h := hitAt(resource, repeats[0])
	h.Count = len(repeats)
	for _, e := range ends(repeats, mostRepeatsCited) {
		h.cite(e)
		h.blame(e.Actor)
	}
	return h
}

// ends returns the first n and the last n items.
func ends[T any](items []T, n int) []T {
	if len(items) <= 2*n {
		return items
	}
	return slices.Concat(items[:n], items[len(items)-n:])
}

// byDay groups entries by their day in UTC. Rules on what repeats without end give one hit for each.
func byDay(entries []*entry) [][]*entry {
	return lists.GroupBy(entries, func(e *entry) model.Time { return e.Time.Midnight() })
}

func editsOf(matches []match) []edit { return lists.Map(matches, func(m match) edit { return m.Edit }) }
