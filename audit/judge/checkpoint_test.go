package judge_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"aksdrift/audit/judge"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/test/scenario"
)

// scheduledRuns judges one history again and again, as package audit does, and keeps the entries as a store would.
type scheduledRuns struct {
	checkpoint []byte
	from       model.Time
	last       model.Judgement
	// resumed counts the runs that began at a checkpoint.
	resumed int
}

func (s *scheduledRuns) run(t rapid.TB, h model.Evidence, now model.Time) {
	t.Helper()
	if h.Checkpoint = s.checkpoint; h.Checkpoint != nil {
		s.resumed++
	}
	j, err := judge.Run(h, now.Add(-model.Reach))
	if err != nil {
		t.Fatal(err)
	}
	j.Entries = append(lists.Filter(s.last.Entries, func(e model.Entry) bool { return e.Time < s.from }), j.Entries...)
	s.last = j
	if j.Checkpoint != nil {
		s.checkpoint, s.from = j.Checkpoint, j.CheckpointTime
	}
}

// drawCollected draws a history that is also read every few hours, and whose records may have snapshot IDs with gaps.
func drawCollected(t *rapid.T) model.Evidence {
	l, _, _ := drawHistory(t, true)
	h := l.History(cluster)
	if rapid.Bool().Draw(t, "snapshot IDs") {
		id := 0
		for i := range h.Records {
			id += rapid.SampledFrom([]int{0, 0, 0, 1}).Draw(t, "records lost")
			h.Records[i].PreviousSnapshot, h.Records[i].NewSnapshot = strconv.Itoa(id), strconv.Itoa(id+1)
			id++
		}
	}
	for _, s := range h.Snapshots {
		for range rapid.IntRange(0, 2).Draw(t, "repeats") {
			s.Time = s.Time.Add(rapid.SampledFrom([]time.Duration{15 * time.Minute, 3 * hour}).Draw(t, "after"))
			h.Snapshots = append(h.Snapshots, s)
		}
	}
	return h
}

// arrivals returns the times just after each piece of evidence.
func arrivals(h model.Evidence) []model.Time {
	return lists.Distinct(slices.Concat(
		lists.Map(h.Events, func(e model.Event) model.Time { return e.Time + 1 }),
		lists.Map(h.Records, func(r model.Record) model.Time { return r.Time + 1 }),
		lists.Map(h.Snapshots, func(s model.Snapshot) model.Time { return s.Time + 1 })))
}

func TestEveryScheduledRunEqualsReplayFromTheStart(t *testing.T) {
	resumed := 0
	rapid.Check(t, func(t *rapid.T) {
		h := drawCollected(t)
		var runs scheduledRuns
		for _, now := range arrivals(h) {
			if rapid.IntRange(0, 3).Draw(t, "skip") > 0 {
				continue
			}
			soFar := until(h, now)
			runs.run(t, soFar, now)
			if diff := gocmp.Diff(lines(t, judged(t, soFar, 0)), lines(t, runs.last)); diff != "" {
				t.Fatalf("at %s, entries (-from the start +run by run):\n%s", now, diff)
			}
		}
		resumed += runs.resumed
	})
	if resumed == 0 {
		t.Error("no run began at a checkpoint")
	}
}

func TestACheckpointKeepsWhatAnEarlierWriteTold(t *testing.T) {
	const assignment = cluster + "/providers/Microsoft.Authorization/roleAssignments/00000000-0000-4000-8000-00000000000a"
	var l log
	l.Write(hour, scenario.Write{Resource: assignment})
	l.Events[0].Detail = "Reader to 00000000-0000-4000-8000-00000000000b"
	l.Write(100*hour, scenario.Write{Resource: assignment, Verb: "delete"})
	h := l.History(assignment)
	var runs scheduledRuns
	runs.run(t, until(h, scenario.Start.Add(99*hour)), scenario.Start.Add(99*hour))
	runs.run(t, h, scenario.Start.Add(101*hour))
	if got := lists.Last(runs.last.Entries).Detail; got != l.Events[0].Detail || runs.resumed != 1 {
		t.Errorf("after %d runs from a checkpoint, the delete is of %q", runs.resumed, got)
	}
	if diff := gocmp.Diff(lines(t, judged(t, h, 0)), lines(t, runs.last)); diff != "" {
		t.Errorf("entries (-from the start +run by run):\n%s", diff)
	}
}
