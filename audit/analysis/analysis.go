// Package analysis turns one cluster's entries into routine marks, causes and findings. It is pure.
package analysis

import (
	"time"

	"aksdrift/audit/analysis/causes"
	"aksdrift/audit/analysis/findings"
	"aksdrift/audit/analysis/routine"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/model"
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
func Reach(t model.Time, kind model.Kind, verdict model.Verdict) model.Time {
	if kind == model.KindWrite && (verdict == model.NoOp || verdict == model.Unknown) {
		return t
	}
	return t.Add(-LookAhead)
}

// Input is a history with what earlier analyses left.
type Input struct {
	timeline.Input
	// From is the time of the first entry whose annotation is made anew.
	From model.Time
	// Hits are all that the last analysis gave, or none where From is before every entry. A summary must end
	// findings.SummaryMargin before From, and be of the same acknowledgements; else the hits that it replaced take its place.
	Hits             []findings.Hit
	Acknowledgements []model.Acknowledgement
	Repeats          findings.Repeats
}

// Result replaces the annotations from Input.From on, and all hits and findings.
type Result struct {
	// Annotations are keyed by entry ID. An entry that has none has the zero Annotation.
	Annotations map[string]Annotation
	// Hits are for the next analysis. Summarised are those that a summary among them has just replaced.
	Hits, Summarised []findings.Hit
	Findings         []model.Finding
	// OfCluster is false for a resource group with nothing of an AKS or a self-managed cluster, which raises no findings.
	OfCluster bool
	// UndecidedFrom is a time that the next analysis must go back to whatever it is for, or 0.
	UndecidedFrom model.Time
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
	Causes   []model.Cause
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
func WorthListing(e model.Entry) bool {
	return e.Kind == model.KindAction || e.Kind == model.KindContext || e.Verdict == model.Unknown && e.Detail != ""
}

// ChangeMark is what analysis adds to a change.
type ChangeMark struct {
	Routine bool
	// Service is the namespace/name of the Kubernetes Service that the path belongs to.
	Service string
}

// Run analyses a history.
func Run(input Input) Result {
	h := timeline.New(input.Input)
	marks := routine.Mark(h)
	found := causes.Find(h)
	raised := findings.Find(findings.Input{
		Timeline: h, Marks: marks, Causes: found.Causes, From: input.From, Hits: input.Hits, Acknowledgements: input.Acknowledgements,
		Repeats: input.Repeats,
	})
	result := Result{
		Annotations: map[string]Annotation{}, Hits: raised.Hits, Findings: raised.Findings, OfCluster: findings.OfCluster(h),
		Summarised: raised.Summarised, UndecidedFrom: raised.UndecidedFrom,
	}
	keep := worthKeeping(h, marks, raised.FixTimes)
	for _, e := range timeline.Since(h.Entries, input.From) {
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
func changeMarks(h *timeline.Timeline, marks routine.Marks, e *timeline.Entry) map[diffing.Path]ChangeMark {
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
