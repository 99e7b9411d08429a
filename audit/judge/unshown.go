package judge

import (
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

// ownVersion returns the API version of a PUT or PATCH, if it is one of the resource's own type.
func (w *write) ownVersion() string {
	if w.entry.APIVersion == "" || !w.puts() || arm.WritesTags(w.entry.Operation) {
		return ""
	}
	return strings.ToLower(w.entry.APIVersion)
}

// noteUnshown keeps what the write can set, and a state's documents since a time cannot show.
func (w *write) noteUnshown(state *diffing.State, since model.Time) {
	if version := w.ownVersion(); version != "" {
		if paths := state.Unshown(w.entry.Resource, version, int64(since)); len(paths) > 0 {
			w.unshown = append(w.unshown, paths)
		}
	}
}

// qualify makes a no-op say what the write could have set unseen. Two equal reads under 2024-09-01 do not clear a write
// under a preview version of what only that version has.
func (w *write) qualify(e model.Entry) model.Entry {
	if e.Verdict != model.NoOp || w.ownVersion() == "" {
		return e
	}
	unshown := slices.Concat(w.unshown...)
	if w.recordsProveNoOp() {
		byRecords := diffing.UnshownByRecords(e.Resource, w.ownVersion())
		if w.compared {
			unshown = slices.DeleteFunc(unshown, func(r diffing.Reason) bool { return !slices.ContainsFunc(byRecords, overlapping(r)) })
		} else {
			unshown = byRecords
		}
	}
	if len(unshown) > 0 {
		e.Reason = diffing.APIVersion
		e.Unknown = addReasons(e.Unknown, slices.Compact(slices.SortedFunc(slices.Values(unshown), byPath)), w.scope)
	}
	return e
}

func overlapping(r diffing.Reason) func(diffing.Reason) bool {
	return func(other diffing.Reason) bool { return other.Path.Overlaps(r.Path) }
}

func byPath(a, b diffing.Reason) int { return strings.Compare(string(a.Path), string(b.Path)) }
