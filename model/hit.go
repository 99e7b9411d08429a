package model

import "aksdrift/diffing"

// Hit is one time that a rule fired. Repeats on one resource and path fold into a finding. Hits are stored as JSON.
type Hit struct {
	// Series is the same for all hits of one rule, resource and path, and is the ID of their first finding.
	Series string `json:"series"`
	// Time is that of the last entry that it cites.
	Time Time `json:"time"`
	// Citations prove it, oldest first.
	Citations []Citation `json:"citations"`

	Rule     string       `json:"rule"`
	Severity Severity     `json:"severity"`
	Resource string       `json:"resource"`
	Path     diffing.Path `json:"path,omitempty"`
	// Start is the time of the entry that it is about, or of the first of them. It orders the hits of a series.
	Start Time `json:"start,omitzero"`
	// ResolvedAt is when the history shows it fixed.
	ResolvedAt Time `json:"resolvedAt,omitzero"`
	// Count is the number of repeats that it stands for, if more than one.
	Count int `json:"count,omitzero"`
	// Earlier counts the repeats before Start that it took for the rule to fire. Only a finding's first hit adds them.
	Earlier int `json:"earlier,omitzero"`
	// Recurs tells that the same happened before and was fixed, though no hit of that remains.
	Recurs bool `json:"recurs,omitzero"`
	// Writers are the actors that the evidence blames.
	Writers []Actor `json:"writers,omitempty"`
	Message Message `json:"message"`
	Next    string  `json:"next,omitempty"`
	Command string  `json:"command,omitempty"`

	Role HitRole `json:"role,omitzero"`
	// Acknowledgements is the digest of those under which a summary was made.
	Acknowledgements int64 `json:"acknowledgements,omitzero"`
	// Leads tells that its finding's message speaks of it.
	Leads bool `json:"leads,omitzero"`
	// Because is the end of Message that tells of the causes.
	Because Message `json:"because,omitempty"`
	// ScaleSet is the one whose nodes left a backend pool.
	ScaleSet string `json:"scaleSet,omitempty"`
	// Reversal is set where a change was undone.
	Reversal *Reversal `json:"reversal,omitempty"`
}

// HitRole tells who reads a hit. Its numbers are stored.
type HitRole int

// The roles of a hit.
const (
	Current    HitRole = iota // analyses and reports read it
	Summary                   // it stands in for old hits of a long loop, for analyses alone
	Summarised                // reports read it, and an analysis for which its summary does not hold
)

// CitationsOf returns those of all the hits.
func CitationsOf(hits []Hit) []Citation {
	var all []Citation
	for _, h := range hits {
		all = append(all, h.Citations...)
	}
	return all
}

// Citation is an entry that a hit rests on.
type Citation struct {
	Entry string `json:"entry"`
	Time  Time   `json:"time"`
	// Paths are those of the entry's changes that the hit tells of. There are none where it tells of the entry itself.
	Paths []diffing.Path `json:"paths,omitempty"`
}

// Reversal is what a finding on several undoings needs of each.
type Reversal struct {
	// Undos are the IDs of the entries that undid a change.
	Undos []string `json:"undos"`
	// Subject names the resource and the path.
	Subject Message `json:"subject"`
	// Undone is the transition that was undone, and Left the value afterwards.
	Undone Message `json:"undone"`
	Left   Message `json:"left"`
	// Unblamed tells that the writer of a step is not known.
	Unblamed bool `json:"unblamed,omitzero"`
}
