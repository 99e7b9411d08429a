package reports

import (
	"slices"

	"aksdrift/model"
)

// Reaches reports whether a finding that nobody has acknowledged is this severe or more. One from before the period, which
// is shown only because it was resolved in it, does not count.
func (r Report) Reaches(least model.Severity) bool {
	return slices.ContainsFunc(r.Findings, func(f model.Finding) bool {
		return f.Acknowledgement == nil && f.Severity.Rank() >= least.Rank() && (f.Status == model.Open || f.LastSeen >= r.Since)
	})
}
