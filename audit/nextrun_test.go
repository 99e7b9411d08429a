package audit_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/storage"
	"aksdrift/test/pgtest"
	"aksdrift/test/scenario"
)

func TestHourlyRunsThatOverlapGiveOneTimeline(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		l := drawHistory(rt)
		for _, s := range l.Snapshots {
			for range 3 {
				s.Time = s.Time.Add(70 * time.Minute)
				l.Snapshots = append(l.Snapshots, s)
			}
		}
		hourOf := func(at model.Time) int { return int(at.Sub(scenario.Start) / time.Hour) }
		hours := slices.DeleteFunc(split(l.Batch, 200*24, hourOf), func(b model.Batch) bool {
			return len(b.Events)+len(b.Records)+len(b.Snapshots) == 0
		})
		b := open(rt, t.TempDir()+"/hourly.db")
		for i, batch := range hours {
			if before := hours[max(0, i-1)].Events; rapid.Bool().Draw(rt, "overlap") {
				batch.Events = slices.Concat(before, batch.Events)
			}
			b.add(batch)
		}
		sameEntries(rt, "hour by hour", open(rt, t.TempDir()+"/once.db").add(l.Batch).entries(), b.entries())
	})
}

func TestTheNextRunJudgesOnlyTheLastDays(t *testing.T) {
	read := func(at time.Duration, shop scenario.Shop) model.Batch {
		var l scenario.Log
		l.Read(at, scenario.Cluster, "2024-09-01", shop.JSON(scenario.Cluster))
		return l.Batch
	}
	var week model.Batch
	for hour := range 7 * 24 {
		week.Snapshots = append(week.Snapshots, read(time.Duration(hour)*time.Hour, scenario.Shop{}).Snapshots...)
	}
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		b := open(t, newStore()).add(week)
		toJudge := func(batch model.Batch) *storage.Replay {
			t.Helper()
			must(t, b.Add(t.Context(), batch))
			replay, err := b.store.LoadChanged(t.Context(), model.HistoryOf(scenario.Cluster))
			must(t, err)
			b.add(model.Batch{})
			return replay
		}
		// The checkpoint is at the last midnight that is 50 hours before the week's last read.
		if replay := toJudge(read(7*day, scenario.Shop{Owner: "red"})); replay.From != scenario.Start.Add(4*day) {
			t.Errorf("a new read is judged from %s", replay.From)
		}
		if replay := toJudge(read(3*day+time.Minute, scenario.Shop{Owner: "red"})); replay.From != model.Beginning {
			t.Errorf("a read from before the checkpoint is judged from %s", replay.From)
		}
		if changed := lists.Filter(b.entries(), func(e model.Entry) bool { return e.Verdict == model.Changed }); len(changed) != 3 {
			t.Errorf("got the changes %v", changed)
		}
	})
}
