package history

import (
	"slices"
	"sort"

	"aksdrift/audit"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
)

// Event is an entry with its place in the history.
type Event struct {
	*audit.Entry
	// Order is its index in History.Events.
	Order int
	// Target is the lower-cased ID of the entry's resource, and Type its type.
	Target, Type string
	// Root is the lower-cased ID of the top-level resource, and RootType its type. What lies in no such resource, as a
	// lock on a resource group does, is its own root.
	Root, RootType string
	// Child is where the entry's resource shows in the top-level one. It is empty for that one itself.
	Child diffing.Path
	// Action is what the table of types knows of the operation.
	Action arm.Action
	// Edits are the entry's changes. The deletion of a child that was never seen has one with no values.
	Edits []Edit

	verb string
}

// EventsOf takes each ID and operation apart only once, since thousands of entries share them.
func EventsOf(entries []audit.Entry) []*Event {
	type subject struct{ resource, operation string }
	parsed := map[subject]Event{}
	block := make([]Event, len(entries))
	events := make([]*Event, len(entries))
	for i := range entries {
		entry := &entries[i]
		key := subject{entry.Resource, entry.Operation}
		template, known := parsed[key]
		if !known {
			template = parseSubject(entry)
			parsed[key] = template
		}
		block[i] = template
		e := &block[i]
		e.Entry = entry
		e.Order = i
		e.Edits = editsOf(e)
		events[i] = e
	}
	return events
}

func parseSubject(entry *audit.Entry) Event {
	target := arm.Key(entry.Resource)
	root := arm.Root(target)
	if root == "" {
		root = target
	}
	return Event{
		Target: target, Type: arm.Type(target), Root: root, RootType: arm.Type(root),
		Child: diffing.PathOf(entry.Resource), Action: arm.ActionOf(entry.Operation), verb: entry.Verb(),
	}
}

func editsOf(e *Event) []Edit {
	if len(e.Changes) == 0 && e.Verdict == audit.Deleted && e.Child != "" {
		return []Edit{{&audit.Change{Path: e.Child}, e, FoldPath(e.Child)}}
	}
	edits := make([]Edit, len(e.Changes))
	for i := range e.Changes {
		edits[i] = Edit{&e.Changes[i], e, FoldPath(e.Changes[i].Path)}
	}
	return edits
}

// Verb returns "write", "delete" or, in lower case, an action's "NAME/action".
func (e *Event) Verb() string { return e.verb }

// Does reports whether the operation is an action with one of these effects.
func (e *Event) Does(effects ...arm.Effect) bool { return slices.Contains(effects, e.Action.Effect) }

// RootID returns the ID of the top-level resource as the entry spells it.
func (e *Event) RootID() string {
	if e.TopLevel() {
		return e.Resource
	}
	return arm.Root(e.Resource)
}

// TopLevel reports whether the event addressed a top-level resource and nothing under it.
func (e *Event) TopLevel() bool { return len(e.Target) == len(e.Root) }

// Succeeded reports whether the event is a logged operation that ended well.
func (e *Event) Succeeded() bool {
	return e.Kind != audit.KindObserved && !e.Failed() && e.Reason != audit.ReasonRunning
}

// Failed reports whether Azure refused the operation, or it ended in an error.
func (e *Event) Failed() bool { return e.Verdict == audit.Failed || e.Error != "" }

// Deletes reports whether the entry's resource is known to have gone, be its type compared or only listed.
func (e *Event) Deletes() bool {
	return e.Verdict == audit.Deleted || e.Kind == audit.KindContext && e.verb == "delete" && e.Succeeded()
}

// When returns the time of the entry.
func (e *Event) When() audit.Time { return e.Time }

// Timed is anything that happened at one moment.
type Timed interface{ When() audit.Time }

// SplitAt parts items in time order into those up to and including a time, and those after it.
func SplitAt[T Timed](items []T, t audit.Time) (upTo, after []T) {
	i := sort.Search(len(items), func(i int) bool { return items[i].When() > t })
	return items[:i:i], items[i:]
}

// Since returns the items, which are in time order, at or after a time.
func Since[T Timed](items []T, t audit.Time) []T {
	return items[sort.Search(len(items), func(i int) bool { return items[i].When() >= t }):]
}

// Between returns the items, which are in time order, from one time to another, both included.
func Between[T Timed](items []T, from, to audit.Time) []T {
	items, _ = SplitAt(Since(items, from), to)
	return items
}
