package findings

import (
	"slices"
	"strings"
	"time"

	"aksdrift/audit/analysis/noise"
	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

const (
	fewestVersionFlips = 3
	hastyLoop          = 15 * time.Minute
)

// hitOfDay starts a hit for a day's repeats, which also cites the few before it that it rests on.
func hitOfDay(resource string, repeat noise.Repeat) model.Hit {
	h := hitOfRepeats(resource, repeat.Day())
	h.Earlier = repeat.Earlier
	for _, e := range repeat.Entries[:repeat.Earlier] {
		cite(&h, e)
	}
	return h
}

func apiVersionFlapping(f *facts) []model.Hit {
	var hits []model.Hit
	for _, entries := range noise.ByRoot(f.Timeline, f.From) {
		noOps := lists.Filter(entries, func(e *entry) bool { return e.Verdict == model.NoOp })
		flips := lists.Filter(noOps, func(e *entry) bool { return len(noise.VersionFields(e)) > 0 })
		for _, repeat := range noise.Repeats(flips, fewestVersionFlips, f.From) {
			last := lists.Last(repeat.Entries)
			h := hitOfDay(last.RootID(), repeat)
			h.Writers = nil
			h.Message = describeFlips(repeat.Entries, slices.Concat(repeat.Entries,
				timeline.Between(noOps, last.Time.Midnight(), last.Time)))
			hits = append(hits, h)
		}
	}
	return hits
}

func describeFlips(flips, noOps []*entry) model.Message {
	var fields []string
	verdict := "Nothing changed."
	for _, e := range flips {
		fields = append(fields, noise.VersionFields(e)...)
		if slices.ContainsFunc(e.Unknown, noise.IsVersionView) {
			verdict = "Nothing changed, as far as each version shows."
		}
	}
	versions := lists.Distinct(lists.Map(noOps, func(e *entry) string { return e.APIVersion }))
	versions = lists.NonEmpty(versions)
	why := model.Say("not every API version shows the same fields")
	if len(versions) > 1 {
		why = model.Say("API versions %s show different fields", listed(versions))
	}
	return model.Say("On %s, %s only seemed to come and go: %s. %s",
		described(flips[0].RootID()), listed(lists.Distinct(fields)), why, verdict)
}

func writeLoop(f *facts) []model.Hit {
	// The failures that scale-up-failed and write-refused tell of are one finding, and not two.
	untold := lists.Filter(f.Loops, func(loop noise.Loop) bool {
		return 2*len(lists.Filter(loop.Entries, func(e *entry) bool { return isShortage(e) || f.isObjection(e) })) <= len(loop.Entries)
	})
	return lists.Map(untold, func(loop noise.Loop) model.Hit {
		last, source := lists.Last(loop.Entries), Told(loop.Source)
		h := hitOfDay(last.Resource, loop.Repeat)
		h.Fact, h.Next = model.Digest(strings.ToLower(last.Actor.ID)), source.Next
		every := source.Pace.Round(time.Second)
		if every < hastyLoop || source.Why == model.WhyRefused && f.IsOwn(last.Actor) {
			h.Severity = model.Warning
		}
		h.Message = model.Say("%s is written about every %s (last %s), %s. %s", capitalized(described(last.Resource)),
			amount(strings.TrimPrefix(span(every), "1 ")), originOf(last), outcome(source), source.Message)
		return h
	})
}

func outcome(s model.NoiseSource) string {
	switch {
	case s.Refused == s.Writes:
		return "and each write fails"
	case s.NoOps == s.Writes:
		return "and no write changes anything"
	case s.NoOps+s.Refused == s.Writes:
		return "to no effect"
	}
	return "to no known effect"
}
