package diffing

import (
	"cmp"
	"slices"
	"strings"

	"aksdrift/internal/arm"
)

// Two secrets look the same once they are masked. Equal documents therefore prove nothing of them, and a change record that
// names one tells of a change although its two values are alike.

// partlyMasked returns the paths of the texts that hold a mask, such as "run.sh --password ******".
func partlyMasked(document Value) []Path {
	var paths []Path
	for path, value := range document.Leaves("") {
		if strings.Contains(value.Text(), mask) {
			paths = append(paths, path)
		}
	}
	return paths
}

// doubtEqualMasks makes unknown those of some partly masked texts that two documents seem to have in common.
func (r *Result) doubtEqualMasks(paths []Path, before, after Value) {
	for _, path := range paths {
		if before.Get(path).Equal(after.Get(path)) {
			r.Unknown = append(r.Unknown, Reason{path, Masked})
		}
	}
}

// These characters, which Unicode leaves to private use, set a masked edit's two values apart while it is placed.
const formerMark, newMark = "\uE000", "\uE001"

var unmark = strings.NewReplacer(formerMark, "", newMark, "")

// maskedChanges returns the changes that a record tells of and our own masks hide. They get their paths as any others do:
// the record is applied once more, with values that differ.
func (s *State) maskedChanges(resourceID string, r Record) []Change {
	var marked []Edit
	for i, edit := range r.Edits {
		if hidesMove(resourceID, edit) && !inReplacedItem(edit, r.Edits) {
			if marked == nil {
				marked = slices.Clone(r.Edits)
			}
			marked[i].Previous, marked[i].New = new(formerMark+textOf(edit.Previous)), new(newMark+textOf(edit.New))
		}
	}
	if marked == nil {
		return nil
	}
	r.Edits, r.Fresh = marked, true
	_, result := s.applyVisible(resourceID, r)
	var changes []Change
	for _, c := range result.Changes {
		c = Change{Path: Path(unmark.Replace(string(c.Path))), Before: unmarked(c.Before), After: unmarked(c.After)}
		// An item of a list of texts goes by its text, so it seems to be removed and added.
		if i := slices.IndexFunc(changes, func(other Change) bool { return other.Path == c.Path }); i >= 0 {
			changes[i].Before, changes[i].After = cmp.Or(changes[i].Before, c.Before), cmp.Or(changes[i].After, c.After)
		} else if !c.Before.IsZero() || !c.After.IsZero() {
			changes = append(changes, c)
		}
	}
	return changes
}

func textOf(side *string) string {
	if side == nil {
		return ""
	}
	return *side
}

// unmarked returns the value that a marked one stands for, and an absent one for any other.
func unmarked(v Value) Value {
	text := unmark.Replace(v.Text())
	if text == v.Text() || text == "" {
		return Value{}
	}
	return valueOf(v.field, parseRecorded(userField, nil, &text, false))
}

// hidesMove reports whether our masking is why an edit shows no change. Azure masks tags and whole objects with the same
// text, and its mask says nothing of what is behind it.
func hidesMove(resourceID string, edit Edit) bool {
	before, after := textOf(edit.Previous), textOf(edit.New)
	switch {
	case edit.Truncated:
		return false
	case before != mask && after != mask:
		return before == after && strings.Contains(before, mask)
	}
	f := targetOf(arm.Type(resourceID)).document()
	for _, step := range recordSteps(f, edit.Path) {
		if f = f.under(nil, step.name); f.holdsUserNames() {
			return false
		}
	}
	return f.secret || !f.cataloged || slices.Contains([]kind{kindBool, kindNumber, kindString}, f.shape)
}

// inReplacedItem reports whether an edit lies at an index that another item has taken. Its two values are then those of
// two items, and tell of no change to either.
func inReplacedItem(edit Edit, all []Edit) bool {
	return slices.ContainsFunc(all, func(other Edit) bool {
		item, isName := strings.CutSuffix(other.Path, "].name")
		return isName && strings.HasPrefix(edit.Path, item+"]")
	})
}

// addMasked adds the changes behind masks that are not part of one told already.
func (r *RecordResult) addMasked(changes []Change) {
	if len(changes) == 0 {
		return
	}
	told := newPathSet(slices.Concat(r.Changes, r.Known))
	for _, c := range changes {
		if !told.overlaps(c.Path) {
			r.Changes = append(r.Changes, c)
			r.Unknown = slices.DeleteFunc(r.Unknown, func(u Reason) bool { return u.Path == c.Path })
		}
	}
}
