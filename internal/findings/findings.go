// Package findings names what deserves attention in one cluster's entries, and marks the churn that does not.
//
// Annotate marks routine changes, and Find then runs every rule in rules.go over the rest. A rule is a function
// from the indexed facts to hits; hits on one resource and path fold into one finding. The package is pure.
package findings

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"aksdrift/audit"
	"aksdrift/diffing"
)

// Cluster is all that the rules see of one cluster, or of one resource group that is tied to none.
type Cluster struct {
	// ID is lower-cased, and empty for a resource group.
	ID string
	// Entries are those of the period in time order, of every kind and verdict.
	Entries []audit.Entry
	// Earlier holds, in time order, what matters from before the period: the previous day's entries that changed or
	// created something, every entry that removed something from the cluster resource, and each history's last entry
	// and last failed write.
	Earlier []audit.Entry
	// Later holds the entries after the period that changed, created or deleted something or failed. They lead to
	// the latest states.
	Later []audit.Entry
	// Resources are the latest known states of those that exist.
	Resources []Resource
	// Priorities is zero if none were given.
	Priorities Priorities
	// Request returns a write's request, or nil. It may be nil itself.
	Request func(audit.Entry) *diffing.Request
}

// Resource is the latest known state of a top-level resource.
type Resource struct {
	ID    string
	State *diffing.State
	// Pool is the node pool of a scale set.
	Pool string
}

// rule is one kind of finding.
type rule struct {
	name     string
	severity audit.Severity
	// lasting rules describe a state, and report what is still open whatever the period.
	lasting bool
	// when goes into the manual.
	when string
	find func(*facts) []hit
}

// hit is one occurrence of a rule.
type hit struct {
	resource string
	path     diffing.Path
	// events prove it, oldest first.
	events []*event
	// count is the number of repeats that the hit stands for, if more than one.
	count int
	// severity overrides the rule's.
	severity audit.Severity
	resolved bool
	message  string
	next     string
	command  string
}

// Names returns the names of the rules.
func Names() []string {
	names := make([]string, len(rules))
	for i, r := range rules {
		names[i] = r.name
	}
	return names
}

// Find runs every rule over a cluster that Annotate has marked. The most severe findings come first, and among
// equals the open and the recent.
func Find(c Cluster) []audit.Finding {
	f := index(c)
	found := []audit.Finding{}
	for _, r := range rules {
		hits := slices.DeleteFunc(r.find(f), func(h hit) bool { return !r.reports(h) })
		for _, repeats := range groupBy(hits, func(h hit) string { return keyOf(h.resource, h.path) }) {
			found = append(found, r.fold(c.ID, repeats))
		}
	}
	slices.SortFunc(found, func(a, b audit.Finding) int {
		return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.Status, b.Status),
			cmp.Compare(b.LastSeen, a.LastSeen), cmp.Compare(a.ID, b.ID))
	})
	return found
}

func (r rule) reports(h hit) bool {
	return len(h.events) > 0 && (slices.ContainsFunc(h.events, func(e *event) bool { return e.inPeriod }) || r.lasting && !h.resolved)
}

// fold makes one finding of repeats. It speaks of the latest among the most severe, and of an open one if any is.
func (r rule) fold(cluster string, repeats []hit) audit.Finding {
	var events []*event
	count := 0
	for i, h := range repeats {
		repeats[i].severity = cmp.Or(h.severity, r.severity)
		events = append(events, h.events...)
		count += max(h.count, 1)
	}
	events = inOrder(events)
	lead := slices.MaxFunc(repeats, func(a, b hit) int {
		return cmp.Or(a.severity.Rank()-b.severity.Rank(), cmp.Compare(b.status(), a.status()),
			last(a.events).order-last(b.events).order)
	})
	id := sha256.Sum256([]byte(r.name + "\x00" + keyOf(lead.resource, lead.path)))
	finding := audit.Finding{
		ID: hex.EncodeToString(id[:8]), Rule: r.name, Severity: lead.severity, Status: lead.status(),
		Cluster: cluster, Resource: lead.resource, Path: lead.path,
		FirstSeen: events[0].Time, LastSeen: last(events).Time, Count: count, Message: lead.message,
	}
	if !lead.resolved {
		finding.Next, finding.Command = strings.TrimSpace(lead.next), lead.command
	}
	for _, e := range events {
		finding.Entries = append(finding.Entries, e.ID)
	}
	return finding
}

func (h hit) status() audit.FindingStatus {
	if h.resolved {
		return audit.Resolved
	}
	return audit.Open
}
