package model

import (
	"slices"

	"aksdrift/diffing"
)

// Severity ranks a finding.
type Severity string

// The severities.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Rank orders severities from 1, the mildest; it is 0 for any other text.
func (s Severity) Rank() int { return map[Severity]int{Info: 1, Warning: 2, Critical: 3}[s] }

// FindingStatus tells whether what a finding describes still holds.
type FindingStatus string

// The statuses of a finding.
const (
	Open     FindingStatus = "open"
	Resolved FindingStatus = "resolved"
)

// Finding names something in the entries that deserves attention.
type Finding struct {
	ID        string        `json:"id"`
	Rule      string        `json:"rule"`
	Severity  Severity      `json:"severity"`
	Status    FindingStatus `json:"status"`
	Cluster   string        `json:"cluster"`
	Resource  string        `json:"resource"`
	Path      diffing.Path  `json:"path,omitempty"`
	FirstSeen Time          `json:"firstSeen"`
	LastSeen  Time          `json:"lastSeen"`
	// ResolvedAt is when the evidence shows it fixed.
	ResolvedAt Time `json:"resolvedAt,omitzero"`
	Count      int  `json:"count"`
	// Lasting tells that it describes a state, and so is reported whatever the period while it is open.
	Lasting bool `json:"lasting,omitzero"`
	// Message says what happened, who did it and what it breaks; Next says what to do.
	Message Message `json:"message"`
	Next    string  `json:"next,omitempty"`
	// Command restores the value, quoted for a POSIX shell. It is printed and never run.
	Command string   `json:"command,omitempty"`
	Entries []string `json:"entries"`
	// Acknowledgement is set once someone has signed the finding off.
	Acknowledgement *Acknowledgement `json:"acknowledgement,omitzero"`
	// Hits are the times that its rule fired, oldest first. A report reads only those that bear on its period.
	Hits []Hit `json:"-"`
}

// NeedsAttention reports whether the finding is neither resolved nor acknowledged.
func (f Finding) NeedsAttention() bool { return f.Status == Open && f.Acknowledgement == nil }

// Citations returns those of all its hits.
func (f Finding) Citations() []Citation { return CitationsOf(f.Hits) }

// CitesChanges reports whether it rests on single changes, which a user may ignore, and not on entries as a whole.
func (f Finding) CitesChanges() bool {
	return slices.ContainsFunc(f.Citations(), func(c Citation) bool { return len(c.Paths) > 0 })
}

// Standing reports whether it is about a state that still holds, and so is shown whatever the period.
func (f Finding) Standing() bool { return f.Lasting && f.Status == Open }
