package judge_test

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"aksdrift/diffing"
	"aksdrift/model"
	"aksdrift/test/scenario"
)

// drawHistory draws a history of some forty steps. They come in runs, since rapid keeps a single slice short.
func drawHistory(t *rapid.T, lives bool) (l *log, first, last shop) {
	runs := rapid.SliceOfN(rapid.SliceOfN(rapid.Uint64(), 1, 30), 1, 30).Draw(t, "steps")
	return scenario.FromSteps(slices.Concat(runs...), lives)
}

// lines makes judgements comparable, and their differences readable.
func lines(t rapid.TB, j model.Judgement) []string {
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

// jumbled returns the values in any order, half of them twice.
func jumbled[T any](t *rapid.T, values []T) []T {
	order := make([]int, len(values)*3/2)
	for i := range order {
		order[i] = i % len(values)
	}
	var out []T
	for _, i := range rapid.Permutation(order).Draw(t, "order") {
		out = append(out, values[i])
	}
	return out
}

func TestOrderAndRepeatsDoNotMatter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, _, _ := drawHistory(t, true)
		h := l.History(cluster)
		want := lines(t, judged(t, h, 0))
		h.Events, h.Snapshots, h.Records = jumbled(t, h.Events), jumbled(t, h.Snapshots), jumbled(t, h.Records)
		if diff := gocmp.Diff(want, lines(t, judged(t, h, 0))); diff != "" {
			t.Fatalf("entries (-in order +jumbled):\n%s", diff)
		}
	})
}

// until returns the evidence that had arrived by a time.
func until(h model.Evidence, at model.Time) model.Evidence {
	h.Events = slices.DeleteFunc(slices.Clone(h.Events), func(e model.Event) bool { return e.Time >= at })
	h.Snapshots = slices.DeleteFunc(slices.Clone(h.Snapshots), func(s model.Snapshot) bool { return s.Time >= at })
	h.Records = slices.DeleteFunc(slices.Clone(h.Records), func(r model.Record) bool { return r.Time >= at })
	return h
}

// A checkpoint is made before the later evidence arrives, as in a scheduled run, and the next from that one.
func TestReplayFromCheckpointsEqualsReplayFromTheStart(t *testing.T) {
	checkpoints, histories := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		histories++
		l, _, _ := drawHistory(t, true)
		h := l.History(cluster)
		whole := judged(t, h, 0)
		var got []model.Entry
		end := h.Snapshots[len(h.Snapshots)-1].Time
		for now := scenario.Start; now < end; now = now.Add(19 * hour) {
			if j := judged(t, until(h, now), now.Add(-model.Reach)); j.Checkpoint != nil {
				got = append(got, slices.DeleteFunc(j.Entries, func(e model.Entry) bool { return e.Time >= j.CheckpointTime })...)
				h.Checkpoint = j.Checkpoint
				checkpoints++
			}
		}
		rest := judged(t, h, 0)
		rest.Entries = append(got, rest.Entries...)
		if diff := gocmp.Diff(lines(t, whole), lines(t, rest)); diff != "" {
			t.Fatalf("entries (-from the start +from checkpoints):\n%s", diff)
		}
	})
	if checkpoints < histories {
		t.Errorf("only %d checkpoints were cut in %d histories", checkpoints, histories)
	}
}

// Whatever the log leaves out between two full reads, the changes must add up to their difference.
func TestNoChangeIsHiddenOrToldTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l, first, last := drawHistory(t, false)
		parse := func(s shop) *diffing.State {
			state, err := diffing.Parse(cluster, []byte(s.JSON(cluster)), diffing.View{APIVersion: version})
			if err != nil {
				t.Fatal(err)
			}
			return state
		}
		// Each value must be left as often as it was taken, but for the first and the last.
		balance := map[string]int{}
		move := func(path diffing.Path, from, to diffing.Value, n int) {
			balance[string(path)+" "+from.String()] -= n
			balance[string(path)+" "+to.String()] += n
		}
		for _, e := range judged(t, l.History(cluster), 0).Entries {
			if (e.Verdict == model.Changed) != (len(e.Changes) > 0) {
				t.Fatalf("the changes of %v contradict its verdict", e)
			}
			for _, c := range e.Changes {
				move(c.Path, c.Before, c.After, 1)
			}
		}
		_, truth := parse(first).Fold(parse(last))
		for _, c := range truth.Changes {
			move(c.Path, c.Before, c.After, -1)
		}
		byIndex := slices.ContainsFunc(slices.Collect(maps.Keys(balance)), regexp.MustCompile(`\[\d\]`).MatchString)
		for _, value := range slices.Sorted(maps.Keys(balance)) {
			n := balance[value]
			// A change under a bare index is on nobody's account. TestRecordsNeverMislead checks what is said of those.
			if n != 0 && (!byIndex || !strings.Contains(value, "nodeLabels")) {
				t.Fatalf("%s is off by %d", value, n)
			}
		}
	})
}
