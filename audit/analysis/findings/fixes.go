package findings

import (
	"strings"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/model"
)

// The functions here tell when something was fixed, and give 0 where it has not been.

// earliest returns the first of the times that are not 0.
func earliest(times ...model.Time) model.Time {
	var first model.Time
	for _, t := range times {
		if t != 0 && (first == 0 || t < first) {
			first = t
		}
	}
	return first
}

// allFixedAt returns when the last of some things was fixed.
func allFixedAt[T any](things []T, fixedAt func(T) model.Time) model.Time {
	var last model.Time
	for _, thing := range things {
		t := fixedAt(thing)
		if t == 0 {
			return 0
		}
		last = max(last, t)
	}
	return last
}

// noteFix adds a time to Result.FixTimes, and returns it.
func (f *facts) noteFix(t model.Time) model.Time {
	f.fixTimes[t] = true
	return t
}

// keepCited has later runs load the entries that a hit cites, so that they make the same of it.
func (f *facts) keepCited(h model.Hit) {
	for _, c := range h.Citations {
		f.noteFix(c.Time)
	}
}

// valueKey is the same for values that restore each other. An item is restored by any item of its name.
func valueKey(v diffing.Value) string {
	switch {
	case v.IsZero():
		return ""
	case v.Text() == "" && strings.HasPrefix(v.String(), "["):
		return textKey(v.String()) // A list whose order matters changes as a whole.
	case v.Text() == "":
		return "item"
	}
	return textKey(v.Text())
}

func textKey(text string) string { return "=" + strings.ToLower(text) }

// setAfter returns when a path was first given one of some values, by their keys, after a time.
func (f *facts) setAfter(root string, path diffing.Path, t model.Time, keys ...string) model.Time {
	place := placeKey(root, path)
	if f.editsByValue[place] == nil {
		byValue := map[string][]edit{}
		for _, e := range f.EditsOf(root, path) {
			byValue[valueKey(e.After)] = append(byValue[valueKey(e.After)], e)
		}
		f.editsByValue[place] = byValue
	}
	var first model.Time
	for _, key := range keys {
		if later := timeline.Following(f.editsByValue[place][key], t); len(later) > 0 {
			first = earliest(first, later[0].When())
		}
	}
	return first
}

// restoredAt returns when an edit's path first held again what it held before.
func (f *facts) restoredAt(e edit) model.Time {
	if e.Before.Masked() && e.Before.Len() == 0 {
		return 0 // The next value that looks like it may be any other.
	}
	key := valueKey(e.Before)
	if e.Before.IsZero() && e.Removed() {
		key = "item" // It was never seen, and is gone.
	}
	return f.noteFix(f.setAfter(e.Entry.Root, e.Path, e.When(), key))
}

// fixedAt is restoredAt, or when the item or resource that the edit was in went, which leaves nothing to fix.
func (f *facts) fixedAt(e edit) model.Time {
	return earliest(f.restoredAt(e), f.noteFix(f.RemovedAfter(e.Entry.Root, e.Path, e.When())))
}
