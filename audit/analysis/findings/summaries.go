package findings

import (
	"slices"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

const (
	// summariseAfter is the age from which a hit's resolution no longer moves, and late evidence is rare.
	summariseAfter = 2 * timeline.Week
	// SummaryMargin is how long before Input.From a summary must end, so that the hit which follows it is not made anew.
	SummaryMargin = timeline.Week + timeline.Day
)

// summarise replaces the old hits in the middle of a long finding with one that folds as they do, so that a loop which has
// run for a year costs the next analysis no more than one of two weeks. It takes hits as fold returns them.
func (set *RuleSet) summarise(hits []Hit, newest model.Time, signed acknowledged) (kept, replaced []Hit) {
	// A hit that the next one is like is neither the one that the finding's message tells of, nor its last.
	inMiddle := func(i int) bool {
		if i == 0 || i+1 == len(hits) {
			return false
		}
		h, next := hits[i], hits[i+1]
		ofHit, ofNext := signed.covering(h), signed.covering(next)
		return set.rule(h.Rule).EndsWhenQuiet && h.Reversal == nil && newest.Sub(next.Time) > summariseAfter &&
			hits[i-1].Finding == h.Finding && next.Finding == h.Finding && next.Severity == h.Severity &&
			(ofHit == nil && ofNext == nil || sameAcknowledgement(ofHit, ofNext) && ofHit.Series != "")
	}
	for start := 0; start < len(hits); {
		end := start
		for inMiddle(end) {
			end++
		}
		if end-start < 2 {
			kept = append(kept, hits[start])
			start++
			continue
		}
		kept = append(kept, summaryOf(hits[start:end]))
		replaced = append(replaced, lists.Filter(hits[start:end], func(h Hit) bool { return !h.Summary })...)
		start = end
	}
	return kept, replaced
}

func summaryOf(hits []Hit) Hit {
	first := hits[0]
	summary := Hit{
		Summary: true, Finding: first.Finding, Series: first.Series, Rule: first.Rule, Severity: first.Severity,
		Resource: first.Resource, Path: first.Path, Start: first.Start, Writers: writersOf(hits),
	}
	for _, h := range hits {
		summary.Time, summary.ResolvedAt = max(summary.Time, h.Time), max(summary.ResolvedAt, h.ResolvedAt)
		summary.Count += max(h.Count, 1)
	}
	summary.Citations = slices.Clone(ends(citationsOf(hits), mostEntriesCited))
	return summary
}
