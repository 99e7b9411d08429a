// Package analysis turns one cluster's entries into routine marks, causes and findings. It is pure.
package analysis

import (
	"time"

	"aksdrift/audit"
	"aksdrift/diffing"
	"aksdrift/internal/analysis/causes"
	"aksdrift/internal/analysis/findings"
	"aksdrift/internal/analysis/history"
	"aksdrift/internal/analysis/routine"
)

const (
	// LookAhead is how much later than an entry another can be and still alter its marks.
	LookAhead = 26 * time.Hour
	// LookBack is how long before the first entry to be analysed the history must be complete. Rules look back a day,
	// and node-churn six hours more. The two on loops, which look further, have Input.Repeats.
	LookBack = 32 * time.Hour
)

// Reach returns the time of the first entry whose annotation or hits an entry can alter, as it comes or goes. A write to no
// known effect tells nothing about those before it.
func Reach(t audit.Time, kind audit.Kind, verdict audit.Verdict) audit.Time {
	if kind == audit.KindWrite && (verdict == audit.NoOp || verdict == audit.Unknown) {
		return t
	}
	return t.Add(-LookAhead)
}

// Input is a history with what earlier analyses left.
type Input struct {
	history.Input
	// From is the time of the first entry whose annotation is made anew.
	From audit.Time
	// Hits are all that the last analysis gave, or none where From is before every entry. A summary must end
	// findings.SummaryMargin before From, and be of the same acknowledgements; else the hits that it replaced take its place.
	Hits             []findings.Hit
	Acknowledgements []audit.Acknowledgement
	Repeats          findings.Repeats
}

// Result replaces the annotations from Input.From on, and all hits and findings.
type Result struct {
	// Annotations are keyed by entry ID. An entry that has none has the zero Annotation.
	Annotations map[string]Annotation
	// Hits are for the next analysis. Summarised are those that a summary among them has just replaced.
	Hits, Summarised []findings.Hit
	Findings         []audit.Finding
	// OfCluster is false for a resource group with nothing of an AKS or a self-managed cluster, which raises no findings.
	OfCluster bool
	// UndecidedFrom is a time that the next analysis must go back to whatever it is for, or 0.
	UndecidedFrom audit.Time
}

// Annotation is what analysis adds to an entry.
type Annotation struct {
	// Routine names the kind of churn, such as "autoscaling", where the entry is that and nothing else.
	Routine string
	Changes map[diffing.Path]ChangeMark
	// CausedBy is the write on the cluster that led to this one in its node group. Inferred tells that only their
	// times say so.
	CausedBy string
	Inferred bool
	Causes   []audit.Cause
	// Keep asks that later analyses be given the entry, however old it is.
	Keep bool
	// Loop is the entry's part in a run of writes that may be a loop.
	Loop findings.LoopPart
}

func (a Annotation) isZero() bool {
	return a.Routine == "" && a.Changes == nil && a.CausedBy == "" && a.Causes == nil && !a.Keep && a.Loop == 0
}

// WorthListing reports whether an entry that shows no change still tells what was done: an action, a write that is not
// compared, or one whose rows say what it set, such as the role that it assigned.
func WorthListing(e audit.Entry) bool {
	return e.Kind == audit.KindAction || e.Kind == audit.KindContext || e.Verdict == audit.Unknown && e.Detail != ""
}

// ChangeMark is what analysis adds to a change.
type ChangeMark struct {
	Routine bool
	// Service is the namespace/name of the Kubernetes Service that the path belongs to.
	Service string
}

// Run analyses a history.
func Run(input Input) Result {
	h := history.New(input.Input)
	marks := routine.Mark(h)
	found := causes.Find(h)
	raised := findings.Find(findings.Input{
		History: h, Marks: marks, Causes: found.Causes, From: input.From, Hits: input.Hits, Acknowledgements: input.Acknowledgements,
		Repeats: input.Repeats,
	})
	result := Result{
		Annotations: map[string]Annotation{}, Hits: raised.Hits, Findings: raised.Findings, OfCluster: findings.OfCluster(h),
		Summarised: raised.Summarised, UndecidedFrom: raised.UndecidedFrom,
	}
	keep := worthKeeping(h, marks, raised.FixTimes)
	for _, e := range history.Since(h.Events, input.From) {
		annotation := Annotation{Routine: string(marks.OfEntry(e)), Changes: changeMarks(h, marks, e), Keep: keep[e.Order]}
		annotation.Causes, annotation.Loop = found.Causes[e.ID], raised.LoopParts[e.ID]
		annotation.CausedBy, annotation.Inferred = found.Parents[e.ID].Entry, found.Parents[e.ID].Inferred
		if !annotation.isZero() {
			result.Annotations[e.ID] = annotation
		}
	}
	return result
}

// changeMarks returns nil for an entry with no marked change.
func changeMarks(h *history.History, marks routine.Marks, e *history.Event) map[diffing.Path]ChangeMark {
	var changes map[diffing.Path]ChangeMark
	for _, edit := range e.Edits {
		mark := ChangeMark{Routine: marks.Of(edit) != "", Service: h.ServiceOf(edit).Name}
		if mark == (ChangeMark{}) {
			continue
		}
		if changes == nil {
			changes = make(map[diffing.Path]ChangeMark, len(e.Edits))
		}
		changes[edit.Path] = mark
	}
	return changes
}
