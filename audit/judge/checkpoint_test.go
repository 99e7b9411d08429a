package judge_test

import (
	"errors"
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

// scheduledRuns judges one history again and again, as the ledger does, and keeps the entries as a store would.
type scheduledRuns struct {
	daily, recent         []byte
	dailyTime, recentTime model.Time
	last                  judge.Judgement
	// resumed counts the runs that the recent checkpoint served, and refused those that it did not.
	resumed, refused int
}

func (s *scheduledRuns) run(t rapid.TB, h model.Evidence, now model.Time) {
	t.Helper()
	h.CompleteTo = now.Add(-model.Lag)
	resume := func(checkpoint []byte) (judge.Judgement, error) {
		h.Checkpoint = checkpoint
		return judge.Run(h, now.Add(-model.Reach))
	}
	from := s.recentTime
	j, err := resume(s.recent)
	switch {
	case s.recent != nil && err == nil:
		s.resumed++
	case errors.Is(err, judge.ErrReachesBack):
		s.refused++
		fallthrough
	default:
		from, s.recent, s.recentTime = s.dailyTime, nil, 0
		j, err = resume(s.daily)
	}
	if err != nil {
		t.Fatal(err)
	}
	if j.Checkpoint != nil {
		s.daily, s.dailyTime = j.Checkpoint, j.CheckpointTime
	}
	if j.Recent != nil && j.RecentTime >= s.dailyTime {
		s.recent, s.recentTime = j.Recent, j.RecentTime
	}
	j.Entries = append(lists.Filter(s.last.Entries, func(e model.Entry) bool { return e.Time < from }), j.Entries...)
	s.last = j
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
	resumed, refused := 0, 0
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
		resumed, refused = resumed+runs.resumed, refused+runs.refused
	})
	if refused == 0 || resumed < refused {
		t.Errorf("recent checkpoints served %d runs, and refused %d", resumed, refused)
	}
}

func TestRepeatingTheLastReadAltersNoEntry(t *testing.T) {
	repeated := 0
	rapid.Check(t, func(t *rapid.T) {
		h := drawCollected(t)
		for _, s := range h.Snapshots {
			soFar := until(h, s.Time+1)
			before := judged(t, soFar, 0)
			if before.LastRead == nil {
				continue
			}
			repeated++
			again := *before.LastRead
			again.Time = again.Time.Add(rapid.SampledFrom([]time.Duration{time.Second, 15 * time.Minute, 20 * hour}).Draw(t, "after"))
			soFar.Snapshots = append(soFar.Snapshots, again)
			after := judged(t, soFar, 0)
			if !before.State.Get("").Equal(after.State.Get("")) {
				t.Fatalf("the state went from %s to %s", before.State.Get(""), after.State.Get(""))
			}
			after.State = before.State // It differs in the time of its view.
			if diff := gocmp.Diff(lines(t, before), lines(t, after)); diff != "" {
				t.Fatalf("entries (-before +after a read at %s):\n%s", again.Time, diff)
			}
		}
	})
	if repeated == 0 {
		t.Error("no history ended with a read that could be repeated")
	}
}

func TestWhatARecentCheckpointOutlasts(t *testing.T) {
	shop := scenario.Shop{Nodes: 1}.JSON(cluster)
	for name, c := range map[string]struct {
		later   func(*log)
		refused bool
	}{
		"a write":                {later: func(l *log) { l.Write(12*hour, scenario.Write{Resource: cluster}) }},
		"a read":                 {later: func(l *log) { l.Read(12*hour, cluster, version, shop) }},
		"a row that comes twice": {later: func(l *log) { l.Events = append(l.Events, l.Events...) }},
		"a row of an earlier write": {refused: true, later: func(l *log) {
			l.Write(12*hour, scenario.Write{Resource: cluster, Correlation: "early"})
		}},
		"the first record after an earlier write": {refused: true, later: func(l *log) {
			l.Record(12*hour, cluster, "", "tags.owner", "", "red")
		}},
		"a read that comes hours late": {refused: true, later: func(l *log) { l.Read(9*hour+time.Minute, cluster, version, shop) }},
		"a read of the next day":       {refused: true, later: func(l *log) { l.Read(37*hour, cluster, version, shop) }},
	} {
		t.Run(name, func(t *testing.T) {
			var l log
			l.Write(90*time.Minute, scenario.Write{Resource: cluster, Correlation: "early"})
			for at := range 12 {
				l.Read(time.Duration(at)*hour, cluster, version, shop)
			}
			var runs scheduledRuns
			runs.run(t, l.History(cluster), scenario.Start.Add(12*hour))
			if want := scenario.Start.Add(9 * hour); runs.recentTime != want {
				t.Fatalf("the recent checkpoint is at %s, not at %s", runs.recentTime, want)
			}
			c.later(&l)
			runs.run(t, l.History(cluster), scenario.Start.Add(13*hour))
			if (runs.refused == 1) != c.refused {
				t.Errorf("it served %d runs, and refused %d", runs.resumed, runs.refused)
			}
		})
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
