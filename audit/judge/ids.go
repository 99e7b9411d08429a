package judge

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

// An ID depends on the evidence alone, and never passes from one entry to another. Each entry has a short form, made of
// its day or instant, and an exact form. It keeps the short form only while no other entry could claim that too. When
// late evidence brings a rival, both take their exact forms, and the short one is retired.

// writeKey is what the rows of one write have in common.
type writeKey struct{ resource, verb, correlation string }

type writeDay struct {
	writeKey
	day model.Time
}

func (d writeDay) shortID() string {
	return entryID(d.resource, d.verb, d.correlation, decimal(d.day), "0")
}

func (w *write) shortID() string { return writeDay{w.key, w.entry.Time.Midnight()}.shortID() }

// claimedIDs returns the short IDs that rows have claimed on the day of a time, before that time.
func claimedIDs(rows []model.Event, before model.Time) []string {
	claimed := map[string]bool{}
	day := before.Midnight()
	for i := range rows {
		if rows[i].Time >= day && rows[i].Time < before {
			claimed[writeDay{keyOfRow(&rows[i]), day}.shortID()] = true
		}
	}
	return lists.SortedKeys(claimed)
}

func (w *write) exactID() string {
	row := ""
	if w.key.correlation == "" {
		row = decimal(w.rows[0].Digest()) // Such rows are a write each, and two may share an instant.
	}
	return entryID(w.key.resource, w.key.verb, w.key.correlation, "at", decimal(w.entry.Time), row)
}

// assignIDs gives each write its ID. The writes behind the checkpoint are rivals too: earlier holds their late rows, and
// claimed is what claimedIDs returned for it.
func assignIDs(writes []*write, earlier []model.Event, claimed []string) {
	rivals := map[writeDay]int{}
	for i := range earlier {
		rivals[writeDay{keyOfRow(&earlier[i]), earlier[i].Time.Midnight()}]++
	}
	for _, w := range writes {
		var counted model.Time
		for i, row := range w.rows {
			if day := row.Time.Midnight(); i == 0 || day != counted {
				rivals[writeDay{w.key, day}]++
				counted = day
			}
		}
	}
	for _, w := range writes {
		w.entry.ID = w.shortID()
		if _, lost := slices.BinarySearch(claimed, w.entry.ID); lost || rivals[writeDay{w.key, w.entry.Time.Midnight()}] > 1 {
			w.entry.ID = w.exactID()
		}
	}
}

// observedEntry is an entry that no write explains, before it has its ID.
type observedEntry struct {
	model.Entry
	// evidence tells it from other entries of its resource and instant.
	evidence string
	// secondary tells that it is not the usual entry of its evidence, and so never has the short ID.
	secondary bool
	// undated tells that its changes were made at some unknown time before the entry's.
	undated bool
	// earlier is how far putBefore has moved it back. Its ID goes by the time at which it was seen.
	earlier model.Time
}

func shortObservedID(e model.Entry) string {
	return entryID(strings.ToLower(e.Resource), decimal(e.Time), "0")
}

func exactObservedID(e model.Entry, evidence string) string {
	return entryID(shortObservedID(e), string(e.Verdict), evidence)
}

// withIDs returns the observed entries, each with its ID.
func withIDs(observed []*observedEntry) []model.Entry {
	rivals := map[string]int{}
	for _, e := range observed {
		if !e.secondary {
			rivals[shortObservedID(e.Entry)]++
		}
	}
	entries := make([]model.Entry, len(observed))
	for i, e := range observed {
		e.ID = shortObservedID(e.Entry)
		if e.secondary || rivals[e.ID] > 1 {
			e.ID = exactObservedID(e.Entry, e.evidence)
		}
		entries[i] = e.Entry
		entries[i].Time -= e.earlier
	}
	return entries
}

func entryID(parts ...string) string { return fmt.Sprintf("%016x", uint64(model.Digest(parts...))) }

func decimal[T ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }
