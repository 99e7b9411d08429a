package audit

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"aksdrift/diffing"
)

const (
	// recordLag is how long after a write's end a change record without a correlation ID may be its.
	recordLag = 5 * time.Minute
	// repeatWindow is how long after a change record Resource Graph may send the same one again.
	repeatWindow = 15 * time.Minute
)

// stepKind also orders the steps of one instant.
type stepKind int

const (
	stepRemove stepKind = iota // a delete takes effect
	stepRead
	stepBegin
	stepRecord
)

// step is one thing that happens to a history.
type step struct {
	kind stepKind
	time Time
	// from is when the earliest write that the step bears on began, or else its own time.
	from Time
	done bool

	write      *write // stepBegin, stepRemove
	read       Read   // stepRead
	apiVersion string
	record     *Record // stepRecord
	repeats    []*Record
	owners     []*write
}

// plan puts a history's evidence in the order in which it is judged.
func plan(writes []*write, h History) []*step {
	var steps []*step
	var audited []*write
	for _, w := range writes {
		steps = append(steps, &step{kind: stepBegin, time: w.entry.Time, from: w.entry.Time, write: w})
		if w.entry.Kind != KindContext {
			audited = append(audited, w)
		}
	}
	for i, w := range audited {
		if w.deletes() && w.ended && !w.failed {
			steps = append(steps, &step{kind: stepRemove, time: removalTime(w, audited[i+1:]), from: w.entry.Time, write: w})
		}
	}
	steps = append(append(steps, readSteps(h.Snapshots)...), recordSteps(h.Records, audited)...)
	slices.SortStableFunc(steps, func(a, b *step) int { return cmp.Or(cmp.Compare(a.time, b.time), int(a.kind-b.kind)) })
	return steps
}

// removalTime is a delete's end, unless the resource was written again before the log told of that.
func removalTime(w *write, later []*write) Time {
	at := w.end
	for i := 0; i < len(later) && later[i].entry.Time < at; i++ {
		if later[i].puts() && !later[i].failed && strings.EqualFold(string(later[i].scope), string(w.scope)) {
			at = later[i].entry.Time
		}
	}
	return max(at, w.entry.Time+1)
}

func readSteps(snapshots []Snapshot) []*step {
	var steps []*step
	for _, s := range snapshots {
		for _, read := range s.Reads {
			steps = append(steps, &step{kind: stepRead, time: s.Time, from: s.Time, read: read, apiVersion: s.APIVersion})
		}
	}
	compare := func(a, b *step) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		// A parent comes before its children, which then add nothing.
		return cmp.Or(len(a.read.Resource)-len(b.read.Resource), strings.Compare(a.read.Resource, b.read.Resource),
			strings.Compare(a.apiVersion, b.apiVersion), strings.Compare(keyOf(a.read.Body), keyOf(b.read.Body)))
	}
	slices.SortFunc(steps, compare)
	return slices.CompactFunc(steps, func(a, b *step) bool { return compare(a, b) == 0 })
}

func recordSteps(records []Record, writes []*write) []*step {
	sorted := slices.SortedFunc(slices.Values(records), func(a, b Record) int {
		if a.Time != b.Time {
			return cmp.Compare(a.Time, b.Time)
		}
		return cmp.Compare(a.Digest(), b.Digest())
	})
	var steps []*step
	for i := range sorted {
		r := &sorted[i]
		if first := repeated(r, steps); first != nil {
			first.repeats = append(first.repeats, r)
			continue
		}
		s := &step{kind: stepRecord, time: r.Time, record: r, owners: ownersOf(r, writes)}
		if len(s.owners) == 1 {
			s.time = effectiveTime(r, s.owners[0], writes)
		}
		s.from = s.time
		for _, w := range s.owners {
			w.hasRecords, s.from = true, min(s.from, w.entry.Time)
		}
		steps = append(steps, s)
	}
	return steps
}

// repeated returns the step whose record r only repeats. There is none once a path has gone back to the value that
// r starts from, since r then tells of a new change.
func repeated(r *Record, steps []*step) *step {
	content := r.content()
	for _, s := range slices.Backward(steps) {
		switch earlier := s.record; {
		case r.Time.Sub(earlier.Time) > repeatWindow:
			return nil
		case (r.Correlation == "" || r.Correlation == earlier.Correlation) && earlier.content() == content:
			return s
		case earlier.Type != RecordUpdate || r.Type != RecordUpdate || leadsTo(earlier, r):
			return nil
		}
	}
	return nil
}

func leadsTo(earlier, r *Record) bool {
	return slices.ContainsFunc(r.Edits, func(e diffing.Edit) bool {
		i, found := slices.BinarySearchFunc(earlier.Edits, e.Path, func(edit diffing.Edit, path string) int { return strings.Compare(edit.Path, path) })
		if !found {
			return false
		}
		left := earlier.Edits[i].New
		return left == e.Previous || left != nil && e.Previous != nil && *left == *e.Previous
	})
}

// ownersOf returns the write with a record's correlation ID or, where it has none, those running or just ended.
func ownersOf(r *Record, writes []*write) []*write {
	var owners []*write
	for i := begunBy(writes, r.Time.Add(sameStart)) - 1; i >= 0 && r.Time.Sub(writes[i].entry.Time) <= maxSpan; i-- {
		switch w := writes[i]; {
		case r.Correlation != "" && r.Correlation == w.entry.Correlation:
			// One deployment writes a parent and its children side by side, under one ID.
			if len(owners) == 0 || w.scope != owners[0].scope && w.end >= owners[0].entry.Time {
				owners = append(owners, w)
			}
		case r.Correlation == "" && (r.Time.Sub(w.end) <= recordLag || !w.ended && r.Time.Sub(w.end) <= settleWindow):
			owners = append(owners, w)
		}
	}
	slices.Reverse(owners)
	return owners
}

// begunBy counts the writes that began at or before t.
func begunBy(writes []*write, t Time) int {
	return sort.Search(len(writes), func(i int) bool { return writes[i].entry.Time > t })
}

// effectiveTime moves a lagging record ahead of the next write, which would otherwise seem to be undone by it.
func effectiveTime(r *Record, owner *write, writes []*write) Time {
	at := r.Time
	if next := begunBy(writes, owner.entry.Time); next < len(writes) && owner.ended && at.Sub(owner.end) <= recordLag {
		at = min(at, max(owner.end, writes[next].entry.Time-1))
	}
	return max(at, owner.entry.Time)
}

func (s *step) scope() diffing.Path { return diffing.PathOf(s.read.Resource) }

func (s *step) updates() bool { return s.kind == stepRecord && s.record.Type == RecordUpdate }

func (s *step) beginsWrite() bool { return s.kind == stepBegin && s.write.entry.Kind != KindContext }

// endsLife reports whether the step may remove the top-level resource.
func (s *step) endsLife() bool {
	return s.kind == stepRemove && s.write.scope == "" || s.kind == stepRead && s.read.Body == nil && s.scope() == "" ||
		s.kind == stepRecord && s.record.Type == RecordDelete
}
