package findings

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// mostEntriesCited bounds how many of its first, and of its latest, entries a finding lists.
const mostEntriesCited = 200

// Fold makes findings of the hits of built-in rules. A hit needs Rule, Resource, Time, Citations and Message. The
// most severe findings come first, and among equals the open and the recent.
func Fold(cluster string, hits []model.Hit, acknowledgements []model.Acknowledgement) []model.Finding {
	return builtIn().fold(cluster, hits, acknowledgements)
}

func (set *RuleSet) fold(cluster string, hits []model.Hit, acknowledgements []model.Acknowledgement) []model.Finding {
	hits = lists.Map(hits, func(h model.Hit) model.Hit {
		h.Series = hashOf(h.Rule, placeKey(h.Resource, h.Path))
		h.Start = cmp.Or(h.Start, h.Time)
		h.Severity = cmp.Or(h.Severity, set.rule(h.Rule).Severity)
		return h
	})
	slices.SortStableFunc(hits, compareHits)
	signed := indexAcknowledgements(acknowledgements)
	found := []model.Finding{}
	for _, series := range lists.GroupBy(hits, func(h model.Hit) string { return h.Series }) {
		r := set.rule(series[0].Rule)
		for i, occurrence := range r.split(r.withoutFixes(series), signed) {
			finding := r.finding(cluster, occurrence, signed)
			finding.ID = r.idOf(occurrence[0], i == 0, signed)
			found = append(found, finding)
		}
	}
	slices.SortFunc(found, func(a, b model.Finding) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.Status, b.Status),
			cmp.Compare(b.LastSeen, a.LastSeen), cmp.Compare(a.ID, b.ID))
	})
	return found
}

func compareHits(a, b model.Hit) int {
	if order := cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Series, b.Series)); order != 0 {
		return order
	}
	return cmp.Compare(a.Message.String(), b.Message.String())
}

// placeKey identifies a path of a resource.
func placeKey(resource string, path diffing.Path) string {
	return strings.ToLower(resource) + "\x00" + timeline.FoldPath(path)
}

func hashOf(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// withoutFixes drops the hits that only fix an earlier one: where an expander goes from priority to random and back,
// the way back is no second finding. A fix that is more severe than what it fixed stays.
func (r *rule) withoutFixes(series []model.Hit) []model.Hit {
	var kept []model.Hit
	fixed := map[model.Time][]model.Hit{}
	// restored is when the path went back to what it held before the hits that are still open.
	var restored model.Time
	for _, h := range series {
		if slices.ContainsFunc(fixed[h.Start], func(earlier model.Hit) bool { return onlyFixes(h, earlier) }) ||
			r.OnlyWhileOpen && h.ResolvedAt != 0 {
			continue
		}
		if r.OneValue && restored > h.Time {
			h.ResolvedAt = earliest(h.ResolvedAt, restored)
		}
		restored = max(restored, h.ResolvedAt)
		if !r.EndsWhenQuiet {
			fixed[h.ResolvedAt] = append(fixed[h.ResolvedAt], h)
		}
		kept = append(kept, h)
	}
	return kept
}

func onlyFixes(h, earlier model.Hit) bool {
	if h.Severity.Rank() > earlier.Severity.Rank() {
		return false
	}
	// A hit on a resource as a whole may tell of more than the fix.
	paths := h.Citations[0].Paths
	return h.Path != "" || len(paths) > 0 && lists.Every(paths, func(p diffing.Path) bool {
		return slices.ContainsFunc(earlier.Citations[0].Paths, p.Overlaps)
	})
}

// split parts a series into occurrences. One ends once all its hits are resolved, or all are acknowledged.
func (r *rule) split(series []model.Hit, signed acknowledged) [][]model.Hit {
	var occurrences [][]model.Hit
	var start int
	var open, unacknowledged bool
	var resolvedAt model.Time
	for i, h := range series {
		acknowledgement := signed.covering(h)
		open = open || h.ResolvedAt == 0
		resolvedAt = max(resolvedAt, h.ResolvedAt)
		unacknowledged = unacknowledged || acknowledgement == nil
		if i+1 < len(series) {
			next := series[i+1]
			resolved := !open && resolvedAt <= next.Start
			signedOff := !unacknowledged && !sameAcknowledgement(acknowledgement, signed.covering(next))
			apart := r.ApartDays > 0 && next.Start.Sub(h.Time) > time.Duration(r.ApartDays)*timeline.Day
			if !resolved && !signedOff && !apart {
				continue
			}
		}
		occurrences = append(occurrences, series[start:i+1])
		start = i + 1
		open, unacknowledged, resolvedAt = false, false, 0
	}
	return occurrences
}

// idOf returns the ID of the occurrence that begins with a hit. A series' first occurrence has the series' own ID.
func (r *rule) idOf(h model.Hit, first bool, signed acknowledged) string {
	// A day's hit grows. If it has outgrown an acknowledgement, the finding is a new one that begins with the same hit.
	outgrown := signed.lastBefore(h)
	if first && !h.Recurs && outgrown == 0 {
		return h.Series
	}
	return hashOf(h.Series, h.Start.String(), outgrown.String())
}

// finding speaks of the latest among the most severe hits, and of an open one if any is.
func (r *rule) finding(cluster string, hits []model.Hit, signed acknowledged) model.Finding {
	lead := slices.MaxFunc(hits, func(a, b model.Hit) int {
		return cmp.Or(a.Severity.Rank()-b.Severity.Rank(), cmp.Compare(statusOf(b), statusOf(a)), compareHits(a, b))
	})
	finding := model.Finding{
		Rule: r.Name, Severity: lead.Severity, Status: model.Open, Cluster: cluster, Resource: lead.Resource, Path: lead.Path,
		Count: hits[0].Earlier, Lasting: r.Lasting, Message: lead.Message.And("%s", otherWriters(lead, hits)),
		Next: strings.TrimSpace(lead.Next), Command: lead.Command,
	}
	for _, h := range hits {
		if h.Role == model.Summarised {
			h.Role = model.Current // Its summary no longer holds.
		}
		h.Leads = slices.Equal(h.Message, lead.Message)
		finding.Hits = append(finding.Hits, h)
		finding.Count += max(h.Count, 1)
	}
	citations := ends(eachEntryOnce(finding.Citations()), mostEntriesCited)
	finding.FirstSeen, finding.LastSeen = citations[0].Time, lists.Last(citations).Time
	finding.Entries = lists.Map(citations, func(c model.Citation) string { return c.Entry })
	if lead.Reversal != nil {
		r.describeReversals(&finding, hits)
	}
	if lists.Every(hits, func(h model.Hit) bool { return h.ResolvedAt != 0 }) {
		finding.Status = model.Resolved
		finding.ResolvedAt = slices.Max(lists.Map(hits, func(h model.Hit) model.Time { return h.ResolvedAt }))
		finding.Next, finding.Command = "", ""
	}
	if lists.Every(hits, func(h model.Hit) bool { return signed.covering(h) != nil }) {
		finding.Acknowledgement = signed.covering(lists.Last(hits))
	}
	return finding
}

// eachEntryOnce returns one citation of each entry, oldest first.
func eachEntryOnce(all []model.Citation) []model.Citation {
	slices.SortFunc(all, func(a, b model.Citation) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Entry, b.Entry))
	})
	return slices.CompactFunc(all, func(a, b model.Citation) bool { return a.Entry == b.Entry })
}

// otherWriters names those whom the message of the leading hit leaves out.
func otherWriters(lead model.Hit, hits []model.Hit) model.Message {
	others := lists.Filter(writersOf(hits), func(writer model.Actor) bool { return !hasWriter(lead, writer) })
	if len(others) == 0 {
		return nil
	}
	return model.Say(" Other times it was %s.", listed(others))
}

// writersOf returns the writers of some hits, in the order in which they came.
func writersOf(hits []model.Hit) []model.Actor {
	var all []model.Actor
	for _, h := range hits {
		all = append(all, h.Writers...)
	}
	return inFirstOrder(all)
}

func statusOf(h model.Hit) model.FindingStatus {
	if h.ResolvedAt != 0 {
		return model.Resolved
	}
	return model.Open
}
