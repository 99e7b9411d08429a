package model

import (
	"cmp"
	"time"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
)

// History describes what the store holds on one top-level resource and its children.
type History struct {
	// Key is as HistoryOf gives it, and Resource the key as Azure spells it.
	Key, Resource string
	Pool          string
	// Links are what judging found of its cluster, or of others'.
	Links []Link
	// Cluster is the key of the cluster that it belongs to, or empty. SharedWith are others that use it too. Package
	// membership works both out from the links of all histories.
	Cluster    string
	SharedWith []string
	// Living tells that there is a last known state, and Gone that the resource was deleted.
	Living, Gone bool
	// FirstEntry is the time of that entry, or End.
	FirstEntry Time
	// PrunedUntil is the time before which it has been pruned, or 0.
	PrunedUntil Time

	// Rules is the version of the rules that judged it.
	Rules int
	// Unjudged tells that it has evidence which its entries do not reflect yet.
	Unjudged bool
	// Unanalysed tells that it has changed from AnalyseFrom on, and that its analyses have yet to be marked as due.
	Unanalysed  bool
	AnalyseFrom Time
	// AnalysedIn is what Analyses gave when they were last marked.
	AnalysedIn []string
}

// Analyses returns the keys of the analyses that see the history: its clusters, or else its resource group or
// subscription. The first one marks its entries. There is none for a history that is not shown, such as a VM outside
// any cluster, which is stored only in case a cluster turns out to use it.
func (h History) Analyses() []string {
	switch {
	case h.Cluster != "":
		return append([]string{h.Cluster}, h.SharedWith...)
	case h.Key == arm.Subscription(h.Key):
		return []string{h.Key}
	case diffing.Audited(h.Key):
		return []string{cmp.Or(arm.Group(h.Key), arm.Subscription(h.Key))}
	}
	return nil
}

// PoolOf returns the node pool that a resource of the history is, or runs; or else "".
func (h History) PoolOf(resource string) string {
	if len(resource) > len(h.Key) && arm.Type(resource) == arm.TypePool {
		return arm.Name(resource)
	}
	return h.Pool
}

// KeysOf returns the keys of some histories.
func KeysOf(histories []History) []string {
	return lists.Map(histories, func(h History) string { return h.Key })
}

// Judgement is what a history's evidence comes to.
type Judgement struct {
	// Entries are those since the history's checkpoint, in time order.
	Entries []Entry
	// State is the last known one, and nil where the resource is gone or was never seen.
	State *diffing.State
	// StateInDoubt tells that a change record since the last whole document is missing or cut.
	StateInDoubt bool
	// Gone tells that the resource was deleted last.
	Gone  bool
	Links []Link
	// WasFailed has the Failed states that have ended.
	WasFailed []FailedState
	// Pool is the agent pool that a scale set runs.
	Pool string
	// Checkpoint lets a later replay begin at CheckpointTime. It is nil where no newer one was found.
	Checkpoint     []byte
	CheckpointTime Time
	// MissingBodies counts the distinct bodies that the judge needed and Evidence.Body did not find.
	MissingBodies int
}

// ShortestFailure is how long a Failed state must last to be remembered. One that a retry ends sooner was never stuck.
const ShortestFailure = time.Hour

// FailedState is a time for which Azure showed a resource, or a node pool of it, as Failed.
type FailedState struct {
	// Resource is the top-level one. It is filled in when reading.
	Resource string       `json:"-"`
	Part     diffing.Path `json:"part,omitzero"`
	// From is when it was first shown so, and To when it was first shown otherwise, or 0.
	From Time `json:"from"`
	To   Time `json:"to,omitzero"`
}
