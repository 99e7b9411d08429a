package query_test

import (
	"fmt"
	"testing"
	"time"

	"aksdrift/audit"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports/query"
	"aksdrift/test/scenario"
)

// statesIn gives the ID and status of each finding of a rule in a period.
func statesIn(t *testing.T, reader *query.Reader, rule string, period query.Filter) []string {
	t.Helper()
	found := lists.Filter(brief(t, reader, period).Findings, func(f model.Finding) bool { return f.Rule == rule })
	return lists.Map(found, func(f model.Finding) string { return f.ID + " " + string(f.Status) })
}

func TestAStateThatHasEndedStaysInThePeriodsInWhichItHeld(t *testing.T) {
	runs := func(l *scenario.Log, at time.Duration, control, pools string) {
		l.Read(at, scenario.Cluster, scenario.NewVersion, fmt.Sprintf(`{"id":%q,"properties":{"kubernetesVersion":%q,
			"agentPoolProfiles":[{"name":"system","orchestratorVersion":%[2]q}%s]}}`, scenario.Cluster, control, pools))
	}
	poolAt := func(version string) string { return `,{"name":"a","orchestratorVersion":"` + version + `"}` }
	skewed := func(l *scenario.Log) {
		runs(l, 0, "1.29.1", poolAt("1.27.1"))
		runs(l, day, "1.30.1", poolAt("1.27.1"))
		runs(l, 2*day, "1.30.2", poolAt("1.27.1"))
	}
	failed := func(l *scenario.Log) {
		read(l, 0, scenario.Shop{})
		l.Write(day, scenario.Write{Resource: scenario.Cluster, Error: "UpgradeFailed: drain timed out"})
		read(l, day+10*time.Minute, scenario.Shop{Working: "Failed"})
		l.Write(day+time.Hour, scenario.Write{Resource: scenario.Cluster, Error: "BadRequest: no"})
	}
	for name, c := range map[string]struct {
		rule, says string
		begin, end func(*scenario.Log)
	}{
		"a pool is upgraded": {"version-skew", "shop/a ran 1.27.1, 3 minor versions behind", skewed,
			func(l *scenario.Log) { runs(l, 5*day, "1.30.2", poolAt("1.30.2")) }},
		"a pool is deleted": {"version-skew", "shop/a ran 1.27.1", skewed, func(l *scenario.Log) { runs(l, 5*day, "1.30.2", "") }},
		"a cluster recovers": {"stuck-failed", "drain timed out", failed, func(l *scenario.Log) {
			read(l, 4*day, scenario.Shop{Working: "Updating"})
			read(l, 5*day, scenario.Shop{})
		}},
		"a write succeeds": {"stuck-failed", "Cluster shop was Failed", failed,
			func(l *scenario.Log) { l.Write(5*day, scenario.Write{Resource: scenario.Cluster}) }},
		"a cluster is deleted": {"stuck-failed", "drain timed out", failed,
			func(l *scenario.Log) { l.Write(5*day, scenario.Write{Resource: scenario.Cluster, Verb: "delete"}) }},
	} {
		t.Run(name, func(t *testing.T) {
			l := new(scenario.Log)
			c.begin(l)
			reader := readerOf(t, l)
			open := brief(t, reader, days(0, 7)).Findings[0]
			same(t, []string{open.ID + " open"}, statesIn(t, reader, c.rule, days(3, 4)))
			c.end(l)
			add(t, reader, l)
			check := func() {
				t.Helper()
				same(t, []string{open.ID + " resolved"}, statesIn(t, reader, c.rule, days(3, 4)))
				same(t, 0, len(statesIn(t, reader, c.rule, days(6, 7))))
				shows(t, brief(t, reader, days(3, 4)).Findings[0].Message.String(), c.says)
			}
			check()
			read(l, 8*day, scenario.Shop{})
			add(t, reader, l)
			pruned, err := audit.New(reader.Store).Prune(t.Context(), scenario.Start.Add(7*day), audit.PruneOptions{Routine: true})
			must(t, err)
			same(t, true, pruned.Evidence > 0)
			add(t, reader, l)
			check()
		})
	}
}

func TestAFailureAfterARecoveryWithNoWriteIsANewFinding(t *testing.T) {
	l := shopLog(scenario.Shop{})
	fail := func(at time.Duration) {
		l.Write(at, scenario.Write{Resource: scenario.Cluster, Error: "UpgradeFailed: drain timed out"})
		read(l, at+10*time.Minute, scenario.Shop{Working: "Failed"})
	}
	fail(day)
	reader := readerOf(t, l)
	acknowledge(t, reader, brief(t, reader, days(0, 7)).Findings[0].ID)
	read(l, 2*day, scenario.Shop{}) // with no write that the log shows
	fail(3 * day)
	add(t, reader, l)
	same(t, []string{"stuck-failed"}, openIn(brief(t, reader, days(0, 7))))
	same(t, 2, len(statesIn(t, reader, "stuck-failed", days(0, 7))))
}
