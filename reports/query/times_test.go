package query_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"aksdrift/reports/config"
	"aksdrift/reports/query"
)

func berlin(t *testing.T) time.Time {
	zone, err := config.ParseZone("Europe/Berlin")
	must(t, err)
	return time.Date(2026, 3, 19, 3, 0, 0, 0, zone)
}

func TestParseTime(t *testing.T) {
	for text, want := range map[string]string{
		"2026-03-16":           "2026-03-15T23:00:00Z",
		"2026-03-16 02:10":     "2026-03-16T01:10:00Z",
		"2026-03-16T02:10:00Z": "2026-03-16T02:10:00Z",
		"02:10":                "2026-03-19T01:10:00Z",
		"23:30":                "2026-03-18T22:30:00Z",
		"36h":                  "2026-03-17T14:00:00Z",
		"1d12h":                "2026-03-17T14:00:00Z",
		"1w":                   "2026-03-12T02:00:00Z",
		// As pages and reports print them.
		"2026-03-16 02:10 UTC":      "2026-03-16T02:10:00Z",
		"01:10 UTC":                 "2026-03-19T01:10:00Z",
		" 2026-03-16 02:10:07 CET ": "2026-03-16T01:10:07Z",
		"Monday 2026-03-16":         "2026-03-15T23:00:00Z",
		"02:10:07":                  "2026-03-19T01:10:07Z",
		"2025-10-26 02:30 CEST":     "2025-10-26T00:30:00Z",
		"2025-10-26 02:30 CET":      "2025-10-26T01:30:00Z",
		// What is refused.
		"2025-10-26 02:30":     "ambiguous",
		"2026-03-16 02:10 JST": "not in the time zone Europe/Berlin",
		"-1h":                  "no time",
		"7":                    "no time",
		"3/4/2026":             "no time",
		"99999w":               "no time",
		"":                     "no time",
	} {
		got, err := query.ParseTime(text, berlin(t))
		if err == nil && got.String() != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v and %v, want %q", text, got, err, want)
		}
	}
}

func TestOneDayAsBothEndsIsThatDay(t *testing.T) {
	f, err := query.ParseFilter(url.Values{"since": {"2026-03-17"}, "until": {"2026-03-17"}, "cluster": {"shop ", ""}}, 0, berlin(t))
	must(t, err)
	if got := f.Period.From.String() + " " + f.Period.To.String(); got != "2026-03-16T23:00:00Z 2026-03-17T22:59:59.999999Z" {
		t.Errorf("got %s", got)
	}
	if len(f.Clusters) != 1 || f.Clusters[0] != "shop" {
		t.Errorf("got the clusters %q", f.Clusters)
	}
}
