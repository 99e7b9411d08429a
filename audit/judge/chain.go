package judge

import (
	"cmp"
	"slices"
	"sort"
	"strings"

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
}

type link struct {
	record          *model.Record
	digest, content int64
	// taken tells that the record was judged before the checkpoint.
	taken bool
	// toPrevious is how the record joins the one before it.
	toPrevious continuity
	// untoldSoFar and brokenSoFar count the links of those kinds before this one.
	untoldSoFar, brokenSoFar int
}

func newChain(records []model.Record, start string) chain {
	links := make([]link, len(records))
	for i := range records {
		content := records[i].ContentDigest()
		links[i] = link{record: &records[i], digest: records[i].DigestWith(content), content: content}
	}
	slices.SortFunc(links, func(a, b link) int {
		return cmp.Or(cmp.Compare(a.record.Time, b.record.Time), cmp.Compare(a.digest, b.digest),
			strings.Compare(b.record.NewSnapshot, a.record.NewSnapshot))
	})
	links = slices.CompactFunc(links, func(a, b link) bool { return a.digest == b.digest })
	for i := 1; i < len(links); i++ {
		first, second := links[i-1].record, links[i].record
		if first.Time == second.Time && first.PreviousSnapshot != "" && first.PreviousSnapshot == second.NewSnapshot {
			links[i-1], links[i] = links[i], links[i-1]
		}
	}
	last := start
	counts := map[continuity]int{}
	for i := range links {
		l := &links[i]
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
	return chain{links, start}
}

// countBefore returns how many records came before t.
func (c chain) countBefore(t model.Time) int {
	return sort.Search(len(c.links), func(i int) bool { return c.links[i].record.Time >= t })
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
	first := c.countBefore(w.entry.Time)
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
