package query

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"aksdrift/audit"
	"aksdrift/storage"
)

var (
	timeLayouts = []string{time.RFC3339Nano, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly}
	days        = regexp.MustCompile(`^(\d{1,5})([dw])(.*)$`)
)

// ParseDuration reads 90m, 36h, 7d, 2w or 1d12h.
func ParseDuration(text string) (time.Duration, bool) {
	var whole time.Duration
	if match := days.FindStringSubmatch(text); match != nil {
		n, _ := strconv.Atoi(match[1]) // It is five digits at most.
		if match[2] == "w" {
			n *= 7
		}
		if n > 100*366 {
			return 0, false
		}
		if whole, text = time.Duration(n)*24*time.Hour, match[3]; text == "" {
			return whole, true
		}
	}
	rest, err := time.ParseDuration(text)
	return whole + rest, err == nil && rest >= 0 && whole+rest >= 0
}

// ParseTime reads a date, a time, a time of day (the latest that has been) or a duration ago. What names no zone
// is in the zone of now.
func ParseTime(text string, now time.Time) (audit.Time, error) {
	text = strings.TrimSpace(text)
	if text == "now" {
		return audit.TimeOf(now), nil
	}
	// Findings print their times so, and people paste them.
	if bare, ok := strings.CutSuffix(text, " UTC"); ok {
		text, now = bare, now.UTC()
	}
	if ago, ok := ParseDuration(text); ok {
		return audit.TimeOf(now.Add(-ago)), nil
	}
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return audit.TimeOf(t), nil
		}
	}
	if clock, err := time.Parse("15:04", text); err == nil {
		t := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
		if t.After(now) {
			t = t.AddDate(0, 0, -1)
		}
		return audit.TimeOf(t), nil
	}
	return 0, usage("%q is no time; write it like 2026-03-16, 2026-03-16T02:10:00Z, 02:10, 36h or 7d", text)
}

// ParsePeriod reads the two ends of a period. An empty one is open.
func ParsePeriod(since, until string, now time.Time) (audit.Interval, error) {
	period := audit.Interval{From: storage.Beginning, To: storage.End}
	var err error
	if since != "" {
		if period.From, err = ParseTime(since, now); err != nil {
			return period, usage("since: %v", err)
		}
	}
	if until != "" {
		if period.To, err = ParseTime(until, now); err != nil {
			return period, usage("until: %v", err)
		}
	}
	if period.From > period.To {
		return period, usage("the period would end (%s) before it begins (%s); give an earlier --since", period.To, period.From)
	}
	return period, nil
}

// ParseZone reads an IANA name such as Europe/Berlin, or Local. The empty name is UTC.
func ParseZone(name string) (*time.Location, error) {
	if strings.EqualFold(name, "local") {
		return time.Local, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, usage("%q is no time zone; give a name like Europe/Berlin, UTC or Local", name)
	}
	return zone, nil
}
