package query

import (
	"fmt"
	"testing"

	"aksdrift/diffing"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/test/scenario"
)

func changed(id string, path diffing.Path, before, after string, routine bool) reports.Entry {
	change := model.Change{Path: path, Before: diffing.TextValue(before), After: diffing.TextValue(after), Routine: routine}
	entry := model.Entry{ID: id, Kind: model.KindWrite, Verdict: model.Changed, Resource: scenario.Cluster,
		Changes: []model.Change{change}}
	entry.Routine = routine
	return reports.Entry{Entry: entry}
}

func TestANetChangeIsRoutineOnlyIfAllItsStepsWere(t *testing.T) {
	changes, _ := net([]reports.Entry{
		changed("by hand", "tags.a", "1", "2", false),
		changed("churn of a", "tags.a", "2", "3", true),
		changed("churn of ab", "tags.ab", "1", "2", true),
	})
	var got []string
	for _, c := range changes {
		got = append(got, fmt.Sprint(c.Path, " ", c.Entry, " ", c.Routine))
	}
	if want := "[tags.a churn of a false tags.ab churn of ab true]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func BenchmarkNet(b *testing.B) {
	for _, paths := range []int{1000, 10000} {
		var entries []reports.Entry
		for i := range paths {
			entries = append(entries, changed("id", diffing.Path(fmt.Sprint("tags.key", i)), "1", "2", false))
		}
		b.Run(fmt.Sprint(paths, " paths"), func(b *testing.B) {
			for b.Loop() {
				net(entries)
			}
		})
	}
}
