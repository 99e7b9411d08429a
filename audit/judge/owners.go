package judge

import (
	"slices"
	"sort"
	"strings"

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
// correlation ID if it has one. A record that comes later still goes to the last write with that ID.
func (x *ownerIndex) ownersOf(r *model.Record) []*write {
	for len(x.waiting) > 0 && x.waiting[0].entry.Time <= r.Time.Add(sameStart) {
		x.current = append(x.current, x.waiting[0])
		x.latest[x.waiting[0].key.correlation] = x.waiting[0]
		x.waiting = x.waiting[1:]
	}
	x.current = slices.DeleteFunc(x.current, func(w *write) bool { return !w.mayBeRecordedAt(r.Time) })
	var owners []*write
	for _, w := range x.current {
		if r.Correlation == w.key.correlation && r.Correlation != "" || r.Correlation == "" && !namesAnotherUser(r, w) {
			owners = append(owners, w)
		}
	}
	last := x.latest[r.Correlation]
	if len(owners) == 0 && r.Correlation != "" && last != nil && r.Time.Sub(last.entry.Time) <= model.LongestWrite {
		return []*write{last}
	}
	return owners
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
func effectiveTime(r *model.Record, owner *write, writes []*write) model.Time {
	at := r.Time
	next := sort.Search(len(writes), func(i int) bool { return writes[i].entry.Time > owner.entry.Time })
	if next < len(writes) && owner.ended && at.Sub(owner.end) <= recordLag {
		at = min(at, max(owner.end, writes[next].entry.Time-1))
	}
	return max(at, owner.entry.Time)
}
