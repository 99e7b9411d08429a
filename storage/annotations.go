package storage

import (
	"bytes"
	"cmp"
	"context"

	"aksdrift/audit/analysis"
	"aksdrift/audit/analysis/findings"
	"aksdrift/model"
)

const markColumns = "covered_reason, routine, caused_by, inferred, notable, keep, loop_part"

// storedMarks are the columns of an entry that the analysis fills in.
type storedMarks struct {
	coveredReason, routine, causedBy string
	inferred, notable, keep          bool
	loop                             findings.LoopPart
}

func (m storedMarks) annotation() analysis.Annotation {
	return analysis.Annotation{Routine: m.routine, CausedBy: m.causedBy, Inferred: m.inferred, Keep: m.keep, Loop: m.loop}
}

func marksOf(e model.Entry, a analysis.Annotation) storedMarks {
	m := storedMarks{routine: a.Routine, causedBy: a.CausedBy, inferred: a.Inferred, keep: a.Keep, loop: a.Loop}
	if e.Reason == model.ReasonNoChange || e.Reason == model.ReasonPending {
		m.coveredReason = e.Reason
	}
	switch e.Verdict {
	case model.Changed, model.Created, model.Deleted, model.Failed:
		m.notable = a.Routine == ""
	default:
		m.notable = a.Routine == "" && analysis.WorthListing(e)
	}
	return m
}

// SaveAnalysis stores a result, and clears the analysis's mark. Analysing takes no lock: instead SaveAnalysis fails with
// ErrStale if the analysis was marked or saved since DueAnalyses returned it.
func (s *Store) SaveAnalysis(ctx context.Context, in *AnalysisInput, result analysis.Result) error {
	if in.failed != nil {
		return in.failed
	}
	owned := map[string]bool{}
	for _, h := range in.of.Histories {
		if in.of.owns(h) {
			owned[h.Key] = true
		}
	}
	return s.write(ctx, func(q *session) {
		id := historyID(in.of.Key)
		if q.exec(`UPDATE analyses SET revision = revision + 1, dirty_from = NULL, of_cluster = $3, undecided_from = $4
			WHERE id = $1 AND revision = $2`,
			id, in.of.revision, flag(result.OfCluster), int64(cmp.Or(result.UndecidedFrom, End))) == 0 {
			q.check(ErrStale)
		}
		rows, tallies := newAnnotationRows(), tallies{}
		for _, e := range in.entries {
			if e.Time < in.From || !owned[e.History] {
				continue
			}
			annotation := result.Annotations[e.ID]
			rows.add(q, e, annotation)
			e.Annotation = annotation
			tallies.add(e)
		}
		q.update(rows.entries, 3)
		q.update(rows.changes, 4)
		q.insert(rows.causes)
		q.replaceTallies(owned, in.From, tallies)
		q.replaceFindings(id, result)
		q.replaceHits(in, result)
	})
}

// annotationRows gathers what differs from the stored annotations.
type annotationRows struct {
	entries, changes, causes *table
	historyIDs               map[string]int64
}

func newAnnotationRows() *annotationRows {
	return &annotationRows{
		entries:    newTable("entries", "history_id, time, id, "+markColumns),
		changes:    newTable("changes", "history_id, time, entry_id, position, routine, service"),
		causes:     newTable("causes", "history_id, time, entry_id, position, cause_time, data"),
		historyIDs: map[string]int64{},
	}
}

func (r *annotationRows) add(q *session, e AnnotatedEntry, a analysis.Annotation) {
	history, known := r.historyIDs[e.History]
	if !known {
		history = historyID(e.History)
		r.historyIDs[e.History] = history
	}
	if m := marksOf(e.Entry, a); m != e.stored {
		r.entries.add(history, int64(e.Time), e.ID, m.coveredReason, m.routine,
			m.causedBy, flag(m.inferred), flag(m.notable), flag(m.keep), int64(m.loop))
	}
	for i, c := range e.Changes {
		mark := a.Changes[c.Path]
		mark.Routine = mark.Routine && a.Routine == "" // The entry's own mark covers it.
		if mark != e.Annotation.Changes[c.Path] {
			r.changes.add(history, int64(e.Time), e.ID, int64(i), flag(mark.Routine), mark.Service)
		}
	}
	if len(a.Causes)+len(e.Annotation.Causes) == 0 || bytes.Equal(q.encode(a.Causes), q.encode(e.Annotation.Causes)) {
		return
	}
	if len(e.Annotation.Causes) > 0 {
		q.exec("DELETE FROM causes WHERE history_id = $1 AND time = $2 AND entry_id = $3", history, int64(e.Time), e.ID)
	}
	for i, cause := range a.Causes {
		r.causes.add(history, int64(e.Time), e.ID, int64(i), int64(cause.Time), string(q.encode(cause)))
	}
}
