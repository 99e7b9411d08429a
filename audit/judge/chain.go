package judge

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"time"

	"aksdrift/model"
)

// continuity tells whether change records follow one another without a gap. Its numbers are stored, and rise with doubt.
type continuity int

const (
	unbroken continuity = iota // each record begins at the snapshot at which the one before ended
	untold                     // there are no snapshot IDs to go by
	broken                     // a record is missing
)

// chain is a history's change records in order, linked by Resource Graph's snapshot IDs.
type chain struct {
	links []link
	// start is the snapshot at which the last record before the checkpoint ended.
	start string
	// tangles are the periods across which snapshot IDs tie a record to an earlier one that it repeats or precedes.
	tangles []model.Interval
}

type link struct {
	record *model.Record
	// time is the record's own, or that of a record which follows it and is dated earlier.
	time model.Time
	// copies are the later records that have its snapshot IDs.
	copies          []*model.Record
	digest, content int64
	// taken tells that the record was judged before the checkpoint.
	taken bool
	// toPrevious is how the record joins the one before it.
	toPrevious continuity
	// untoldSoFar and brokenSoFar count the links of those kinds before this one.
	untoldSoFar, brokenSoFar int
}

// tangleWindow is how far apart two records may be dated for their snapshot IDs to overrule that.
const tangleWindow = 24 * time.Hour

func newChain(records []model.Record, start string) chain {
	c := chain{links: linksByTime(records), start: start}
	c.foldCopies()
	c.orderBySnapshots()
	last := start
	counts := map[continuity]int{}
	for i := range c.links {
		l := &c.links[i]
		switch previous := l.record.PreviousSnapshot; {
		case previous == "" || last == "":
			l.toPrevious = untold
		case previous != last && l.record.NewSnapshot != last:
			l.toPrevious = broken
		}
		l.untoldSoFar, l.brokenSoFar = counts[untold], counts[broken]
		counts[l.toPrevious]++
		last = l.record.NewSnapshot
	}
	return c
}

func linksByTime(records []model.Record) []link {
	links := make([]link, len(records))
	for i := range records {
		content := records[i].ContentDigest()
		links[i] = link{record: &records[i], time: records[i].Time, digest: records[i].DigestWith(content), content: content}
	}
	slices.SortFunc(links, func(a, b link) int {
		order := cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.digest, b.digest),
			strings.Compare(b.record.NewSnapshot, a.record.NewSnapshot))
		switch {
		case order != 0 || a.record.Cut == b.record.Cut:
			return order
		case a.record.Cut:
			return -1
		}
		return 1
	})
	return slices.CompactFunc(links, func(a, b link) bool { return a.digest == b.digest })
}

// foldCopies takes out the records that were sent again under the same snapshot IDs.
func (c *chain) foldCopies() {
	type snapshots struct{ previous, next string }
	first := map[snapshots]int{}
	kept := c.links[:0]
	for _, l := range c.links {
		ids := snapshots{l.record.PreviousSnapshot, l.record.NewSnapshot}
		if i, seen := first[ids]; seen && l.isCopyOf(kept[i]) {
			kept[i].copies = append(kept[i].copies, l.record)
			c.tangles = append(c.tangles, model.Interval{From: kept[i].time, To: l.time})
			continue
		}
		if ids != (snapshots{}) {
			first[ids] = len(kept)
		}
		kept = append(kept, l)
	}
	c.links = kept
}

// isCopyOf reports whether a record is an earlier one with the same snapshot IDs again. Either may be cut.
func (l link) isCopyOf(first link) bool {
	return l.time.Sub(first.time) <= tangleWindow && (l.content == first.content || l.record.Partial() || first.record.Partial())
}

// orderBySnapshots moves a record ahead of the one that begins where it ends. Records lag and are hardly ever early, so
// if s1→s2 is dated 09:03 and s2→s3 is dated 09:02, both had happened by 09:02.
func (c *chain) orderBySnapshots() {
	endingAt := make(map[string]int, len(c.links))
	for i, l := range slices.Backward(c.links) {
		endingAt[l.record.NewSnapshot] = i
	}
	delete(endingAt, "")
	placed := make([]bool, len(c.links))
	ordered := make([]link, 0, len(c.links))
	for i, first := range c.links {
		from := len(ordered)
		for at, found := i, true; found && !placed[at] && c.links[at].time.Sub(first.time) <= tangleWindow; {
			l := c.links[at]
			if at != i {
				c.tangles = append(c.tangles, model.Interval{From: first.time, To: l.time})
			}
			placed[at], l.time = true, first.time
			ordered = append(ordered, l)
			at, found = endingAt[l.record.PreviousSnapshot]
		}
		slices.Reverse(ordered[from:])
	}
	c.links = ordered
}

// tangledAt reports whether the records from a time on cannot be put in order without earlier ones.
func (c chain) tangledAt(t model.Time) bool {
	return slices.ContainsFunc(c.tangles, func(period model.Interval) bool { return period.From < t && t <= period.To })
}

// countBefore returns how many records came before t.
func (c chain) countBefore(t model.Time) int {
	return sort.Search(len(c.links), func(i int) bool { return c.links[i].time >= t })
}

// snapshotAt returns the snapshot at which the last record before t ended.
func (c chain) snapshotAt(t model.Time) string {
	if before := c.countBefore(t); before > 0 {
		return c.links[before-1].record.NewSnapshot
	}
	return c.start
}

// around tells how the records join from the last one before a write to the first that is too late to be its own.
func (c chain) around(w *write) continuity {
	first := c.countBefore(w.entry.Time.Add(-clockSkew))
	closing := c.countBefore(w.end.Add(recordLag) + 1)
	last := min(closing, c.countBefore(w.entry.Time.Add(model.LongestWrite))-1)
	if last < first {
		return untold
	}
	from, to := c.links[first], c.links[last]
	switch {
	case to.toPrevious == broken || to.brokenSoFar > from.brokenSoFar:
		return broken
	case to.toPrevious == untold || to.untoldSoFar > from.untoldSoFar || last < closing || !w.ended:
		return untold
	}
	return unbroken
}
