package query_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"aksdrift/reports"
	"aksdrift/reports/query"
	"aksdrift/test/scenario"
)

// The same edit is made on two clusters at two times, and another on a third. Its values look like a time and a name.
func TestAMessagesTimesActorsAndValuesAreToldApart(t *testing.T) {
	var l scenario.Log
	for i, tag := range []string{"2026-01-01 10:00 UTC", "2026-01-01 10:00 UTC", "lee@example.com 2026-02-02"} {
		cluster := scenario.Cluster + strconv.Itoa(i)
		state := func(owner string) string {
			return strings.ReplaceAll(scenario.Shop{Owner: owner}.JSON(scenario.Cluster), scenario.Cluster, cluster)
		}
		l.Read(0, cluster, scenario.NewVersion, state("red"))
		for step, write := range []scenario.Write{{By: lee, Response: state(tag)}, {Response: state("red")}} {
			write.Resource, write.APIVersion = cluster, scenario.NewVersion
			l.Write(day+time.Duration((step+1)*(3-i))*time.Hour, write)
		}
	}
	reader := readerOf(t, &l)
	reader.Opinions.Actors = map[string]string{"lee@example.com": "Lee of platform"}
	report, err := reader.Report(t.Context(), query.Filter{Scope: week}, query.Brief)
	must(t, err)
	same(t, 3, len(report.Findings))
	var text strings.Builder
	must(t, reports.Write(&text, report, reports.Options{Format: reports.Text, Width: 400, Zone: time.FixedZone("CET", 3600)}))
	shows(t, text.String(),
		"from red to 2026-01-01 10:00 UTC (2026-03-17 04:00 CET, by Lee of platform)", "The same on 1 more cluster: shop1.",
		"from red to lee@example.com 2026-02-02 (2026-03-17 02:00 CET, by Lee of platform)")
}
