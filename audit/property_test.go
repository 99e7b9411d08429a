package audit_test

import (
	"encoding/json"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"aksdrift/audit"
	"aksdrift/diffing"
	"aksdrift/test/scenario"
)

var seeds = flag.Uint64("seeds", 150, "how many random histories each property is tried on")

// lines makes judgements comparable, and their differences readable.
func lines(t *testing.T, j audit.Judgement) []string {
	t.Helper()
	var all []string
	add := func(value any) {
		text, err := json.Marshal(value)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, string(text))
	}
	for _, e := range j.Entries {
		e.Suppressed, e.Unknown = append([]diffing.Reason{}, e.Suppressed...), append([]diffing.Reason{}, e.Unknown...)
		add(e)
	}
	add(j.State)
	add(j.Links)
	return all
}

func jumbled[T any](r *rand.Rand, values []T) []T {
	values = append(slices.Clone(values), values[:len(values)/2]...)
	r.Shuffle(len(values), func(i, k int) { values[i], values[k] = values[k], values[i] })
	return values
}

func TestOrderAndRepeatsDoNotMatter(t *testing.T) {
	for seed := range *seeds {
		l, _, _ := scenario.Random(seed, true)
		r, h := rand.New(rand.NewPCG(seed, 1)), l.History(cluster)
		want := lines(t, judge(t, h, 0))
		h.Events, h.Snapshots, h.Records = jumbled(r, h.Events), jumbled(r, h.Snapshots), jumbled(r, h.Records)
		if diff := gocmp.Diff(want, lines(t, judge(t, h, 0))); diff != "" {
			t.Fatalf("seed %d (-in order +jumbled):\n%s", seed, diff)
		}
	}
}

// until returns the evidence that had arrived by a time.
func until(h audit.History, at audit.Time) audit.History {
	h.Events = slices.DeleteFunc(slices.Clone(h.Events), func(e audit.Event) bool { return e.Time >= at })
	h.Snapshots = slices.DeleteFunc(slices.Clone(h.Snapshots), func(s audit.Snapshot) bool { return s.Time >= at })
	h.Records = slices.DeleteFunc(slices.Clone(h.Records), func(r audit.Record) bool { return r.Time >= at })
	return h
}

// A checkpoint is made before the later evidence arrives, as in a scheduled run, and the next from that one.
func TestReplayFromCheckpointsEqualsReplayFromTheStart(t *testing.T) {
	checkpoints := 0
	for seed := range *seeds {
		l, _, _ := scenario.Random(seed, true)
		h := l.History(cluster)
		whole := judge(t, h, 0)
		var got []audit.Entry
		end := h.Snapshots[len(h.Snapshots)-1].Time
		for now := scenario.Start; now < end; now = now.Add(19 * hour) {
			if j := judge(t, until(h, now), now.Add(-audit.Reach)); j.Checkpoint != nil {
				got = append(got, slices.DeleteFunc(j.Entries, func(e audit.Entry) bool { return e.Time >= j.CheckpointTime })...)
				h.Checkpoint = j.Checkpoint
				checkpoints++
			}
		}
		rest := judge(t, h, 0)
		rest.Entries = append(got, rest.Entries...)
		if diff := gocmp.Diff(lines(t, whole), lines(t, rest)); diff != "" {
			t.Fatalf("seed %d (-from the start +from checkpoints):\n%s", seed, diff)
		}
	}
	if checkpoints < 3*int(*seeds) {
		t.Errorf("only %d checkpoints were cut in %d histories", checkpoints, *seeds)
	}
}

// Whatever the log leaves out between two full reads, the changes must add up to their difference.
func TestNoChangeIsHiddenOrToldTwice(t *testing.T) {
	for seed := range *seeds {
		l, first, last := scenario.Random(seed, false)
		parse := func(s shop) *diffing.State {
			state, err := diffing.Parse(cluster, []byte(s.JSON(cluster)), diffing.View{APIVersion: version})
			if err != nil {
				t.Fatal(err)
			}
			return state
		}
		// A change adds to its path's value, or replaces it, so each value must end as often as it was left, but for the first and last.
		balance := map[string]int{}
		move := func(path diffing.Path, from, to diffing.Value, n int) {
			balance[string(path)+" "+from.String()] -= n
			balance[string(path)+" "+to.String()] += n
		}
		for _, e := range judge(t, l.History(cluster), 0).Entries {
			if (e.Verdict == audit.Changed) != (len(e.Changes) > 0) {
				t.Fatalf("seed %d: the changes of %v contradict its verdict", seed, e)
			}
			for _, c := range e.Changes {
				move(c.Path, c.Before, c.After, 1)
			}
		}
		_, truth := parse(first).Fold(parse(last))
		for _, c := range truth.Changes {
			move(c.Path, c.Before, c.After, -1)
		}
		for value, n := range balance {
			if n != 0 {
				t.Errorf("seed %d: %s is off by %d", seed, value, n)
			}
		}
	}
}
