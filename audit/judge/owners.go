package judge

import (
	"slices"
	"sort"
	"strings"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

// ownerIndex finds the writes that change records belong to. It is asked about records in time order.
type ownerIndex struct {
	waiting []*write // not begun yet
	// current are the writes that are running or have just ended, and latest the last one begun under each correlation ID.
	current []*write
	latest  map[string]*write
}

// ownersOf returns the writes that were running or had just ended at a record's time, of those that have its
// correlation ID if it has one. A record that comes later still goes to the last write with that ID, and one that is
// dated a little too early to the next.
func (x *ownerIndex) ownersOf(r *model.Record, at model.Time) []*write {
	for len(x.waiting) > 0 && x.waiting[0].entry.Time <= at.Add(sameStart) {
		x.current = append(x.current, x.waiting[0])
		x.latest[x.waiting[0].key.correlation] = x.waiting[0]
		x.waiting = x.waiting[1:]
	}
	x.current = slices.DeleteFunc(x.current, func(w *write) bool { return !w.mayBeRecordedAt(at) })
	if r.Correlation == "" {
		return lists.Filter(slices.Concat(x.current, x.beginningBy(at.Add(clockSkew))),
			func(w *write) bool { return !namesAnotherUser(r, w) })
	}
	correlated := func(w *write) bool { return w.key.correlation == r.Correlation }
	if owners := lists.Filter(x.current, correlated); len(owners) > 0 {
		return owners
	}
	if last := x.latest[r.Correlation]; last != nil && at.Sub(last.entry.Time) <= model.LongestWrite {
		return append([]*write{last}, lists.Filter(x.beginningBy(at.Add(clockSkew)), correlated)...)
	}
	return lists.Filter(x.beginningBy(at.Add(recordLag)), correlated)
}

// beginningBy returns the writes that have not begun yet, and will have by a time.
func (x *ownerIndex) beginningBy(t model.Time) []*write {
	return x.waiting[:sort.Search(len(x.waiting), func(i int) bool { return x.waiting[i].entry.Time > t })]
}

func (w *write) mayBeRecordedAt(t model.Time) bool {
	lag := recordLag
	if !w.ended {
		lag = settleWindow
	}
	return t.Sub(w.end) <= lag && t.Sub(w.entry.Time) <= model.LongestWrite
}

func namesAnotherUser(r *model.Record, w *write) bool {
	return r.Caller.Type == "user" && r.Caller.ID != "" && w.caller.ID != "" && !strings.EqualFold(r.Caller.ID, w.caller.ID)
}

// effectiveTime moves a lagging record ahead of the next write, which would otherwise seem to be undone by it.
func effectiveTime(at model.Time, owner *write, writes []*write) model.Time {
	next := sort.Search(len(writes), func(i int) bool { return writes[i].entry.Time > owner.entry.Time })
	if next < len(writes) && owner.ended && at.Sub(owner.end) <= recordLag {
		at = min(at, max(owner.end, writes[next].entry.Time-1))
	}
	return at
}
