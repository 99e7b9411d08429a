package query_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aksdrift/audit"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/reports/query"
	"aksdrift/storage"
	"aksdrift/test/scenario"
)

const day = 24 * time.Hour

var week = query.Scope{Period: model.Interval{From: scenario.Start, To: scenario.Start.Add(7 * day)}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readerOf(t *testing.T, l *scenario.Log) *query.Reader {
	store, err := storage.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"), storage.Options{Write: true})
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	books := audit.New(store)
	must(t, books.Add(t.Context(), l.Batch))
	_, err = books.Judge(t.Context())
	must(t, err)
	return &query.Reader{Store: store, Now: func() time.Time { return scenario.Start.Add(8 * day).UTC() }}
}

func cover(l *scenario.Log, filter string, from, to time.Duration) {
	l.Coverage = append(l.Coverage, model.Coverage{
		Feed: model.FeedActivityLog, Scope: scenario.Subscription, Filter: filter, Types: model.AnyType,
		Interval: model.Interval{From: scenario.Start.Add(from), To: scenario.Start.Add(to)},
	})
}

func render(t *testing.T, view reports.View, format reports.Format) string {
	var text strings.Builder
	must(t, reports.Write(&text, view, reports.Options{Format: format, Width: 100}))
	return text.String()
}

func reportOn(t *testing.T, l *scenario.Log, scope query.Scope) reports.Report {
	report, err := readerOf(t, l).Report(t.Context(), query.Filter{Scope: scope}, query.Whole)
	must(t, err)
	return report
}

func shows(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if n := strings.Count(strings.Join(strings.Fields(text), " "), part); n != 1 {
			t.Errorf("%q shows %d times in:\n%s", part, n, text)
		}
	}
}

func TestACalmWeekOnFiftyClustersFitsOnTwoPages(t *testing.T) {
	var l scenario.Log
	cover(&l, "", -7*day, 7*day)
	for i := range 50 {
		own := strings.NewReplacer("/shop", fmt.Sprintf("/shop%02d", i), `"nodes"`,
			fmt.Sprintf(`"nodes%02d"`, i), "/nodes/", fmt.Sprintf("/nodes%02d/", i)).Replace
		for d := range 7 {
			at, state := time.Duration(d)*day, scenario.Shop{Nodes: 1 + d%3}
			if d >= 3 {
				state.Owner = "payments"
			}
			if d == 3 {
				l.Write(at, scenario.Write{Resource: own(scenario.Cluster), By: model.Caller{ID: "pipeline"}})
			}
			l.Read(at+time.Hour, own(scenario.Cluster), scenario.NewVersion, own(state.JSON(scenario.Cluster)))
			l.Write(at+2*time.Hour, scenario.Write{Resource: own(scenario.Balancer), By: model.Caller{ID: own("/shop")},
				Response: own(scenario.Probe([]string{`"port":80`, `"port":80,"noHealthyBackendsBehavior":"AllProbedDown"`}[d%2]))})
		}
	}
	report := reportOn(t, &l, week)
	text := render(t, report, reports.Text)
	if lines := strings.Count(text, "\n"); lines > 2*60 {
		t.Errorf("the report has %d lines:\n%s", lines, text)
	}
	shows(t, text, "400 writes: 50 changed something, 300 no-ops, 0 unknown",
		"by application pipeline tags.owner: added payments The same on 49",
		"info api-version-flapping", "Changes: 50 to review (0 approved, 0 acknowledged, 50 unreviewed), and 300 routine",
		"The period before: 0")
	if rows := strings.Count(render(t, report, reports.CSV), "\n"); rows != 1+50+300 {
		t.Errorf("the CSV has %d rows", rows)
	}
}

func TestAGapIsToldFirst(t *testing.T) {
	var l scenario.Log
	l.Read(time.Hour, scenario.Cluster, scenario.NewVersion, scenario.Shop{}.JSON(scenario.Cluster))
	l.Read(time.Hour, scenario.Balancer, scenario.NewVersion, scenario.Probe(""))
	cover(&l, "", 0, 2*day)
	cover(&l, "rg", 2*day, 4*day) // The node group was left out.
	cover(&l, "", 4*day, 7*day)
	for _, format := range []reports.Format{reports.Text, reports.Markdown, reports.HTML} {
		text := render(t, reportOn(t, &l, week), format)
		_, text, _ = strings.Cut(text, "No open findings in the part that was read")
		shows(t, text[:300], "Not covered: 2026-03-18 00:00 to 2026-03-20 00:00")
	}
	shows(t, render(t, reportOn(t, &scenario.Log{}, week), reports.Text),
		"Not covered: 2026-03-16 00:00 to 2026-03-23 00:00", "no entries at all")
}

func TestUsersTextStaysText(t *testing.T) {
	const value = "=cmd|`x` \x1b[2J\u202e<b>[a](http://example.com)\n# @team"
	var l scenario.Log
	l.Read(0, scenario.Cluster, scenario.NewVersion, scenario.Shop{}.JSON(scenario.Cluster))
	l.Write(time.Hour, scenario.Write{Resource: scenario.Cluster, By: model.Caller{ID: value, Type: "user"},
		Response: scenario.Shop{Owner: value}.JSON(scenario.Cluster)})
	l.Write(2*time.Hour, scenario.Write{Resource: scenario.Cluster, Error: value})
	report := reportOn(t, &l, week)
	for format, want := range map[reports.Format][]string{
		reports.Text: {"added =cmd|`x` \\x1b[2J\\u202e<b>[a](http://example.com)\\n# @team"},
		reports.Markdown: {"added `` =cmd|`x` \\x1b",
			"by =cmd|\\`x\\` \\\\x1b\\[2J\\\\u202e&lt;b&gt;\\[a\\](http:/\\/example.com)\\\\n\\# \\@team"},
		reports.HTML: {`\u202e&lt;b&gt;[a]`},
		reports.CSV:  {",tags.owner,,'=cmd|", ",changed,'=cmd|"},
	} {
		text := render(t, report, format)
		for _, part := range want {
			if !strings.Contains(text, part) || strings.ContainsAny(text, "\x1b\u202e") {
				t.Errorf("%s: want %s and no control character in:\n%s", format, part, text)
			}
		}
	}
}

func TestTimelineGroupsAndFolds(t *testing.T) {
	platform := model.Caller{ID: "Microsoft.ContainerService"}
	probe := func(port int) string { return scenario.Probe(fmt.Sprintf(`"port":%d`, port)) }
	var l scenario.Log
	l.Read(0, scenario.Cluster, scenario.NewVersion, scenario.Shop{}.JSON(scenario.Cluster))
	l.Read(0, scenario.Balancer, "", probe(80))
	for i := range 5 {
		l.Write(time.Hour+time.Duration(i)*time.Minute, scenario.Write{Resource: scenario.Balancer, By: platform, Response: probe(80)})
	}
	l.Write(time.Hour+150*time.Second, scenario.Write{Resource: scenario.Cluster, Verb: "stop/action", Lasts: 2 * time.Second})
	l.Write(2*time.Hour, scenario.Write{Resource: scenario.Cluster, Lasts: 10 * time.Minute})
	l.Write(2*time.Hour+time.Minute, scenario.Write{Resource: scenario.Balancer, By: platform, Response: probe(81)})
	l.Write(2*time.Hour+2*time.Minute, scenario.Write{Resource: scenario.Balancer, Response: probe(82)})
	timeline, err := readerOf(t, &l).Timeline(t.Context(), query.Filter{Scope: week})
	must(t, err)
	shows(t, render(t, timeline, reports.Text), "01:00:00 … 3 no-ops until 01:02", "stopped cluster shop",
		"01:03:00 … 2 no-ops", "inferred from time alone: └ 02:01:00 changed", "81 02:02:00 changed")
	timeline.Unfolded = true
	if text := render(t, timeline, reports.Text); strings.Contains(text, "…") || strings.Count(text, "no-op") != 5 {
		t.Errorf("unfolded:\n%s", text)
	}
}

func TestADeletedPoolKeepsItsName(t *testing.T) {
	var l scenario.Log
	l.Read(0, scenario.Cluster, scenario.NewVersion, scenario.Shop{}.JSON(scenario.Cluster))
	l.Write(2*time.Hour, scenario.Write{Resource: scenario.Cluster + "/agentPools/old", Verb: "delete"})
	timeline, err := readerOf(t, &l).Timeline(t.Context(), query.Filter{Scope: week, Resource: "shop/old"})
	must(t, err)
	shows(t, render(t, timeline, reports.Text), "deleted node pool shop/old")
}

func TestARoleAssignmentThatOnlyTheLogTellsOfIsListed(t *testing.T) {
	var l scenario.Log
	l.Read(0, scenario.Cluster, scenario.NewVersion, scenario.Shop{}.JSON(scenario.Cluster))
	l.Write(2*time.Hour, scenario.Write{Resource: scenario.Cluster + "/providers/Microsoft.Authorization/roleAssignments/one"})
	l.Events[0].Detail = "Reader, principal p"
	report, err := readerOf(t, &l).Report(t.Context(), query.Filter{Scope: week}, query.Brief)
	must(t, err)
	shows(t, render(t, report, reports.Text), "wrote role assignment shop/one (Reader, principal p)", "oncall@example.com")
}
