package review

import (
	"slices"
	"strings"

	"aksdrift/audit/analysis/findings"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
	"aksdrift/reports"
	"aksdrift/reports/config"
)

// NeedsCitedEntries reports whether the user's rules look at the entries that findings cite.
func (r *Review) NeedsCitedEntries() bool {
	return len(r.Rules.Ignore) > 0 || slices.ContainsFunc(r.Rules.Silence, func(rule config.Rule) bool { return rule.Actor != "" })
}

// Finding names a finding's actors, and drops its hits that rest on ignored changes. It reports false where none is left.
// The cited entries are as stored, by ID.
func (r *Review) Finding(f model.Finding, cited map[string]model.Entry) (model.Finding, bool) {
	kept := lists.Filter(f.Hits, func(hit model.Hit) bool {
		return !slices.ContainsFunc(hit.Citations, func(c model.Citation) bool { return r.allIgnored(cited[c.Entry], c.Paths) })
	})
	if len(kept) < len(f.Hits) {
		if len(kept) == 0 {
			return f, false
		}
		f = reworded(f, kept)
	}
	f.Message = r.message(f.Message)
	return f, true
}

// reworded makes a finding speak of some of its hits alone. It keeps its ID and its acknowledgement.
func reworded(f model.Finding, hits []model.Hit) model.Finding {
	refolded := findings.Fold(f.Cluster, hits, nil)
	if len(refolded) == 0 {
		f.Hits = hits
		return f
	}
	first := refolded[0]
	first.ID, first.Acknowledgement = f.ID, f.Acknowledgement
	for _, rest := range refolded[1:] {
		for _, hit := range rest.Hits {
			hit.Leads = false
			first.Hits = append(first.Hits, hit)
		}
	}
	return first
}

func (r *Review) allIgnored(e model.Entry, paths []diffing.Path) bool {
	changes := lists.Filter(e.Changes, func(c model.Change) bool { return slices.Contains(paths, c.Path) })
	return len(changes) > 0 && lists.Every(changes, func(c model.Change) bool { return r.IgnoredBy(e, c) >= 0 })
}

// SilencedBy returns the position of the first silence that matches a finding, or -1. One that names an actor needs
// every cited entry to be that actor's.
func (r *Review) SilencedBy(f model.Finding, cited map[string]model.Entry) int {
	place := r.place(f.Cluster, f.Resource, f.Path)
	return slices.IndexFunc(r.Rules.Silence, func(rule config.Rule) bool {
		return !rule.Expired(r.Now) && (rule.Finding == "" || rule.Finding == f.Rule) && rule.Selects(place) &&
			lists.Every(f.Entries, func(id string) bool { return rule.Admits(r.Actor(cited[id].Actor)) })
	})
}

// Mark notes on entries the findings that cite them, and then whether each has been signed off.
func (r *Review) Mark(entries []reports.Entry, all []model.Finding, writers map[string]model.Entry) {
	byID := make(map[string]*reports.Entry, len(entries))
	for i := range entries {
		byID[entries[i].ID] = &entries[i]
	}
	for _, f := range all {
		told := toldBy(f, byID)
		for _, c := range f.Citations() {
			if e := byID[c.Entry]; e != nil {
				addMark(e, reports.FindingMark{
					ID: f.ID, Rule: f.Rule, Severity: f.Severity, Cites: c.Paths, Acknowledged: f.Acknowledgement != nil,
					Tells: lists.Every(deedsOf(e, c), func(d deed) bool { return told[d] }),
				})
			}
		}
	}
	for i := range entries {
		entries[i].Review = r.status(entries[i], writers)
	}
}

// addMark keeps one mark for each finding.
func addMark(e *reports.Entry, mark reports.FindingMark) {
	i := slices.IndexFunc(e.Findings, func(m reports.FindingMark) bool { return m.ID == mark.ID })
	if i < 0 {
		e.Findings = append(e.Findings, mark)
	} else if mark.Tells == e.Findings[i].Tells {
		e.Findings[i].Cites = slices.Concat(e.Findings[i].Cites, mark.Cites)
	}
}

// deed is what an entry did, whenever and by whomever: a path and the two values that it moved between in either
// direction, or else an operation on a resource.
type deed struct {
	path              diffing.Path
	low, high         string
	operation, object string
}

func deedsOf(e *reports.Entry, c model.Citation) []deed {
	if len(c.Paths) == 0 {
		object := strings.ToLower(e.Resource) + " " + e.Detail
		if arm.TypeOf(e.Resource).Mode == arm.Node {
			object = arm.Type(e.Resource) // Each node has a name of its own.
		}
		code, _, _ := strings.Cut(e.Error, ":")
		return []deed{{operation: e.Verb() + " " + code, object: object}}
	}
	cited := lists.Filter(e.Changes, func(change model.Change) bool { return slices.Contains(c.Paths, change.Path) })
	return lists.Map(cited, func(change model.Change) deed {
		before, after := change.Before.String(), change.After.String()
		return deed{path: change.Path, low: min(before, after), high: max(before, after)}
	})
}

// toldBy returns what a finding's message tells, which is that of one hit. Where one person added 192.0.2.0/24 to the allow
// list and another then added 198.51.100.0/24, the report must still list the first. Change control tells no values.
func toldBy(f model.Finding, entries map[string]*reports.Entry) map[deed]bool {
	if f.Rule == UnapprovedChange {
		return nil
	}
	told := map[deed]bool{}
	for _, hit := range lists.Filter(f.Hits, func(hit model.Hit) bool { return hit.Leads }) {
		for _, c := range hit.Citations {
			if e := entries[c.Entry]; e != nil {
				for _, d := range deedsOf(e, c) {
					told[d] = true
				}
			}
		}
	}
	return told
}
