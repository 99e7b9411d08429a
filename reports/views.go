// Package reports defines what aksdrift shows, and renders it as text, Markdown, HTML, JSON or CSV. It only
// renders: the views are filled elsewhere. Their JSON is the documented output of the commands.
//
// Each view lays itself out once as a document of headings, items and tables, which every format for people then
// draws in its own way and with its own escaping.
package reports

import (
	"aksdrift/audit"
	"aksdrift/diffing"
)

// Scope says what a view is about, and how far the evidence reaches.
type Scope struct {
	// Subject is a phrase such as "cluster shop" or "12 clusters".
	Subject string     `json:"subject"`
	Since   audit.Time `json:"since"`
	Until   audit.Time `json:"until"`
	// Gaps are the parts of the period for which no Activity Log was read.
	Gaps []Gap `json:"gaps"`
	// Fresh is how far each source has been read.
	Fresh []Freshness `json:"fresh"`
	// Stored spans all entries in the store, and is given where the period holds none.
	Stored *audit.Interval `json:"stored,omitzero"`
	// Notes are cautions, such as that part of the period was pruned.
	Notes []string `json:"notes"`
}

// Gap is a time for which a subscription's Activity Log was not read.
type Gap struct {
	Subscription string `json:"subscription"`
	audit.Interval
}

// Freshness is the latest time that a source covers.
type Freshness struct {
	Feed  audit.Feed `json:"source"`
	Until audit.Time `json:"until"`
}

// Entry is an entry with what reading has added.
type Entry struct {
	audit.Entry
	// Routine marks an entry that is churn and nothing else.
	Routine bool `json:"routine,omitzero"`
	// CausedBy is the write on the cluster that led to this one in its node group. Inferred tells that only their
	// times say so.
	CausedBy string `json:"causedBy,omitempty"`
	Inferred bool   `json:"causeInferred,omitzero"`
}

// Summary counts writes by verdict, and beside them what else happened.
type Summary struct {
	Writes   int `json:"writes"`
	Changed  int `json:"changed"`
	NoOps    int `json:"noOps"`
	Unknown  int `json:"unknown"`
	Failed   int `json:"failed"`
	Created  int `json:"created"`
	Deleted  int `json:"deleted"`
	Baseline int `json:"baseline"`
	// ProbablyNoOps are those of Unknown for which change records tell of nothing.
	ProbablyNoOps int `json:"probablyNoOps"`
	// Routine are those of Changed that are churn and nothing else.
	Routine int `json:"routine"`
	Actions int `json:"actions"`
	// Observed counts the changes, creations and deletions that no one write explains, routine ones aside.
	Observed int `json:"observed"`
}

// Count adds n writes with a verdict.
func (s *Summary) Count(verdict audit.Verdict, n int) {
	s.Writes += n
	switch verdict {
	case audit.Changed:
		s.Changed += n
	case audit.NoOp:
		s.NoOps += n
	case audit.Failed:
		s.Failed += n
	case audit.Created:
		s.Created += n
	case audit.Deleted:
		s.Deleted += n
	case audit.Baseline:
		s.Baseline += n
	case audit.Unknown:
		s.Unknown += n
	}
}

// Report is the account of a period.
type Report struct {
	Summary Summary `json:"summary"`
	Scope
	// Previous counts the writes of the period before, where any of it was read.
	Previous *Summary `json:"previous,omitzero"`
	// PreviousPartial tells that part of that period was not read, or has been pruned.
	PreviousPartial bool            `json:"previousPartial,omitzero"`
	Findings        []audit.Finding `json:"findings"`
	// Entries are those that changed, created or deleted something, or failed.
	Entries  []Entry          `json:"entries"`
	Drift    []NetChange      `json:"drift"`
	Undone   []NetChange      `json:"undone"`
	Clusters []ClusterSummary `json:"clusters"`
	Noise    []Noise          `json:"noise"`
	// Unjudged counts the unknown writes by reason.
	Unjudged map[string]int `json:"unknownReasons"`
	Activity []Bucket       `json:"activity"`
	Rules    []RuleUse      `json:"rules"`
}

// ClusterSummary is one cluster's part of a report. Its ID is empty for the resources of no known cluster.
type ClusterSummary struct {
	ID      string  `json:"id"`
	Summary Summary `json:"summary"`
}

// Noise counts one actor's writes that changed nothing, or probably nothing, for one cause.
type Noise struct {
	Actor     audit.Actor `json:"actor"`
	Cause     string      `json:"cause"`
	Writes    int         `json:"writes"`
	Resources []string    `json:"resources"`
	// Fields are the names of the properties that seemed to differ.
	Fields []string `json:"fields"`
}

// Bucket counts the writes of one stretch of time.
type Bucket struct {
	audit.Interval
	Summary Summary `json:"summary"`
}

// RuleUse tells what one of the user's rules hid.
type RuleUse struct {
	// Kind is "ignore" or "silence".
	Kind       string `json:"kind"`
	Line       int    `json:"line"`
	Conditions string `json:"conditions"`
	Reason     string `json:"reason"`
	Hidden     int    `json:"hidden"`
	Expired    bool   `json:"expired"`
}

// NetChange is a difference that stands, with the entry that last touched it where one is known.
type NetChange struct {
	audit.Change
	Resource string       `json:"resource"`
	Cluster  string       `json:"cluster"`
	Entry    string       `json:"entry,omitempty"`
	Time     audit.Time   `json:"time,omitzero"`
	Actor    *audit.Actor `json:"actor,omitzero"`
	// Life tells that the resource itself was "created", "deleted" or "recreated"; the path is then its id.
	Life string `json:"life,omitempty"`
	// Source is the file that declares Before.
	Source string `json:"source,omitempty"`
}

// Aside is a path of a resource that is not among the changes.
type Aside struct {
	diffing.Reason
	Resource string `json:"resource"`
	Source   string `json:"source,omitempty"`
}

// Drift is the net difference between two times, or from a declared state.
type Drift struct {
	Changes []NetChange `json:"changes"`
	// Undone are the paths that changed and changed back.
	Undone     []NetChange `json:"undone"`
	Suppressed []Aside     `json:"suppressed"`
	Unknown    []Aside     `json:"unknown"`
	// Declared tells that Before is a declared value. Checked then lists the clusters that were compared.
	Declared bool     `json:"declared"`
	Checked  []string `json:"checked"`
	Scope
}

// Timeline is entries in time order.
type Timeline struct {
	Entries []Entry `json:"entries"`
	Scope
	// Filtered counts the period's entries that the filters left out.
	Filtered int `json:"filtered"`
	// Unfolded shows each no-op and routine entry on its own line.
	Unfolded bool `json:"-"`
	// Activity is drawn as a chart, where it is given.
	Activity []Bucket `json:"-"`
}

// Explanation is one entry with the evidence behind it.
type Explanation struct {
	Entry      Entry          `json:"entry"`
	Rows       []audit.Event  `json:"rows"`
	Reads      []Read         `json:"reads"`
	Records    []audit.Record `json:"records"`
	Candidates []audit.Entry  `json:"candidates"`
	// Pruned tells that a seal has replaced the evidence.
	Pruned bool `json:"pruned"`
}

// Read is one reading of a resource from Resource Manager.
type Read struct {
	Time       audit.Time `json:"time"`
	Resource   string     `json:"resource"`
	APIVersion string     `json:"apiVersion"`
	Gone       bool       `json:"gone"`
}

// State is what was known of a resource at a time.
type State struct {
	Resource string        `json:"resource"`
	At       audit.Time    `json:"at"`
	State    diffing.Value `json:"state"`
	// Base is the path of State in its top-level resource.
	Base diffing.Path `json:"-"`
	// Blame holds the last change of each path that has been seen to change, where it was asked for.
	Blame []NetChange `json:"blame,omitzero"`
}

// Status tells what the store covers.
type Status struct {
	Store     string         `json:"store"`
	Now       audit.Time     `json:"now"`
	Clusters  int            `json:"clusters"`
	Resources int            `json:"resources"`
	Unjudged  int            `json:"unjudged"`
	Sources   []SourceStatus `json:"sources"`
}

// SourceStatus is the coverage of one feed, scope and filter, from its first time to its last.
type SourceStatus struct {
	audit.Coverage
	Gaps []audit.Interval `json:"gaps"`
}

// Diff is the comparison of two documents.
type Diff struct {
	Verdict audit.Verdict `json:"verdict"`
	diffing.Result
}

// Fleet lists every cluster with its counts and findings.
type Fleet struct{ Report }

// Findings lists a report's findings, none folded.
type Findings struct{ Report }
