package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"aksdrift/model"
)

// shortened drops the steps and faults without which something false is still said.
func (p plan) shortened(t *testing.T) plan {
	p.steps = needed(p.steps, func(steps []step) bool { return len(plan{p.azure, p.faults, steps}.play(t).falsehoods) > 0 })
	p.faults = needed(p.faults, func(faults []fault) bool { return len(plan{p.azure, faults, p.steps}.play(t).falsehoods) > 0 })
	return p
}

// needed drops as much of a list as leaves it failing, many items at a time and then fewer.
func needed[T any](list []T, fails func([]T) bool) []T {
	for _, size := range []int{16, 4, 1, 1} {
		for end := len(list); end >= size; end -= size {
			if shorter := slices.Concat(list[:end-size], list[end:]); fails(shorter) {
				list = shorter
			}
		}
	}
	return list
}

func clock(t model.Time) string { return t.UTC().Format("Jan 2 15:04:05") }

// story tells what had happened by the time of an outcome, what aksdrift told, and what of that is false.
func (p plan) story(o outcome) string {
	_, evidence := p.happen()
	for _, run := range p.stepsOf(stepRun) {
		evidence = append(evidence, happening{at: run.at, what: "aksdrift runs"})
	}
	slices.SortStableFunc(evidence, func(a, b happening) int { return cmp.Compare(a.at, b.at) })
	lines := []string{fmt.Sprintf("A synthetic story, in which Azure is %+v", p.azure)}
	for _, h := range evidence {
		if slices.ContainsFunc(h.pieces, func(p piece) bool { return !p.lost && p.arrives > o.at }) {
			h.what += "; not all of it has arrived"
		}
		if h.at <= o.at {
			lines = append(lines, clock(h.at)+"  "+h.what)
		}
	}
	for _, e := range o.timeline {
		lines = append(lines, fmt.Sprintf("Told: %s is %s %v", describe(e.Entry), verdictOf(e.Entry), movesOf(e.Changes...)))
	}
	for _, falsehood := range slices.Compact(o.falsehoods) {
		lines = append(lines, "FALSE: "+falsehood)
	}
	return strings.Join(lines, "\n")
}
