package decode

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"aksdrift/model"
)

// Order tells how to read a date such as 3/4/2026. The empty Order leaves that open.
type Order string

// The orders of day and month.
const (
	MonthFirst Order = "mdy"
	DayFirst   Order = "dmy"
)

// Moment is a record's time, whose date may have two readings.
type Moment struct {
	monthFirst, dayFirst model.Time
	// Ambiguous is the text of a date that has two readings.
	Ambiguous string
	// Proves is the only order in which a date could be read.
	Proves Order
}

// In returns the time as read in order.
func (m Moment) In(order Order) model.Time {
	if order == DayFirst {
		return m.dayFirst
	}
	return m.monthFirst
}

func certain(t time.Time) Moment {
	return Moment{monthFirst: model.TimeOf(t), dayFirst: model.TimeOf(t)}
}

var (
	// count matches PowerShell's /Date(milliseconds)/ and a bare number.
	count = regexp.MustCompile(`^(?:/Date\((\d+)(?:[+-]\d{4})?\)/|(\d+(?:[.,]\d+)?))$`)
	// clock matches a time of day and its zone, after a date.
	clock = regexp.MustCompile(`(?i)^(.*?)(?:,? at |[,\s]+|T)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s*([AP]\.?M\.?)?` +
		`\s*(Z|UTC|GMT)?\s*(?:([+-]\d\d?):?(\d\d)?)?(?: \(.*\))?$`)
	weekday = regexp.MustCompile(`(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? `)
	spaces  = strings.NewReplacer("\u00a0", " ", "\u202f", " ")

	// Layouts of dates whose marks have become spaces.
	plainLayouts = []string{
		"2006 1 2", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006", "2 Jan 06", "2006 Jan 2",
	}
	monthFirstLayouts = []string{"1 2 2006", "1 2 06"}
	dayFirstLayouts   = []string{"2 1 2006", "2 1 06"}
)

// Azure's logs lie well within these years, so a time outside them has been misread.
const firstYear, lastYear = 2000, 2200

func parseMoment(text string, order Order, zone *time.Location) (Moment, error) {
	if text == "" {
		return Moment{}, errors.New("the record has no time")
	}
	moment, ok := readMoment(text, zone)
	switch year := moment.monthFirst.UTC().Year(); {
	case !ok || year < firstYear || year > lastYear:
		return Moment{}, fmt.Errorf("%q is not a date with a time of day", clip(text, 40))
	case order != "" && moment.Proves != "" && moment.Proves != order:
		return Moment{}, fmt.Errorf("%q does not fit --date-order %s", text, order)
	}
	return moment, nil
}

func readMoment(text string, zone *time.Location) (Moment, bool) {
	if t, err := time.Parse(time.RFC3339Nano, text); err == nil {
		return certain(t), true
	}
	if len(text) > 100 {
		return Moment{}, false
	}
	if match := count.FindStringSubmatch(text); match != nil {
		n, err := strconv.ParseFloat(strings.Replace(match[1]+match[2], ",", ".", 1), 64)
		return certain(counted(n, zone)), err == nil && n < 1e14 && (n >= 1e6 || n != math.Trunc(n)) // whole days have no time
	}
	match := clock.FindStringSubmatch(spaces.Replace(text))
	if match == nil {
		return Moment{}, false
	}
	day, ok := readClock(match[2:], zone)
	if !ok {
		return Moment{}, false
	}
	return day.onDate(match[1], text)
}

// counted reads a spreadsheet's days since 1899, or seconds or milliseconds since 1970.
func counted(n float64, zone *time.Location) time.Time {
	switch {
	case n < 1e6:
		days, fraction := math.Modf(n)
		milliseconds := int(math.Round(fraction * 24 * 60 * 60 * 1000))
		return time.Date(1899, 12, 30+int(days), 0, 0, milliseconds/1000, milliseconds%1000*1e6, zone)
	case n < 1e11:
		return time.UnixMicro(int64(math.Round(n * 1e6)))
	}
	return time.UnixMilli(int64(n))
}

type timeOfDay struct {
	hour, minute, second, nanosecond int
	zone                             *time.Location
}

// readClock takes the groups of clock, from the hour on.
func readClock(groups []string, zone *time.Location) (timeOfDay, bool) {
	whole := func(digits string) int {
		n, _ := strconv.Atoi(digits) // an absent part is 0
		return n
	}
	day := timeOfDay{whole(groups[0]), whole(groups[1]), whole(groups[2]), whole((groups[3] + "000000000")[:9]), zone}
	if half := strings.ToLower(groups[4]); half != "" && day.hour <= 12 {
		day.hour %= 12
		if half[0] == 'p' {
			day.hour += 12
		}
	}
	if name, hours, minutes := groups[5], groups[6], groups[7]; hours != "" {
		day.zone = time.FixedZone("", whole(hours)*3600+whole(hours[:1]+minutes)*60)
	} else if name != "" {
		day.zone = time.UTC
	}
	return day, day.hour < 24 && day.minute < 60 && day.second < 60
}

func (d timeOfDay) onDate(date, text string) (Moment, bool) {
	words := strings.FieldsFunc(weekday.ReplaceAllString(date, ""), func(c rune) bool { return strings.ContainsRune(" ,./-", c) })
	spaced := strings.Join(words, " ")
	if t, ok := d.on(spaced, plainLayouts); ok {
		return certain(t), true
	}
	monthFirst, byMonth := d.on(spaced, monthFirstLayouts)
	dayFirst, byDay := d.on(spaced, dayFirstLayouts)
	moment := certain(dayFirst)
	switch {
	case strings.Contains(date, "."): // no locale puts the month first between dots
		return moment, byDay
	case !byDay:
		moment = certain(monthFirst)
		moment.Proves = MonthFirst
	case !byMonth:
		moment.Proves = DayFirst
	case !monthFirst.Equal(dayFirst):
		moment.monthFirst, moment.Ambiguous = model.TimeOf(monthFirst), text
	}
	return moment, byMonth || byDay
}

func (d timeOfDay) on(date string, layouts []string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, date); err == nil {
			return time.Date(t.Year(), t.Month(), t.Day(), d.hour, d.minute, d.second, d.nanosecond, d.zone), true
		}
	}
	return time.Time{}, false
}
