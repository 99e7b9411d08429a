package judge

import (
	"slices"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

// removedListed reports whether a write is a delete, of a type that is not compared, that found its resource and
// succeeded. Its verdict is Deleted, which outlives pruning.
func (w *write) removedListed() bool {
	const noContent = 204
	foundNothing := slices.ContainsFunc(w.rows, func(row *model.Event) bool { return row.Code == noContent })
	return w.entry.Kind == model.KindContext && w.verb == model.VerbDelete && w.ended && !w.failed && !foundNothing
}

// detailOf returns the phrase that tells what a state of this resource is, such as a diagnostic setting's categories.
func detailOf(resource string, state diffing.Value) string {
	described := arm.TypeOf(resource)
	if len(described.Detail) == 0 {
		return ""
	}
	return described.DetailOf([]byte(state.String()))
}

// tellWhatWasDeleted gives each deletion among entries, which are in time order, the detail of what it removed: from
// its own rows, or else the last state, or else an earlier write. It also links role assignments to their principals.
// It is given the detail that was last written before the entries, and returns the one after them.
func (j *judge) tellWhatWasDeleted(entries []model.Entry, written string) string {
	if len(arm.TypeOf(j.key).Detail) == 0 {
		return ""
	}
	for i := range entries {
		e := &entries[i]
		if e.Verdict == model.Deleted && e.Detail == "" {
			e.Detail = detailOf(j.key, e.LastState)
		}
		if e.Verdict == model.Deleted && e.Detail == "" {
			e.Detail = written
		}
		if e.Verdict != model.Failed {
			written = e.Detail
		}
		j.linkPrincipal(e.Detail)
	}
	return written
}
