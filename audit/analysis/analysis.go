// Package analysis turns one cluster's entries into routine marks, causes and findings. It is pure.
package analysis

import (
	"time"

	"aksdrift/audit/analysis/causes"
	"aksdrift/audit/analysis/findings"
	"aksdrift/audit/analysis/routine"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// LookBack is how long before the first entry to be analysed the timeline must be complete. Rules look back a day, and
// node-churn six hours more. The two on loops, which look further, have Input.Repeats.
const LookBack = 32 * time.Hour

// Reach returns the time of the first entry whose marks or hits an entry can alter, as it comes or goes. A write to no
// known effect tells nothing about those before it.
func Reach(e model.Entry) model.Time {
	if e.Kind == model.KindWrite && (e.Verdict == model.NoOp || e.Verdict == model.Unknown) {
		return e.Time
	}
	return e.Time.Add(-model.LookAhead)
}

// Input is a timeline with what earlier analyses left.
type Input struct {
	timeline.Input
	// From is the time of the first entry that is marked anew.
	From model.Time
	// Coverage is that of the change records.
	Coverage         []model.Coverage
	Acknowledgements []model.Acknowledgement
	// Hits are all that the last analysis gave, or none where From is before every entry.
	Hits []model.Hit
	// Repeats are as in findings.Input.
	Repeats []model.Entry
}

// Result replaces the marks from Input.From on, and all findings.
type Result struct {
	// Entries are the input's from then on, marked.
	Entries  []model.Entry
	Findings []model.Finding
	// OfCluster is false for a resource group with nothing of an AKS or a self-managed cluster, which raises no findings.
	OfCluster bool
	// UndecidedFrom is a time that the next analysis must go back to whatever it is for, or 0.
	UndecidedFrom model.Time
}

// Run analyses a timeline.
func Run(input Input) Result {
	input.Judged = lists.Map(input.Judged, func(e model.Entry) model.Entry {
		e.Reason, e.Changes = reasonUnder(input.Coverage, e), lists.Map(e.Changes, unmarked)
		return e
	})
	h := timeline.New(input.Input)
	marks := routine.Mark(h)
	found := causes.Find(h)
	raised := findings.Find(findings.Input{
		Timeline: h, Marks: marks, Causes: found.Causes, Prompts: found.Prompts, From: input.From, Hits: input.Hits,
		Acknowledgements: input.Acknowledgements, Repeats: input.Repeats,
	})
	result := Result{Findings: raised.Findings, OfCluster: findings.OfCluster(h), UndecidedFrom: raised.UndecidedFrom}
	keep := worthKeeping(h, marks, raised.FixTimes)
	anew := timeline.Since(h.Entries, input.From)
	for _, e := range anew {
		kind, parent := marks.OfEntry(e), found.Parents[e.ID]
		e.Marks = model.Marks{
			Routine: kind != "", RoutineKind: string(kind), CausedBy: parent.Entry, Inferred: parent.Inferred,
			Causes: found.Causes[e.ID], Notable: kind == "" && isNotable(*e.Entry), Keep: keep[e.Order], Loop: raised.LoopParts[e.ID],
		}
		for _, edit := range e.Edits {
			edit.Routine, edit.Service = e.Routine || marks.Of(edit) != "", h.ServiceOf(edit).Name
			edit.Effect = effectOf(h.FlowsOf(edit))
		}
	}
	result.Entries = input.Judged[len(input.Judged)-len(anew):]
	return result
}

func unmarked(c model.Change) model.Change {
	c.Routine, c.Service, c.Effect = false, "", ""
	return c
}

// isNotable reports whether a report lists an entry that is not routine. One that shows no change may still tell what was
// done: an action, a write that is not compared, or one whose rows say what it set, such as the role that it assigned.
func isNotable(e model.Entry) bool {
	switch e.Verdict {
	case model.Changed, model.Created, model.Deleted, model.Failed:
		return true
	}
	return e.Kind == model.KindAction || e.Kind == model.KindContext || e.Verdict == model.Unknown && e.Detail != ""
}
