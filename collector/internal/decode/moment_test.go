package decode

import (
	"testing"
	"time"

	"aksdrift/model"
)

var spellings = []string{
	"2026-03-16T20:30:05Z", "2026-03-16T20:30:05.0000001Z", "2026-03-16T21:30:05+01:00", "2026-03-16T17:00:05-0330",
	"2026-03-16T20:30:05", "2026-03-16 20:30:05 UTC", "2026/03/16 20:30:05", "2026-03-16 20:30:05,000+00",
	"3/16/2026, 8:30:05.000 PM", "3/16/2026 8:30:05\u202fpm", "3/16/26 9:30:05 PM +01:00", "16/03/2026 20:30:05",
	"16.03.2026, 20:30:05",
	"16-Mar-26 20:30:05", "March 16, 2026 at 8:30:05 p.m.", "Mon, 16 Mar 2026 20:30:05 GMT",
	"Mon Mar 16 2026 21:30:05 GMT+0100 (Central European Standard Time)",
	"/Date(1773693005000)/", "/Date(1773693005000+0100)/", "1773693005", "1773693005000", "46097.85422453704",
}

func TestSpellingsOfOneMoment(t *testing.T) {
	want := model.TimeOf(time.Date(2026, 3, 16, 20, 30, 5, 0, time.UTC))
	for _, text := range spellings {
		if got, err := parseMoment(text, "", time.UTC); err != nil || got.In("") != want || got.Ambiguous != "" {
			t.Errorf("%q gives %v, %v", text, got.In(""), err)
		}
	}
}

func TestWhatIsNoMoment(t *testing.T) {
	for _, text := range []string{
		"", "2026-03-16", "46097", "30:05.0", "2026-02-30 10:00", "2026-03-16 24:00:00", "13/13/2026 10:00", "0001-01-01T00:00:00Z",
		"2026-03-16 20:30:05 PST", "16/3/2026 10:00",
	} {
		if got, err := parseMoment(text, MonthFirst, time.UTC); err == nil {
			t.Errorf("%q gives %v", text, got.In(MonthFirst))
		}
	}
}

func TestMidnightAndNoon(t *testing.T) {
	for text, want := range map[string]int{"3/16/2026 12:10 AM": 0, "3/16/2026 12:10 PM": 12} {
		if got, _ := parseMoment(text, "", time.UTC); got.In("").UTC().Hour() != want {
			t.Errorf("%q gives %v", text, got.In(""))
		}
	}
}

func FuzzMoment(f *testing.F) {
	for _, text := range spellings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		moment, err := parseMoment(text, "", time.UTC)
		if err != nil {
			return
		}
		again, err := parseMoment(moment.In(MonthFirst).String(), "", time.UTC)
		if err != nil || again.In("") != moment.In(MonthFirst) ||
			(moment.Ambiguous == "") != (moment.In(MonthFirst) == moment.In(DayFirst)) {
			t.Errorf("%q gives %+v, and written out %+v, %v", text, moment, again, err)
		}
	})
}
