package storage_test

import (
	"database/sql"
	"fmt"
	"strings"
	"testing"
	"time"

	"aksdrift/audit"
	"aksdrift/internal/arm"
	"aksdrift/model"
	"aksdrift/test/pgtest"
	"aksdrift/test/scenario"
)

func execute(t *testing.T, location, statements string) {
	if strings.HasPrefix(location, "postgres") {
		must(t, pgtest.Exec(location, statements))
		return
	}
	db, err := sql.Open("sqlite", location)
	must(t, err)
	defer db.Close()
	_, err = db.Exec(statements)
	must(t, err)
}

func TestRowsThatOlderRulesFiledElsewhereMove(t *testing.T) {
	const role = scenario.Cluster + "/providers/Microsoft.Authorization/roleAssignments/r"
	row := func(resource, operation string, after time.Duration) model.Event {
		return model.Event{Time: scenario.Start.Add(after), Resource: resource, Operation: operation, Status: model.Succeeded}
	}
	rows := []model.Event{
		row(scenario.Cluster, arm.TypeCluster+"/write", 0),
		row(role, arm.TypeRoleAssignment+"/write", time.Hour),
		row(role, arm.TypeRoleAssignment+"/delete", 2*time.Hour),
	}
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		location := newStore()
		store, want := filled(t, location, model.Batch{Events: rows})
		cluster := model.Digest(model.HistoryOf(scenario.Cluster))
		execute(t, location, fmt.Sprintf(`UPDATE events SET history_id = %[1]d; UPDATE entries SET history_id = %[1]d;
			DELETE FROM links WHERE history_id <> %[1]d; DELETE FROM states WHERE history_id <> %[1]d;
			DELETE FROM histories WHERE id <> %[1]d; UPDATE histories SET rules = 1`, cluster))

		// A collection stores one of the rows again before it judges.
		l := audit.New(store)
		must(t, l.Add(t.Context(), model.Batch{Events: rows[1:2]}))
		_, err := l.Judge(t.Context())
		must(t, err)

		got, err := store.Entries(t.Context(), always)
		must(t, err)
		same(t, fmt.Sprint(want), fmt.Sprint(got))
		histories, err := store.Histories(t.Context())
		must(t, err)
		gone := map[string]bool{}
		for _, h := range histories {
			gone[arm.Noun(h.Key)] = h.Gone
		}
		same(t, map[string]bool{"cluster": false, "role assignment": true}, gone)
	})
}
