package query_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"aksdrift/audit"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/reports/query"
	"aksdrift/test/scenario"
)

var (
	eve       = model.Caller{ID: "eve@example.com"}
	signature = model.Acknowledgement{By: "lee", Time: scenario.Start.Add(8 * day), Reason: "CHG-1"}
)

func sign(t *testing.T, reader *query.Reader, subjects []query.Subject) {
	t.Helper()
	records := lists.Map(subjects, func(s query.Subject) model.Acknowledgement { return s.Acknowledgement })
	must(t, audit.New(reader.Store).Acknowledge(t.Context(), records))
}

func add(t *testing.T, reader *query.Reader, l *scenario.Log) {
	t.Helper()
	auditor := audit.New(reader.Store)
	must(t, auditor.Add(t.Context(), l.Batch))
	_, err := auditor.Judge(t.Context())
	must(t, err)
}

func read(l *scenario.Log, at time.Duration, state scenario.Shop) {
	l.Read(at, scenario.Cluster, scenario.NewVersion, state.JSON(scenario.Cluster))
}

func days(from, to time.Duration) query.Filter {
	period := model.Interval{From: scenario.Start.Add(from * day), To: scenario.Start.Add(to * day)}
	return query.Filter{Scope: query.Scope{Period: period}}
}

// openIn names the findings that need attention.
func openIn(report reports.Report) []string {
	return lists.Map(lists.Filter(report.Findings, model.Finding.NeedsAttention), func(f model.Finding) string { return f.Rule })
}

func reviewsIn(report reports.Report) []reports.ReviewStatus {
	return lists.Map(report.AllEntries(), func(e reports.Entry) reports.ReviewStatus { return e.Review })
}

const office = "198.51.100.10/32"

func TestOfTwoWritesBehindOneSignedChangeOnlyTheLastWasSeen(t *testing.T) {
	l := shopLog(scenario.Shop{Owner: "a"})
	read(l, day, scenario.Shop{Owner: "b"})
	reader := readerOf(t, l)
	acknowledge(t, reader, brief(t, reader, days(0, 7)).Entries[0].ID)
	for i, owner := range []string{"b", "c", "b"} {
		put(l, time.Duration(i-3)*day, eve, scenario.Shop{Owner: owner})
	}
	add(t, reader, l)
	same(t, []reports.ReviewStatus{reports.Unreviewed, reports.Unreviewed, reports.Acknowledged},
		reviewsIn(brief(t, reader, days(-7, 7))))
}

func TestSignOffsAreALog(t *testing.T) {
	l := shopLog(scenario.Shop{Expander: "priority"})
	put(l, day, eve, scenario.Shop{Expander: "random"})
	reader := readerOf(t, l)
	f := brief(t, reader, days(0, 7)).Findings[0]
	acknowledge(t, reader, f.ID)
	acknowledge(t, reader, f.Entries[0])
	undo := model.Acknowledgement{By: "max", Time: scenario.Start, Undo: true} // His clock is behind.
	subjects, err := reader.Subjects(t.Context(), []string{f.ID}, undo)
	must(t, err)
	sign(t, reader, subjects)
	same(t, []string{"expander-changed"}, openIn(brief(t, reader, days(0, 7))))
	x, err := reader.Explain(t.Context(), f.ID)
	must(t, err)
	same(t, []string{"lee", "lee", "max"}, lists.Map(x.SignOffs, func(a model.Acknowledgement) string { return a.By }))
	shows(t, render(t, x, reports.Text), "SIGN-OFFS Acknowledged by lee", "Taken back by max")
	if _, err := reader.Subjects(t.Context(), []string{f.ID}, undo); err == nil {
		t.Error("it was taken back twice")
	}
}

func TestOnlyASignOffThatShowedACriticalFindingSettlesIt(t *testing.T) {
	l := shopLog(scenario.Shop{Ranges: office})
	put(l, day, eve, scenario.Shop{})
	reader := withRules(t, readerOf(t, l), "change-control: [{name: all, writers: [nobody]}]")
	found := brief(t, reader, days(0, 7)).Findings
	acknowledge(t, reader, found[1].ID)
	same(t, []string{"api-server-access-changed"}, openIn(brief(t, reader, days(0, 7))))
	acknowledge(t, reader, found[0].Entries[0])
	same(t, []string{}, openIn(brief(t, reader, days(0, 7))))
}

func TestAPeriodIsSignedOffButForWhatIsCritical(t *testing.T) {
	l := shopLog(scenario.Shop{Ranges: office, Expander: "priority"})
	put(l, day, lee, scenario.Shop{Ranges: office, Expander: "random"})
	put(l, 2*day, eve, scenario.Shop{Expander: "random", Owner: "a"})
	put(l, 5*day, eve, scenario.Shop{Expander: "random", Owner: "b"})
	reader := withRules(t, readerOf(t, l), "change-control: [{name: all, writers: [lee@example.com]}]")
	subjects, left, err := reader.Unsigned(t.Context(), days(0, 3).Scope, signature)
	must(t, err)
	same(t, []string{"api-server-access-changed", "unapproved-change"}, rulesOf(left))
	sign(t, reader, subjects)

	report := brief(t, reader, days(0, 7))
	same(t, []string{"api-server-access-changed", "unapproved-change", "unapproved-change"}, openIn(report))
	rows := strings.Split(render(t, report, reports.CSV), "\n")
	const signed = "CHG-1,lee,2026-03-24T00:00:00Z"
	for path, review := range map[string]string{"expander": "approved," + signed, office: "unreviewed,,,",
		",,a,": "acknowledged," + signed, ",a,b,": "unreviewed,,,"} {
		row := lists.Filter(rows, func(row string) bool { return strings.Contains(row, path) })
		if len(row) != 1 || !strings.HasSuffix(row[0], review) {
			t.Errorf("the rows with %s are %q", path, row)
		}
	}
}

func TestWhichPeriodsHaveAFinding(t *testing.T) {
	l := shopLog(scenario.Shop{Ranges: office, Expander: "priority"})
	put(l, -6*day, lee, scenario.Shop{Ranges: office, Expander: "random", Owner: "a"})
	put(l, -4*day, eve, scenario.Shop{Expander: "random", Owner: "a"})
	put(l, 3*day, pipeline, scenario.Shop{Expander: "random"})
	reader := readerOf(t, l)
	first := brief(t, reader, days(-7, -5))
	same(t, []string{"expander-changed"}, rulesOf(first))
	same(t, 2, len(first.Entries[0].Findings)) // Its entry reads the same in every period.

	later := brief(t, reader, days(1, 2))
	same(t, []string{"api-server-access-changed"}, openIn(later))
	shows(t, render(t, later, reports.Text), "(1 still open)",
		"Older: 1 open warning from before this period, back to 2026-03-10 00:00")

	acknowledge(t, reader, later.Findings[0].ID)
	same(t, []string{"api-server-access-changed"}, rulesOf(brief(t, reader, days(1, 2)))) // It was open then.
	same(t, []string{}, openIn(brief(t, reader, days(1, 2))))
	same(t, []string{}, rulesOf(brief(t, reader, days(9, 10))))
}

func TestALoopShowsInAnyPartOfItsTimeAndStaysSigned(t *testing.T) {
	l := shopLog(scenario.Shop{})
	loop := func(from, to int) {
		for hour := from; hour < to; hour += 2 {
			l.Write(time.Duration(hour)*time.Hour, scenario.Write{Resource: scenario.Cluster, By: pipeline, Error: "Conflict: busy"})
		}
	}
	loop(0, 60)
	reader := readerOf(t, l)
	shows(t, render(t, brief(t, reader, days(0, 7)), reports.Text), "(new, 30 times)", "30 times by")
	midday := days(0, 0)
	midday.Period = model.Interval{From: scenario.Start.Add(33 * time.Hour), To: scenario.Start.Add(35 * time.Hour)}
	f := brief(t, reader, midday).Findings[0]
	same(t, 20, len(f.Entries))

	acknowledge(t, reader, f.ID)
	loop(60, 100)
	add(t, reader, l)
	same(t, []string{}, openIn(brief(t, reader, days(0, 7))))
	loop(14*24, 16*24)
	add(t, reader, l)
	same(t, []string{"write-loop"}, openIn(brief(t, reader, days(0, 21))))
}

func TestALoopEndsAfterAWeekOfLogWithoutIt(t *testing.T) {
	l := shopLog(scenario.Shop{})
	for hour := range 12 {
		put(l, time.Duration(hour)*time.Hour, pipeline, scenario.Shop{})
	}
	same(t, model.Resolved, brief(t, readerOf(t, l), days(0, 7)).Findings[0].Status)
}

func TestTheIDOfAStateThatSoonEndedStillTellsOfIt(t *testing.T) {
	l := shopLog(scenario.Shop{})
	read(l, day, scenario.Shop{Working: "Failed"})
	reader := readerOf(t, l)
	f := brief(t, reader, days(0, 7)).Findings[0]
	read(l, day+30*time.Minute, scenario.Shop{})
	add(t, reader, l)
	x, err := reader.Explain(t.Context(), f.ID[:8])
	must(t, err)
	shows(t, render(t, x, reports.Text), "The finding stuck-failed ("+f.ID+") is resolved")
	if _, err := reader.Subjects(t.Context(), []string{f.ID}, signature); err == nil {
		t.Error("it could be signed off")
	}
}

func TestAChangeThatOnlyAResolvedFindingCitesIsListed(t *testing.T) {
	l := shopLog(scenario.Shop{Expander: "priority"})
	put(l, day, eve, scenario.Shop{Expander: "random"})
	put(l, 2*day, eve, scenario.Shop{Expander: "priority"})
	shows(t, render(t, brief(t, readerOf(t, l), days(0, 7)), reports.Text), "No open findings; also 1 resolved",
		"priority → random → priority")
}

func TestAWriteOfUnknownEffectIsReviewed(t *testing.T) {
	l := shopLog(scenario.Shop{})
	for i, by := range []model.Caller{eve, eve, pipeline, {ID: "Microsoft.ContainerService"}} {
		l.Write(time.Duration(i)*day, scenario.Write{Resource: scenario.Spot, By: by})
	}
	reader := withRules(t, readerOf(t, l), `change-control: [{name: all, writers: ["1234"]}]`)
	report := brief(t, reader, days(0, 7))
	same(t, reports.ReviewCounts{Approved: 1, Unreviewed: 2}, report.Review)
	same(t, 2, report.Findings[0].Count)
	shows(t, render(t, report, reports.Text), "A write of unknown effect on node pool shop/spot", "2 times by eve@example.com")
	same(t, 2, strings.Count(render(t, report, reports.CSV), ",unknown,eve@example.com"))
}

func TestSilencingOneWriterHidesNoChangeThatMayBeAnothers(t *testing.T) {
	l := shopLog(scenario.Shop{Expander: "priority"})
	l.Write(day, scenario.Write{Resource: scenario.Cluster, By: eve})
	put(l, day+10*time.Minute, pipeline, scenario.Shop{Expander: "random"})
	reader := withRules(t, readerOf(t, l), `silence: [{actor: "1234", reason: r}]`)
	same(t, []string{"expander-changed"}, rulesOf(brief(t, reader, days(0, 7))))
}

func TestEachGapIsNamedAndALongOneStopsAGate(t *testing.T) {
	var l scenario.Log
	read(&l, 0, scenario.Shop{})
	for i := range 4 {
		cover(&l, "", time.Duration(i)*day, time.Duration(i+1)*day-time.Duration(i+1)*20*time.Minute)
	}
	reader := readerOf(t, &l)
	report := brief(t, reader, days(0, 3))
	shows(t, render(t, report, reports.Text), "2026-03-16 23:40 to", "2026-03-17 23:20 to", "2026-03-18 23:00 to")
	same(t, [2]bool{false, true}, [2]bool{report.HasLongGap(), brief(t, reader, days(0, 4)).HasLongGap()})

	put(&l, day, eve, scenario.Shop{Owner: "a"})
	must(t, audit.New(reader.Store).Add(t.Context(), l.Batch))
	same(t, [2]bool{false, true}, [2]bool{report.AwaitsJudging, brief(t, reader, days(0, 3)).AwaitsJudging})
}

func TestTheIDOfAnUnapprovedChangeThatProvesApprovedStillTellsOfIt(t *testing.T) {
	l := shopLog(scenario.Shop{})
	read(l, day, scenario.Shop{Owner: "a"})
	reader := withRules(t, readerOf(t, l), `change-control: [{name: all, writers: ["1234"]}]`)
	f := brief(t, reader, days(0, 7)).Findings[0]
	put(l, -3*day, pipeline, scenario.Shop{Owner: "a"})
	add(t, reader, l)
	x, err := reader.Explain(t.Context(), f.ID)
	must(t, err)
	shows(t, render(t, x, reports.Text), "unapproved-change ("+f.ID+") was withdrawn", "Review approved")
}

func TestAFailedStateThatComesBackIsANewFinding(t *testing.T) {
	l := shopLog(scenario.Shop{})
	read(l, day, scenario.Shop{Working: "Failed"})
	reader := readerOf(t, l)
	same(t, []string{}, rulesOf(brief(t, reader, days(-7, 0))))
	acknowledge(t, reader, brief(t, reader, days(0, 7)).Findings[0].ID)
	read(l, 2*day, scenario.Shop{})
	read(l, 3*day, scenario.Shop{Working: "Failed"})
	add(t, reader, l)
	report := brief(t, reader, days(0, 7))
	same(t, []string{"stuck-failed"}, openIn(report))
	shows(t, report.Findings[0].Message.String(), "first seen 2026-03-19")
}

func TestAWiderSkewIsANewFinding(t *testing.T) {
	var l scenario.Log
	runs := func(at time.Duration, version string) {
		l.Read(at, scenario.Cluster, scenario.NewVersion, fmt.Sprintf(`{"id":%q,"properties":{"kubernetesVersion":%q,
			"agentPoolProfiles":[{"name":"a","orchestratorVersion":"1.27.1"}]}}`, scenario.Cluster, version))
	}
	runs(0, "1.30.1")
	reader := readerOf(t, &l)
	acknowledge(t, reader, brief(t, reader, days(0, 7)).Findings[0].ID)
	for i, open := range []bool{false, true} {
		runs(time.Duration(i+1)*day, fmt.Sprint("1.3", i, ".2"))
		add(t, reader, &l)
		same(t, open, slices.Contains(openIn(brief(t, reader, days(0, 7))), "version-skew"))
	}
}

func TestASeverityOfTheUsersIsNotSettledByALesserFinding(t *testing.T) {
	l := shopLog(scenario.Shop{Expander: "priority"})
	put(l, day, eve, scenario.Shop{Expander: "random"})
	reader := withRules(t, readerOf(t, l), `
change-control: [{name: all, writers: [nobody]}]
severities: {expander-changed: critical}`)
	found := brief(t, reader, days(0, 7)).Findings
	acknowledge(t, reader, found[1].ID)
	same(t, []string{"expander-changed"}, openIn(brief(t, reader, days(0, 7))))
	acknowledge(t, reader, found[0].ID)
	same(t, []string{}, openIn(brief(t, reader, days(0, 7))))
}

func TestAnOpenFindingDoesNotTakeBackAnothersSignOff(t *testing.T) {
	l := shopLog(scenario.Shop{Expander: "priority"})
	put(l, day, eve, scenario.Shop{Expander: "random", Owner: "a"})
	reader := withRules(t, readerOf(t, l), "change-control: [{name: all, writers: [nobody]}]")
	ids := map[string]string{}
	for _, f := range brief(t, reader, days(0, 7)).Findings {
		ids[f.Rule] = f.ID
	}
	acknowledge(t, reader, ids["expander-changed"])
	if _, err := reader.Subjects(t.Context(), []string{ids["unapproved-change"]}, model.Acknowledgement{Undo: true}); err == nil {
		t.Error("what nobody had signed was taken back")
	}
}

func TestAPastPeriodCanBeSignedOffThoughAFindingRepeatsLater(t *testing.T) {
	l := shopLog(scenario.Shop{})
	for _, at := range []time.Duration{day, 5 * day} {
		l.Write(at, scenario.Write{Resource: scenario.Spot, By: eve})
	}
	reader := withRules(t, readerOf(t, l), "change-control: [{name: all, writers: [nobody]}]")
	subjects, _, err := reader.Unsigned(t.Context(), days(0, 3).Scope, signature)
	must(t, err)
	sign(t, reader, subjects)
	same(t, []string{}, openIn(brief(t, reader, days(0, 3))))
	same(t, []string{"unapproved-change"}, openIn(brief(t, reader, days(3, 7))))
}
