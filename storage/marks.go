package storage

import (
	"cmp"
	"slices"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

const markColumns = "covered_reason, routine, caused_by, inferred, notable, keep"

// markRow holds the columns of an entry that the analysis fills in.
type markRow struct {
	// coveredReason takes the place of the judge's no-body.
	coveredReason, routine, causedBy string
	inferred, notable, keep          int64
}

func markRowOf(e model.Entry) markRow {
	row := markRow{"", e.RoutineKind, e.CausedBy, flag(e.Inferred), flag(e.Notable), flag(e.Keep)}
	if e.Reason == model.ReasonNoChange || e.Reason == model.ReasonPending {
		row.coveredReason = e.Reason
	}
	return row
}

func (row markRow) mark(e *model.Entry) {
	e.Reason = cmp.Or(row.coveredReason, e.Reason)
	e.Marks = model.Marks{
		Routine: row.routine != "", RoutineKind: row.routine, CausedBy: row.causedBy, Inferred: row.inferred == 1,
		Causes: []model.Cause{}, Notable: row.notable == 1, Keep: row.keep == 1,
	}
}

// markRows gathers the marks that differ from the stored ones.
type markRows struct{ entries, changes, causes *table }

func newMarkRows() markRows {
	return markRows{
		entries: newTable("entries", "history_id, time, id, "+markColumns),
		changes: newTable("changes", "history_id, time, entry_id, position, routine, service, effect"),
		causes:  newTable("causes", "history_id, time, entry_id, position, cause_time, data"),
	}
}

func (r markRows) add(q *session, history int64, stored, e model.Entry) {
	if m := markRowOf(e); m != markRowOf(stored) {
		r.entries.add(history, int64(e.Time), e.ID, m.coveredReason, m.routine, m.causedBy, m.inferred, m.notable, m.keep)
	}
	for i, c := range e.Changes {
		// The changes of a routine entry need no mark of their own.
		routine, wasRoutine := c.Routine && !e.Routine, stored.Changes[i].Routine && !stored.Routine
		if routine != wasRoutine || c.Service != stored.Changes[i].Service || c.Effect != stored.Changes[i].Effect {
			r.changes.add(history, int64(e.Time), e.ID, int64(i), flag(routine), c.Service, c.Effect)
		}
	}
	causes := lists.Map(e.Causes, q.encodeCause)
	if slices.Equal(causes, lists.Map(stored.Causes, q.encodeCause)) {
		return
	}
	if len(stored.Causes) > 0 {
		q.exec("DELETE FROM causes WHERE history_id = $1 AND time = $2 AND entry_id = $3", history, int64(e.Time), e.ID)
	}
	for i, cause := range e.Causes {
		r.causes.add(history, int64(e.Time), e.ID, int64(i), int64(cause.Time), causes[i])
	}
}
